// Says why events were not counted, or only in part, and what to do about it. The kernel gives an
// errno at best, and for a group that never runs nothing at all, so the planner is asked too.
#pragma once

#include "measure/rows.h"

struct cy_reason {
	const char *events; // their names, with commas; null if it is about the whole measurement
	const char *cause;
	const char *remedy; // lines of advice, or null
};

CY_DEFINE_VEC(cy_reason_vec, struct cy_reason);

// Zeroed, it is empty.
struct cy_reasons {
	struct cy_reason_vec all;
	struct cy_arena arena;
};

// Copies the texts. Events with one cause share one reason, and nothing is said twice.
struct cy_error *cy_reasons_add(struct cy_reasons *reasons, struct cy_reason reason);
// `counts` are those of the whole measurement.
struct cy_error *cy_reasons_find(struct cy_reasons *reasons, const struct cy_roster *roster,
				 const struct cy_counts *counts, struct cy_event_context *context);
void cy_reasons_deinit(struct cy_reasons *reasons);
