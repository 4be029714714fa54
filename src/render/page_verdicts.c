#include "render/page_verdicts.h"

#include "profile/difference_noise.h"

enum {
	FEWEST_SAMPLES = 10 // of both sides together
};

static size_t event_of(const struct cy_page_tables *tables,
		       const struct cy_change_table *comparison, enum cy_side side)
{
	return (size_t)(comparison->events[side] - tables->profiles[side]->events.items);
}

static struct cy_error *choose_nodes(struct cy_page_verdicts *verdicts,
				     const struct cy_page_tables *tables,
				     const struct cy_change_table *comparison)
{
	const struct cy_stack_node_vec *nodes = &tables->tree.nodes;
	CY_AUTO_FREE uint64_t *samples = calloc(nodes->count, sizeof(*samples));
	CY_TRY_ALLOC(samples && cy_u32_vec_extend(&verdicts->nearest, nodes->count));
	for (enum cy_side side = 0; side < CY_SIDES; side++) {
		const struct cy_tally_vec *cells = &tables->profiles[side]->cells.all;
		for (size_t i = 0; i < cells->count; i++)
			if (cells->items[i]->words[CY_CELL_EVENT] ==
			    event_of(tables, comparison, side))
				samples[tables->node_of_cell[side].items[i]] +=
					cells->items[i]->samples;
	}
	for (size_t node = nodes->count; --node;)
		samples[nodes->items[node].parent] += samples[node];
	uint32_t *nearest = verdicts->nearest.items;
	for (uint32_t node = 0; node < nodes->count; node++) {
		if (node && samples[node] < FEWEST_SAMPLES) {
			nearest[node] = nearest[nodes->items[node].parent];
			continue;
		}
		nearest[node] = (uint32_t)verdicts->nodes.count;
		CY_TRY_ALLOC(cy_u32_vec_push(&verdicts->nodes, node));
	}
	return NULL;
}

static struct cy_error *gather(struct cy_page_verdicts *verdicts,
			       const struct cy_page_tables *tables, size_t event, enum cy_side side)
{
	const struct cy_tally_vec *cells = &tables->profiles[side]->cells.all;
	CY_SCOPED(cy_slices) slices;
	CY_TRY(cy_slices_init(&slices, tables->profiles[side], event));
	for (size_t i = 0; i < cells->count; i++) {
		const struct cy_tally *cell = cells->items[i];
		if (cell->words[CY_CELL_EVENT] != event)
			continue;
		uint32_t index = verdicts->nearest.items[tables->node_of_cell[side].items[i]];
		verdicts->changes.items[index].weight[side] += cell->weight;
		cy_course_add(&verdicts->courses.items[index], side, cy_slice_of(&slices, cell),
			      cell);
	}
	return NULL;
}

static void add_to_callers(struct cy_page_verdicts *verdicts, const struct cy_stack_tree *tree)
{
	for (size_t i = verdicts->nodes.count; --i;) {
		uint32_t parent = tree->nodes.items[verdicts->nodes.items[i]].parent,
			 caller = verdicts->nearest.items[parent];
		for (enum cy_side side = 0; side < CY_SIDES; side++)
			verdicts->changes.items[caller].weight[side] +=
				verdicts->changes.items[i].weight[side];
		cy_course_merge(&verdicts->courses.items[caller], &verdicts->courses.items[i]);
	}
}

struct cy_error *cy_page_judge(struct cy_page_verdicts *verdicts,
			       const struct cy_page_tables *tables,
			       const struct cy_change_table *comparison)
{
	CY_TRY(choose_nodes(verdicts, tables, comparison));
	CY_TRY_ALLOC(cy_change_vec_extend(&verdicts->changes, verdicts->nodes.count) &&
		     cy_course_vec_extend(&verdicts->courses, verdicts->nodes.count));
	for (enum cy_side side = 0; side < CY_SIDES; side++)
		CY_TRY(gather(verdicts, tables, event_of(tables, comparison, side), side));
	add_to_callers(verdicts, &tables->tree);
	cy_judge_parts(comparison, &verdicts->changes, verdicts->courses.items);
	return NULL;
}

void cy_page_verdicts_deinit(struct cy_page_verdicts *verdicts)
{
	cy_u32_vec_deinit(&verdicts->nodes);
	cy_change_vec_deinit(&verdicts->changes);
	cy_course_vec_deinit(&verdicts->courses);
	cy_u32_vec_deinit(&verdicts->nearest);
}
