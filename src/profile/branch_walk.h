// What the views of branches share: a pass over the samples that have any, the totals of each
// event, and the frames that stand for the ends of branches.
#pragma once

#include "profile/filter.h"
#include "profile/frames.h"

// What the samples of one event held, whether or not a filter hid it.
struct cy_branch_event {
	const struct cy_event *event; // null if it had no branches
	uint64_t samples, period;
	uint64_t branches, mispredicted, cycles;
	bool knows_prediction;
	bool knows_not_taken; // else the hardware records taken branches only
};

CY_DEFINE_VEC(cy_branch_event_vec, struct cy_branch_event);

// Newest first.
struct cy_branches {
	const struct cy_branch *items;
	size_t count;
};

// A view embeds this, zeroed. Its results need the recording's header, but not the replay.
struct cy_branch_walk {
	struct cy_frames frames;
	struct cy_branch_event_vec events; // by index

	struct cy_visitor visitor;
	struct cy_replay *replay;
	const struct cy_filter *filter;
	struct cy_error *(*visit)(struct cy_branch_walk *walk, const struct cy_hit *hit,
				  struct cy_branches branches);
};

typedef struct cy_error *cy_branch_visit(struct cy_branch_walk *walk, const struct cy_hit *hit,
					 struct cy_branches branches);

// Visits the samples at the wanted times and on the wanted CPUs; the rest of the filter is for the
// view to apply. A traced branch without a stack is visited as a stack of one.
struct cy_error *cy_branch_walk_run(struct cy_branch_walk *walk, struct cy_replay *replay,
				    const struct cy_filter *filter, cy_branch_visit *visit);
void cy_branch_walk_deinit(struct cy_branch_walk *walk);

// The frame of one instruction, wherever its object was loaded.
static inline uint32_t cy_branch_walk_frame(struct cy_branch_walk *walk,
					    const struct cy_place *place)
{
	return cy_frames_intern(&walk->frames, place,
				place->function ? CY_BY_ADDRESS : CY_BY_FUNCTION);
}

// How often branches went each way, and what that cost.
struct cy_branch_counts {
	uint64_t seen, not_taken, aborted;
	uint64_t judged, mispredicted; // `judged` had a prediction, right or wrong
	uint64_t timed, cycles;	       // `timed` had cycles
};

void cy_branch_counts_add(struct cy_branch_counts *counts, uint64_t flags);

// An order for rows that tie, which does not depend on the order of the samples.
int cy_compare_frames(const struct cy_frame *a, const struct cy_frame *b);
