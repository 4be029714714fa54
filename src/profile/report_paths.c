#include "profile/report_paths.h"

enum {
	LOOKAHEAD = 16,
	BLOCK_CELLS = 64,
	FRAME_CLASSES = 8192 // beyond this many, frames share their bits
};

static uint64_t *blocks_of(const struct cy_path_finder *finder, size_t frame)
{
	return finder->blocks_of_frames + frame % FRAME_CLASSES * finder->words_per_frame;
}

struct cy_error *cy_path_finder_init(struct cy_path_finder *finder, const struct cy_report *report)
{
	const struct cy_profile *profile = report->profile;
	*finder = (struct cy_path_finder){
		report, .words_per_frame = profile->cells.all.count / BLOCK_CELLS / 64 + 1
	};
	finder->blocks_of_frames =
		calloc(FRAME_CLASSES * finder->words_per_frame, sizeof(uint64_t));
	CY_TRY_ALLOC(finder->blocks_of_frames);
	for (size_t i = 0; i < profile->cells.all.count; i++) {
		const struct cy_tally *cell = profile->cells.all.items[i];
		size_t word = i / BLOCK_CELLS / 64;
		uint64_t bit = CY_BIT(i / BLOCK_CELLS % 64);
		blocks_of(finder, cell->words[CY_CELL_LEAF])[word] |= bit;
		if (!report->options.with_children)
			continue;
		struct cy_words stack = cy_cell_stack(profile, cell);
		CY_FOR_EACH(frame, &stack)
			blocks_of(finder, *frame)[word] |= bit;
	}
	return NULL;
}

void cy_path_finder_deinit(struct cy_path_finder *finder)
{
	free(CY_STEAL(finder->blocks_of_frames));
}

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

// Its length is 0 if the cell does not pass through a marked frame.
static struct cy_path path_of(const struct cy_report *report, const struct cy_tally *cell,
			      const bool *marks, bool outside_in)
{
	struct cy_words stack = cy_cell_stack(report->profile, cell);
	uint32_t depth = (uint32_t)stack.count, skipped = 0;
	if (!marks[cell->words[CY_CELL_LEAF]])
		skipped = report->options.with_children ? frames_before(stack, marks, outside_in)
							: depth;
	return (struct cy_path){ cell,
				 outside_in ? cell->length - 1 - skipped
					    : cell->length - depth + skipped,
				 depth - skipped };
}

struct cy_error *cy_path_finder_find(const struct cy_path_finder *finder,
				     const struct cy_table *table, const struct cy_row *row,
				     enum cy_graph_order order, struct cy_path_vec *paths)
{
	const struct cy_profile *profile = finder->report->profile;
	CY_AUTO_FREE bool *marks = malloc(profile->frames.all.count);
	CY_AUTO_FREE uint64_t *blocks = calloc(finder->words_per_frame, sizeof(*blocks));
	CY_TRY_ALLOC(marks && blocks);
	mark_frames(profile, row, marks);
	for (size_t frame = 0; frame < profile->frames.all.count; frame++)
		for (size_t word = 0; marks[frame] && word < finder->words_per_frame; word++)
			blocks[word] |= blocks_of(finder, frame)[word];

	size_t event = (size_t)(table->events[0] - profile->events.items);
	const struct cy_tally_vec *cells = &profile->cells.all;
	for (size_t i = 0; i < cells->count; i++) {
		if (!(blocks[i / BLOCK_CELLS / 64] & CY_BIT(i / BLOCK_CELLS % 64))) {
			i += BLOCK_CELLS - 1;
			continue;
		}
		const struct cy_tally *cell = cells->items[i];
		__builtin_prefetch(cells->items[CY_MIN(i + LOOKAHEAD, cells->count - 1)]);
		if (cell->words[CY_CELL_EVENT] != event || !has_labels(profile, cell, row))
			continue;
		struct cy_path path =
			path_of(finder->report, cell, marks, order == CY_CALLERS_FIRST);
		CY_TRY_ALLOC(!path.length || cy_path_vec_push(paths, path));
	}
	return NULL;
}
