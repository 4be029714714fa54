// Confines a sampler's events by what -G and --filter said after them.
#pragma once

#include "measure/sampler.h"

// Opens the cgroups of the counters, which must not be open yet.
struct cy_error *cy_sampler_enter_cgroups(struct cy_sampler *sampler,
					  const struct cy_sampling *sampling);
// The counters must be open.
struct cy_error *cy_sampler_set_filters(const struct cy_sampler *sampler,
					const struct cy_sampling *sampling);
