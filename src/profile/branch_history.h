// The history of a sample is the branches that led to it, newest first, and then its callers. Each
// is a step, known by its number, so that histories merge into a graph as call stacks do.
#pragma once

#include "profile/branch_walk.h"
#include "profile/graph.h"
#include "profile/tally_queue.h"

struct cy_step {
	uint32_t event;
	uint32_t from, to;		// frames; a caller has no target
	struct cy_branch_counts counts; // over all histories
};

// The samples that fell in one function.
struct cy_history_row {
	uint32_t event;
	uint32_t frame;
	struct cy_amount total;
	struct cy_path_vec paths; // their words are numbers of steps
};

CY_DEFINE_VEC(cy_step_vec, struct cy_step);
CY_DEFINE_VEC(cy_history_row_vec, struct cy_history_row);

// Set the first two members, and zero the rest.
struct cy_branch_history {
	enum cy_graph_order order;
	size_t most_steps;
	struct cy_branch_walk walk;
	struct cy_step_vec steps;
	struct cy_history_row_vec rows; // by event, and then the heaviest first
	struct cy_tallies step_keys, histories;
	struct cy_tally_queue queue; // of the histories
};

// After an error of kind CY_ERROR_DAMAGED, the history holds every whole sample.
struct cy_error *cy_branch_history_take(struct cy_branch_history *history, struct cy_replay *replay,
					const struct cy_filter *filter);
void cy_branch_history_deinit(struct cy_branch_history *history);
