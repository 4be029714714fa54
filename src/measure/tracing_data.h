// Copies from tracefs what a reader needs to make sense of tracepoints' raw data.
// perfdata/tracing.h reads it back.
#pragma once

#include "measure/sampler.h"

// Adds nothing unless the sampler has tracepoints.
struct cy_error *cy_add_tracing_data(struct cy_header *header, const struct cy_sampler *sampler);
