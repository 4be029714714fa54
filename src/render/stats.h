// How many records of each type a recording holds, as `report --stats` shows it.
#pragma once

#include "base/out.h"
#include "perfdata/source.h"

// Reads the source to its end. If that is damaged, it shows what came before, and returns the
// error.
struct cy_error *cy_render_stats(struct cy_out *out, struct cy_source *source, bool json);
