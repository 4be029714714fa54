#include "replay/unwinding.h"

#include "replay/state.h"

void cy_unwinding_destroy(struct cy_unwinding *unwinding)
{
	free(unwinding);
}

struct cy_stack_tally cy_replay_stack_tally(const struct cy_replay *replay)
{
	return (struct cy_stack_tally){ 0 };
}
