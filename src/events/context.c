#include "events/context.h"

void cy_event_context_deinit(struct cy_event_context *context)
{
	cy_pmu_vec_deinit(&context->pmus);
	cy_arena_deinit(&context->arena);
}
