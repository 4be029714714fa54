#include "profile/hottest.h"

void cy_hottest_deinit(struct cy_hottest *hottest)
{
	cy_hot_function_vec_deinit(&hottest->functions);
	cy_tallies_deinit(&hottest->paths);
}

// Makes an entry for each frame. A frame without a symbol points to the first such of its object.
static struct cy_error *list_functions(struct cy_hot_function_vec *functions,
				       const struct cy_frame_vec *frames)
{
	CY_SCOPED(cy_u64_map) first_nameless = { 0 };
	CY_TRY_ALLOC(cy_hot_function_vec_extend(functions, frames->count));
	for (uint32_t number = 1; number < frames->count; number++) {
		const struct cy_frame *frame = &frames->items[number];
		functions->items[number].frame = number;
		if (frame->function)
			continue;
		uint64_t *first = cy_u64_map_at(&first_nameless, (uintptr_t)frame->object);
		CY_TRY_ALLOC(first);
		*first = *first ?: number;
		functions->items[number].frame = (uint32_t)*first;
	}
	return NULL;
}

static bool add_to_path(struct cy_hottest *hottest, const struct cy_tally *cell, uint32_t frame,
			struct cy_u32_vec *path)
{
	struct cy_hot_function *function =
		&hottest->functions.items[hottest->functions.items[frame].frame];
	if (function->last_cell != cell->number + 1)
		function->total += cell->weight;
	function->last_cell = cell->number + 1;
	if (!path->count)
		function->self += cell->weight;
	else if (path->items[path->count - 1] == function->frame)
		return true;
	return cy_u32_vec_push(path, function->frame);
}

static int more_self_first(const void *left, const void *right)
{
	const struct cy_hot_function *a = left, *b = right;
	return CY_COMPARE(b->self, a->self) ?: CY_COMPARE(b->total, a->total);
}

static int heavier_first(const void *left, const void *right)
{
	return CY_COMPARE((*(struct cy_tally *const *)right)->weight,
			  (*(struct cy_tally *const *)left)->weight);
}

struct cy_error *cy_hottest_init(struct cy_hottest *hottest, const struct cy_profile *profile,
				 size_t event)
{
	*hottest = (struct cy_hottest){ 0 };
	CY_TRY(list_functions(&hottest->functions, &profile->frames.all));
	CY_SCOPED(cy_u32_vec) path = { 0 };
	CY_FOR_EACH(item, &profile->cells.all) {
		const struct cy_tally *cell = *item;
		if (cell->words[CY_CELL_EVENT] != event)
			continue;
		struct cy_words stack = cy_cell_stack(profile, cell);
		path.count = 0;
		CY_TRY_ALLOC(add_to_path(hottest, cell, cell->words[CY_CELL_LEAF], &path));
		CY_FOR_EACH(frame, &stack)
			CY_TRY_ALLOC(add_to_path(hottest, cell, *frame, &path));
		struct cy_tally *tally =
			cy_tallies_at(&hottest->paths, (struct cy_words){ path.items, path.count });
		CY_TRY_ALLOC(tally);
		tally->samples += cell->samples;
		tally->weight += cell->weight;
	}
	cy_hot_function_vec_sort(&hottest->functions, more_self_first);
	cy_tally_vec_sort(&hottest->paths.all, heavier_first);
	return NULL;
}
