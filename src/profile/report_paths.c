// The paths of a single row. One pass over the cells finds them in milliseconds, where keeping
// those of every row would take four times the memory of the stacks.
#include "profile/report.h"

// Marks the frames that have the row's labels. Those that the report met have all been labelled.
static void mark_frames(const struct cy_profile *profile, const struct cy_row *row, bool *marks)
{
	memset(marks, true, profile->frames.all.count);
	for (size_t key = 0; key < row->label_count; key++) {
		const struct cy_u32_vec *labels = &profile->labels_of_frames[key];
		for (size_t frame = 0; !profile->label_at[key] && frame < profile->frames.all.count;
		     frame++)
			marks[frame] &= frame < labels->count &&
					labels->items[frame] == row->labels[key] + 1;
	}
}

static bool has_labels(const struct cy_profile *profile, const struct cy_tally *cell,
		       const struct cy_row *row)
{
	for (size_t key = 0; key < row->label_count; key++)
		if (profile->label_at[key] &&
		    cell->words[profile->label_at[key]] != row->labels[key])
			return false;
	return true;
}

// How many frames come before the first marked one: all, if there is none.
static uint32_t frames_before(struct cy_words stack, const bool *marks, bool outside_in)
{
	const uint32_t *frame = outside_in ? stack.items + stack.count - 1 : stack.items;
	ptrdiff_t step = outside_in ? -1 : 1;
	uint32_t count = 0;
	for (; count < stack.count && !marks[*frame]; frame += step)
		count++;
	return count;
}

struct cy_error *cy_report_find_paths(const struct cy_report *report, const struct cy_table *table,
				      const struct cy_row *row, enum cy_graph_order order,
				      struct cy_path_vec *paths)
{
	const struct cy_profile *profile = report->profile;
	CY_AUTO_FREE bool *marks = malloc(profile->frames.all.count);
	CY_TRY_ALLOC(marks);
	mark_frames(profile, row, marks);
	size_t event = (size_t)(table->events[0] - profile->events.items);
	bool outside_in = order == CY_CALLERS_FIRST;
	CY_FOR_EACH(item, &profile->cells.all) {
		const struct cy_tally *cell = *item;
		bool is_leaf = marks[cell->words[CY_CELL_LEAF]];
		if (cell->words[CY_CELL_EVENT] != event ||
		    !(is_leaf || report->options.with_children) || !has_labels(profile, cell, row))
			continue;
		struct cy_words stack = cy_cell_stack(profile, cell);
		uint32_t length = (uint32_t)stack.count -
				  (is_leaf ? 0 : frames_before(stack, marks, outside_in));
		uint32_t first = outside_in ? cell->length - (uint32_t)stack.count + length - 1
					    : cell->length - length;
		if (length)
			CY_TRY_ALLOC(
				cy_path_vec_push(paths, (struct cy_path){ cell, first, length }));
	}
	return NULL;
}
