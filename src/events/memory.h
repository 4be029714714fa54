// The events that sample loads and stores. Each vendor has a facility of its own for that: PEBS on
// Intel, IBS on AMD, SPE on Arm. A table names their events by perf's tags, and sysfs says which of
// them this machine has and how they are encoded.
#pragma once

#include "base/out.h"
#include "events/parse.h"

enum {
	CY_LOADS = 1,
	CY_STORES = 2
};

// Zeroed, it asks for loads and stores.
struct cy_memory_request {
	unsigned operations;
	struct cy_string_vec tags; // each a list with commas; they take the place of `operations`
	bool has_latency;
	uint64_t latency;     // in cycles: faster loads are not sampled
	bool physical_hidden; // this user may not see physical addresses
};

// Appends the events. *has_weights is whether any of them can tell a latency.
struct cy_error *cy_add_memory_events(struct cy_event_list *list, struct cy_event_context *context,
				      const struct cy_memory_request *request, bool *has_weights);
// A line for each of this machine's tags, with the events that it stands for.
struct cy_error *cy_list_memory_events(struct cy_out *out, struct cy_event_context *context,
				       const struct cy_memory_request *request);
