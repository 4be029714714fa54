// The size of a sampler's rings, and which events write to each.
#pragma once

#include "measure/sampler.h"

// What -m asked for, as far as the machine's memory goes, or else what the events' rates call for.
size_t cy_sampler_ring_size(const struct cy_sampler *sampler, const struct cy_sampling *sampling,
			    const struct cy_target *target);
// Has the recorder woken early enough for rings of this size. The counters must not be open yet.
void cy_sampler_set_wakeups(struct cy_sampler *sampler, size_t size);
// Whether it would be woken early enough for this size too.
bool cy_sampler_wakeups_suit(const struct cy_sampler *sampler, size_t size);
// Halves *size until the kernel grants it, and gives every open counter its rings.
struct cy_error *cy_sampler_map_rings(struct cy_sampler *sampler,
				      const struct cy_sampling *sampling,
				      const struct cy_target *target, size_t *size);
// Warns if the rings are smaller than was asked for, or too small to be relied on.
void cy_sampler_judge_rings(const struct cy_sampler *sampler, const struct cy_sampling *sampling,
			    size_t size, struct cy_warnings *warnings);
