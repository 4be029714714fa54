// For each branch instruction: how often it was seen, taken, not taken and mispredicted.
#pragma once

#include "profile/branch_walk.h"

struct cy_branch_site {
	uint32_t event;
	uint32_t frame;
	uint64_t typed_flags; // those of an entry that had a type, if any did
	struct cy_branch_counts counts;
};

CY_DEFINE_VEC(cy_branch_site_vec, struct cy_branch_site);

struct cy_branch_summary {
	struct cy_branch_walk walk;
	struct cy_branch_site_vec sites; // by event, and then the most mispredicted first
	struct cy_u64_map site_numbers;
};

// Counts into a zeroed summary. The filter judges each branch by its source. After an error of kind
// CY_ERROR_DAMAGED, the summary holds every whole sample.
struct cy_error *cy_branch_summary_take(struct cy_branch_summary *summary, struct cy_replay *replay,
					const struct cy_filter *filter);
void cy_branch_summary_deinit(struct cy_branch_summary *summary);
