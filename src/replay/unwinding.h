// Walks a stack dump from the sampled registers to the root: by the rules of each frame's code, and
// by its frame pointer where there are none.
#pragma once

#include "replay/replay.h"

// What a replay keeps from one dump to the next.
struct cy_unwinding;
void cy_unwinding_destroy(struct cy_unwinding *unwinding);

// Adds the frames of the sample's dump to the replay's pins, and says why they end.
enum cy_stack_end cy_unwind_dump(struct cy_replay *replay, const struct cy_hit *hit);
