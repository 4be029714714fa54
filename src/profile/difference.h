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
	const char **labels; // one for each key of the difference
	uint64_t samples[CY_SIDES], weight[CY_SIDES];
	double share[CY_SIDES];
	double delta;
	double error;	     // half the width of the delta's 95% interval, for this row alone
	double p_value;	     // allows for the number of rows that were tested
	bool is_significant; // more than noise, and not just the echo of other rows' changes
	bool is_displaced;   // more than noise, but only because other rows took or left room
};

CY_DEFINE_VEC(cy_change_vec, struct cy_change);

struct cy_change_table {
	const struct cy_profile_event *events[CY_SIDES];
	uint64_t samples[CY_SIDES];
	size_t slices[CY_SIDES];  // of time, whose variation measured the noise; 1 without times
	double unnamed[CY_SIDES]; // the share of samples in code without symbols
	// What the rows tell of the runs, for cy_judge_parts(): how far their ratios scatter, and
	// the fractions that the significant ones leave.
	double scatter, left[CY_SIDES];
	struct cy_change_vec changes; // the significant ones first
};

CY_DEFINE_VEC(cy_change_table_vec, struct cy_change_table);

// A frame as both builds know it. The texts are interned: equal pointers mean the same function.
struct cy_common_name {
	const char *object;   // the new build's name for it; null if nothing was mapped
	const char *function; // without what a compiler adds; null if there is no symbol
};

// An object that the new recording has under another name.
struct cy_renaming {
	const char *names[CY_SIDES];
};

CY_DEFINE_VEC(cy_renaming_vec, struct cy_renaming);

struct cy_difference {
	struct cy_profile *profiles[CY_SIDES];
	const struct cy_key *keys[CY_MAX_KEYS];
	size_t key_count;
	struct cy_change_table_vec comparisons; // one for each event that both have samples of
	struct cy_common_name *names[CY_SIDES]; // by the number of a frame of that side's profile
	struct cy_renaming_vec renamings;
	struct cy_strings strings;
};

// What orders the changes, after their significance.
enum cy_computation {
	CY_DELTA_ABS,
	CY_DELTA,
	CY_RATIO,
};

struct cy_difference_options {
	enum cy_computation computation;
	bool by_baseline;   // order by the old share alone
	bool baseline_only; // leave out rows that are new
	// May be null. Its objects and symbols choose rows once all are judged, by either build's
	// names.
	const struct cy_filter *filter;
	bool relative; // shares are of what the filter chooses
};

// The profiles have the same keys. Rows are told apart by those before "time", which measures
// the noise. They must outlive the difference, and gain labels. Deinitialise it after a failure
// too.
struct cy_error *cy_difference_init(struct cy_difference *difference, struct cy_profile *old,
				    struct cy_profile *new,
				    const struct cy_difference_options *options);
void cy_difference_deinit(struct cy_difference *difference);

// Of the weights, new over old. Not a number unless both sides have the row.
double cy_change_ratio(const struct cy_change *change);
bool cy_difference_compares(const struct cy_difference *difference,
			    const struct cy_profile_event *event);

static inline const char *cy_difference_path(const struct cy_difference *difference,
					     enum cy_side side)
{
	return difference->profiles[side]->origins.items->path;
}
