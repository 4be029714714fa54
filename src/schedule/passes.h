// Packs groups into the fewest passes, each of which the kernel counts without multiplexing.
//
// That is bin packing. First fit, hardest group first, gives a plan; unless a counting argument
// shows it to be the best, a search looks for a shorter one. The search has an allowance of work
// and not of seconds, so that a list gets the same plan on any machine and under any load.
#pragma once

#include "schedule/shortage.h"

struct cy_group {
	struct cy_demands
		demands; // each takes a counter, and together they fit beside what is pinned
	size_t pass;	 // the result
};

CY_DEFINE_VEC(cy_group_vec, struct cy_group);

struct cy_packing {
	size_t passes;
	size_t least; // the same, unless the allowance ran out
};

enum {
	CY_SEARCH_ALLOWANCE = 60 * 1000 * 1000 // in demands looked at
};

// The groups are in the list's order, and the passes come out in the order of their first groups.
struct cy_error *cy_pack(struct cy_stage *stage, struct cy_group_vec *groups, int64_t allowance,
			 struct cy_packing *ret);
