#include "replay/foresight.h"

void cy_foresee_new_leaf(const struct cy_foresight *foresight, int32_t pid, uint64_t ip)
{
	struct cy_pin shared;
	const struct cy_thread *thread = cy_replay_thread(foresight->replay, pid);
	if (thread && cy_thread_pin_in_object(thread, ip, &shared))
		__builtin_prefetch(cy_memo_line_of(foresight->memo, shared.hash));
}
