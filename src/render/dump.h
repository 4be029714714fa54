// `report -D`: every record as bytes and as fields, in the order in which they took effect.
#pragma once

#include "base/out.h"
#include "perfdata/source.h"

// Reads the whole source. The caller flushes the output, whatever the outcome.
struct cy_error *cy_render_dump(struct cy_out *out, struct cy_source *source);
