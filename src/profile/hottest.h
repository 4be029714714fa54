// The few functions and stacks that weigh most in one event of a profile with stacks. Here all the
// places of an object that have no symbol count as one function: bare addresses tell a reader
// nothing, and would hide how much time went there.
#pragma once

#include "profile/profile.h"

struct cy_hot_function {
	uint32_t frame; // one that stands for it
	uint64_t self, total;
	uint32_t last_cell;
};

CY_DEFINE_VEC(cy_hot_function_vec, struct cy_hot_function);

// Both are heaviest first, the functions by their own weight. A path's words are frames that stand
// for functions, from the leaf outwards, with recursion folded.
struct cy_hottest {
	struct cy_hot_function_vec functions;
	struct cy_tallies paths;
};

// Deinitialise it after a failure too.
struct cy_error *cy_hottest_init(struct cy_hottest *hottest, const struct cy_profile *profile,
				 size_t event);
void cy_hottest_deinit(struct cy_hottest *hottest);
