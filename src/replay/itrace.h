// Which samples to make of a hardware trace, as the letters of perf's --itrace say it.
#pragma once

#include "base/error.h"

// In the order in which one record gives them.
enum cy_synthetic {
	CY_SYNTHETIC_L1_MISS,
	CY_SYNTHETIC_L1_ACCESS,
	CY_SYNTHETIC_LLC_MISS,
	CY_SYNTHETIC_LLC_ACCESS,
	CY_SYNTHETIC_TLB_MISS,
	CY_SYNTHETIC_TLB_ACCESS,
	CY_SYNTHETIC_BRANCH,
	CY_SYNTHETIC_REMOTE,
	CY_SYNTHETIC_MEMORY,
	CY_SYNTHETIC_INSTRUCTIONS,
	CY_SYNTHETIC_EVENTS,
};

// Zeroed, it leaves traces alone.
struct cy_itrace {
	unsigned events;     // a bit for each enum cy_synthetic
	uint64_t period;     // every so many records of a stream are kept
	uint64_t stack_size; // the most entries of a branch stack; 0 for no stacks
};

// Letters that name no event, such as none at all, ask for every event.
struct cy_error *cy_itrace_parse(const char *text, struct cy_itrace *ret);
