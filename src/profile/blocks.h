// A block is the code that ran straight from one branch's target to the next branch, and took the
// cycles of that next entry. The oldest entry of a stack does not say where its block began, nor
// does one after an interrupt; its cycles go to the commonest block with the same end.
#pragma once

#include "profile/branch_walk.h"
#include "profile/tally_queue.h"

struct cy_block {
	uint32_t event;
	uint32_t start, end; // frames; the start is 0 if it was never seen
	uint64_t runs, cycles;
};

CY_DEFINE_VEC(cy_block_vec, struct cy_block);

struct cy_blocks {
	struct cy_branch_walk walk;
	struct cy_block_vec all; // by event, and then the most cycles first
	struct cy_tallies tallies;
	struct cy_tally_queue queue;
};

// Counts into zeroed blocks. The filter judges each block by its end. After an error of kind
// CY_ERROR_DAMAGED, they hold every whole sample.
struct cy_error *cy_blocks_take(struct cy_blocks *blocks, struct cy_replay *replay,
				const struct cy_filter *filter);
void cy_blocks_deinit(struct cy_blocks *blocks);
