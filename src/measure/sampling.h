// What to sample and how often, and the attrs that follow from that.
#pragma once

#include "measure/counter.h"

#define CY_HIGHEST_FREQUENCY UINT64_MAX

// Zero is the default of each but the events, of which there must be one.
struct cy_sampling {
	struct cy_event_spec_vec events;
	uint64_t frequency; // samples a second
	uint64_t period;    // events a sample, in place of a frequency
	size_t ring_size;   // a power of two of pages, in bytes
	bool call_chains;
};

// Appends the event that is sampled when none is named.
struct cy_error *cy_add_default_sampled_event(struct cy_event_list *list,
					      struct cy_event_context *context);

// Sets the rate of each, and what its samples hold.
void cy_sampling_set_attrs(const struct cy_sampling *sampling, struct cy_counter *counters,
			   size_t count, bool with_cpu, struct cy_warnings *warnings);
