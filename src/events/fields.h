// An event's configs, taken apart into the terms of its PMU.
#pragma once

#include "events/parse.h"

struct cy_event_field {
	struct cy_pmu_term term; // its name is null for set bits that no term has
	uint64_t value;		 // those bits stay in place
};

CY_DEFINE_VEC(cy_event_field_vec, struct cy_event_field);

// Appends them in the order of their bits, and none for an event whose code is not its PMU's own.
// Intel has several terms for config1; only the one that this event uses is given.
struct cy_error *cy_event_fields(struct cy_event_context *context, const struct cy_event_spec *spec,
				 struct cy_event_field_vec *fields);
