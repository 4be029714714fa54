// What flame graphs and exports agree on about frames: where their code lives, and how a stack
// ends.
#pragma once

#include "profile/profile.h"

enum cy_frame_place {
	CY_IN_PROGRAM,
	CY_IN_LIBRARY,
	CY_IN_KERNEL
};

static inline bool cy_is_library(const char *object)
{
	return cy_ends_with(object, ".so") || strstr(object, ".so.") ||
	       strcmp(object, "[vdso]") == 0;
}

static inline enum cy_frame_place cy_frame_place(const struct cy_frame *frame)
{
	if (frame->mode == CY_MODE_KERNEL || frame->mode == CY_MODE_GUEST_KERNEL)
		return CY_IN_KERNEL;
	return cy_is_library(frame->object ?: "") ? CY_IN_LIBRARY : CY_IN_PROGRAM;
}

// Whether the function that report charges must be added to the cell's stack. The stack may be
// missing or hold the user's part only, and a precise event knows its place better than a chain
// does.
static inline bool cy_stack_lacks_leaf(const struct cy_profile *profile,
				       const struct cy_tally *cell)
{
	const struct cy_frame *all = profile->frames.all.items,
			      *leaf = &all[cell->words[CY_CELL_LEAF]];
	struct cy_words stack = cy_cell_stack(profile, cell);
	CY_FOR_EACH(number, &stack) {
		const struct cy_frame *frame = &all[*number];
		if (frame == leaf)
			return false;
		if (!frame->inlined)
			return frame->function != leaf->function || frame->object != leaf->object ||
			       (frame->function && frame->offset != leaf->offset);
	}
	return true;
}
