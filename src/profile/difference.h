// The difference of two profiles: for each event, the share of each row before and after, and
// whether the change is more than noise. Rows are matched by name, so they survive a rebuild.
#pragma once

#include "profile/profile.h"

enum cy_side {
	CY_OLD,
	CY_NEW,
	CY_SIDES
};

// Shares are percentages, and their differences points.
struct cy_change {
	const char *labels[CY_MAX_KEYS]; // one for each key of the difference
	uint64_t samples[CY_SIDES], weight[CY_SIDES];
	double share[CY_SIDES];
	double delta;
	double error;	     // half the width of the delta's 95% interval, for this row alone
	double p_value;	     // allows for the number of rows that were tested
	bool is_significant; // more than noise, and not just the echo of other rows' changes
	bool is_displaced;   // more than noise, but only because other rows took or left room
};

CY_DEFINE_VEC(cy_change_vec, struct cy_change);

struct cy_comparison {
	const struct cy_profile_event *events[CY_SIDES];
	size_t slices[CY_SIDES]; // of time, whose variation measured the noise; 1 without times
	struct cy_change_vec changes;
};

CY_DEFINE_VEC(cy_comparison_vec, struct cy_comparison);

// A frame as both builds know it. The texts are interned: equal pointers mean the same function.
struct cy_common_name {
	const char *object;   // the new build's name for it; null if nothing was mapped
	const char *function; // without what a compiler adds; null if there is no symbol
};

struct cy_difference {
	struct cy_profile *profiles[CY_SIDES];
	const struct cy_key *keys[CY_MAX_KEYS];
	size_t key_count;
	struct cy_comparison_vec comparisons;	// one for each event that both have samples of
	struct cy_common_name *names[CY_SIDES]; // by the number of a frame of that side's profile
	struct cy_strings strings;
};

// The profiles have the same keys. Rows are told apart by all of them but "time", which should be
// the last. They must outlive the difference, and gain labels. Deinitialise it after a failure too.
struct cy_error *cy_difference_init(struct cy_difference *difference, struct cy_profile *old,
				    struct cy_profile *new);
void cy_difference_deinit(struct cy_difference *difference);
