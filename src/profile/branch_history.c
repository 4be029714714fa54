#include "profile/branch_history.h"

// A history's words.
enum {
	EVENT,
	LEAF,
	STEPS
};

enum {
	LONGEST_LOOP = 16
};

// Null if memory runs out.
static struct cy_step *step_at(struct cy_branch_history *history, const struct cy_hit *hit,
			       uint32_t from, uint32_t to)
{
	uint32_t key[] = { (uint32_t)hit->event->index, from, to };
	const struct cy_tally *known =
		cy_tallies_at(&history->step_keys, (struct cy_words){ key, CY_COUNT(key) });
	if (!known || (known->number == history->steps.count &&
		       !cy_step_vec_push(&history->steps, (struct cy_step){ key[0], from, to })))
		return NULL;
	return &history->steps.items[known->number];
}

// If the steps end in two turns of a loop, one is enough: otherwise each count of turns would be a
// history of its own. Returns how many steps are left.
static size_t fold_loop(const uint32_t *steps, size_t count)
{
	const uint32_t *end = steps + count;
	for (size_t turn = 1; turn <= CY_MIN(count / 2, (size_t)LONGEST_LOOP); turn++)
		if (*(end - 1) == *(end - 1 - turn) &&
		    memcmp(end - turn, end - 2 * turn, turn * sizeof(*steps)) == 0)
			return count - turn;
	return count;
}

static uint32_t frame_of(struct cy_branch_walk *walk, const struct cy_hit *hit, uint64_t address)
{
	struct cy_place place = cy_replay_place(walk->replay, hit, address);
	return cy_branch_walk_frame(walk, &place);
}

static struct cy_error *count_history(struct cy_branch_walk *walk, const struct cy_hit *hit,
				      struct cy_branches branches)
{
	struct cy_branch_history *history = CY_CONTAINER_OF(walk, struct cy_branch_history, walk);
	struct cy_place leaf = cy_replay_leaf(walk->replay, hit);
	if (cy_filter_judge(walk->filter, hit, &leaf) != CY_KEEP)
		return NULL;
	// A stack of calls has named the callers already.
	bool has_calls = hit->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	struct cy_stack stack =
		has_calls ? (struct cy_stack){ 0 } : cy_replay_stack(walk->replay, hit);
	uint32_t *words =
		cy_tally_queue_room(&history->queue, STEPS + branches.count + stack.count);
	CY_TRY_ALLOC(words);
	words[EVENT] = (uint32_t)hit->event->index;
	words[LEAF] = cy_frames_number(&walk->frames, &leaf, CY_BY_FUNCTION);
	uint32_t *steps = words + STEPS;
	size_t count = 0;
	CY_FOR_EACH(branch, &branches) {
		struct cy_step *step = step_at(history, hit, frame_of(walk, hit, branch->from),
					       frame_of(walk, hit, branch->to));
		CY_TRY_ALLOC(step);
		cy_branch_counts_add(&step->counts, branch->flags);
		steps[count] = (uint32_t)(step - history->steps.items);
		count = fold_loop(steps, count + 1);
	}
	for (size_t i = 1; i < stack.count; i++) {
		const struct cy_step *step =
			step_at(history, hit, cy_branch_walk_frame(walk, &stack.items[i]), 0);
		CY_TRY_ALLOC(step);
		steps[count++] = (uint32_t)(step - history->steps.items);
	}
	CY_TRY_ALLOC(cy_tally_queue_add(&history->queue, STEPS + CY_MIN(count, history->most_steps),
					hit->sample.period));
	return NULL;
}

static struct cy_error *add_to_row(struct cy_history_row *row, const struct cy_tally *cell,
				   enum cy_graph_order order)
{
	row->event = cell->words[EVENT];
	row->frame = cell->words[LEAF];
	row->total.weight += cell->weight;
	row->total.samples += cell->samples;
	struct cy_path path = { cell, order == CY_CALLERS_FIRST ? cell->length - 1 : STEPS,
				cell->length - STEPS };
	CY_TRY_ALLOC(cy_path_vec_push(&row->paths, path));
	return NULL;
}

static int heavier_first(const void *left, const void *right, void *frames)
{
	const struct cy_history_row *a = left, *b = right;
	const struct cy_frame *all = frames;
	return CY_COMPARE(a->event, b->event) ?: CY_COMPARE(b->total.weight, a->total.weight)
	       ?: cy_compare_frames(&all[a->frame], &all[b->frame]);
}

static struct cy_error *gather(struct cy_branch_history *history)
{
	struct cy_history_row_vec *rows = &history->rows;
	CY_SCOPED(cy_tallies) row_keys = { 0 };
	CY_TRY_ALLOC(cy_tally_queue_flush(&history->queue));
	CY_FOR_EACH(cell, &history->histories.all) {
		const struct cy_tally *key =
			cy_tallies_at(&row_keys, (struct cy_words){ (*cell)->words, STEPS });
		struct cy_history_row *row =
			key ? cy_history_row_vec_reach(rows, key->number) : NULL;
		CY_TRY_ALLOC(row);
		CY_TRY(add_to_row(row, *cell, history->order));
	}
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), heavier_first,
			history->walk.frames.all.items);
	return NULL;
}

struct cy_error *cy_branch_history_take(struct cy_branch_history *history, struct cy_replay *replay,
					const struct cy_filter *filter)
{
	history->queue.tallies = &history->histories;
	struct cy_error *err = cy_branch_walk_run(&history->walk, replay, filter, count_history);
	return cy_error_first(gather(history), err);
}

void cy_branch_history_deinit(struct cy_branch_history *history)
{
	CY_FOR_EACH(row, &history->rows)
		cy_path_vec_deinit(&row->paths);
	cy_history_row_vec_deinit(&history->rows);
	cy_step_vec_deinit(&history->steps);
	cy_tallies_deinit(&history->step_keys);
	cy_tally_queue_deinit(&history->queue);
	cy_tallies_deinit(&history->histories);
	cy_branch_walk_deinit(&history->walk);
}
