// A profile of the recent past, for a source that never ends. With each new stretch, an eighth of
// the earlier samples are forgotten. They go whole, so shares stay fair to functions whose samples
// are spread over many stacks, and a cell, frame or name lasts only while a sample has it.
#pragma once

#include "profile/profile.h"

// Zeroed, it is empty.
struct cy_decay {
	struct cy_profile *recent; // replaced by each call; null before the first
	uint64_t passed_over;	   // samples since the last that was forgotten
};

// The stretch is a finished profile, with the same options each time.
struct cy_error *cy_decay_add(struct cy_decay *decay, const struct cy_profile *stretch);
void cy_decay_deinit(struct cy_decay *decay);
