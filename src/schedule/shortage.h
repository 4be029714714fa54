// Counting arguments: so many events are confined to so many counters, or want so many different
// values in a register. Each gives a number of passes that no plan can beat, and so serves both to
// cut the search short and to tell the user why one pass is not enough.
#pragma once

#include "schedule/demand.h"

enum {
	CY_MAX_SCARCE_SETS = 64
};

// One bank, and what is the same in each of its passes.
struct cy_stage {
	const struct cy_bank *bank;
	struct cy_demands pinned; // the watchdog first, if it is on
	// The sets of counters that are worth counting, smallest first.
	cy_counters sets[CY_MAX_SCARCE_SETS];
	size_t set_count;
};

// Finds those sets, for these demands or any part of them.
void cy_stage_survey(struct cy_stage *stage, struct cy_demands demands);

struct cy_shortage {
	size_t wanted;	  // counters, or different values
	size_t idle;	  // counters that the SMT erratum keeps empty, over all passes
	unsigned offered; // in each pass, beside what is pinned
	size_t passes;	  // SIZE_MAX if none would do
};

static inline bool cy_is_confined(const struct cy_demand *demand, cy_counters set)
{
	return !(cy_demand_reach(demand) & ~set);
}

struct cy_shortage cy_counter_shortage(const struct cy_stage *stage, struct cy_demands demands,
				       cy_counters set);
struct cy_shortage cy_register_shortage(const struct cy_stage *stage, struct cy_demands demands,
					enum cy_register kind);
// The most that any shortage of registers calls for, and that any shortage at all does.
size_t cy_passes_for_registers(const struct cy_stage *stage, struct cy_demands demands);
size_t cy_least_passes(const struct cy_stage *stage, struct cy_demands demands);
