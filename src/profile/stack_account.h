// How many of a profile's stacks are whole, and why the others are not. An unwound stack says how
// it ended. A chain of the kernel's or the processor's does not; all that can be known of it is
// whether its last function is one with which threads begin.
#pragma once

#include "profile/frames.h"
#include "profile/tallies.h"

// Zeroed, it is empty.
struct cy_stack_account {
	uint64_t ends[CY_STACK_END_COUNT];
	uint64_t chains_at_root;      // of those with CY_STACK_END_UNKNOWN
	struct cy_u32_vec root_marks; // by frame, while stacks are added
};

// False if memory runs out.
CY_MUST_USE bool cy_stack_account_add(struct cy_stack_account *account,
				      const struct cy_frames *frames, struct cy_words stack,
				      enum cy_stack_end end);
void cy_stack_account_merge(struct cy_stack_account *sum, const struct cy_stack_account *part);
void cy_stack_account_deinit(struct cy_stack_account *account);

// The stacks that say how they ended, and those of them from which nothing is missing.
uint64_t cy_stack_account_unwound(const struct cy_stack_account *account);
uint64_t cy_stack_account_whole(const struct cy_stack_account *account);
