// What a replay keeps for the sake of stacks: the rules that it has found, and the tally.
#pragma once

#include "replay/replay.h"

struct cy_unwinding {
	struct cy_stack_tally tally;
	const struct cy_unwind_machine *machine;
	struct cy_rules *rules; // null until a dump is unwound
	struct cy_recent_frame *recent;
};

void cy_unwinding_destroy(struct cy_unwinding *unwinding);

// Adds the frames of the sample's dump to the replay's stack, and says why they end.
enum cy_stack_end cy_unwind_dump(struct cy_replay *replay, const struct cy_hit *hit);

// places.c
void cy_replay_find_user_place(struct cy_replay *replay, const struct cy_hit *hit, uint64_t address,
			       struct cy_place *ret);
