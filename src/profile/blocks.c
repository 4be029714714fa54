#include "profile/blocks.h"

#include "abi/branch.h"

enum {
	EVENT,
	START,
	END,
	KEY_WORDS
};

static uint32_t start_of(struct cy_branch_walk *walk, const struct cy_hit *hit, uint64_t address,
			 const struct cy_place *end)
{
	if (!address || address > end->address)
		return 0;
	struct cy_place start = cy_replay_place(walk->replay, hit, address);
	bool is_straight = start.map == end->map && start.function == end->function;
	return is_straight ? cy_branch_walk_frame(walk, &start) : 0;
}

static struct cy_error *count_blocks(struct cy_branch_walk *walk, const struct cy_hit *hit,
				     struct cy_branches branches)
{
	struct cy_tally_queue *queue = &CY_CONTAINER_OF(walk, struct cy_blocks, walk)->queue;
	for (size_t i = 0; i < branches.count; i++) {
		unsigned cycles = cy_branch_cycles(branches.items[i].flags);
		if (!cycles)
			continue;
		struct cy_place end = cy_replay_place(walk->replay, hit, branches.items[i].from);
		if (cy_filter_judge(walk->filter, hit, &end) != CY_KEEP)
			continue;
		uint32_t *key = cy_tally_queue_room(queue, KEY_WORDS);
		CY_TRY_ALLOC(key);
		key[EVENT] = (uint32_t)hit->event->index;
		key[START] = start_of(walk, hit,
				      i + 1 < branches.count ? branches.items[i + 1].to : 0, &end);
		key[END] = cy_branch_walk_frame(walk, &end);
		CY_TRY_ALLOC(cy_tally_queue_add(queue, KEY_WORDS, cycles));
	}
	return NULL;
}

// Among the blocks with one end, that without a start comes last, right after the commonest.
static int by_end(const void *left, const void *right)
{
	const struct cy_tally *a = *(struct cy_tally *const *)left;
	const struct cy_tally *b = *(struct cy_tally *const *)right;
	return CY_COMPARE(a->words[EVENT], b->words[EVENT]) ?: CY_COMPARE(a->words[END], b->words[END])
	       ?: CY_COMPARE(!a->words[START], !b->words[START])
	       ?: CY_COMPARE(a->samples, b->samples) ?: CY_COMPARE(a->number, b->number);
}

static int costlier_first(const void *left, const void *right, void *frames)
{
	const struct cy_block *a = left, *b = right;
	const struct cy_frame *all = frames;
	return CY_COMPARE(a->event, b->event) ?: CY_COMPARE(b->cycles, a->cycles)
	       ?: cy_compare_frames(&all[a->end], &all[b->end])
	       ?: cy_compare_frames(&all[a->start], &all[b->start]);
}

static struct cy_error *gather(struct cy_blocks *blocks)
{
	struct cy_block_vec *all = &blocks->all;
	CY_TRY_ALLOC(cy_tally_queue_flush(&blocks->queue) &&
		     cy_block_vec_reserve(all, blocks->tallies.all.count + 1));
	cy_tally_vec_sort(&blocks->tallies.all, by_end);
	struct cy_block *block = NULL;
	CY_FOR_EACH(tally, &blocks->tallies.all) {
		const uint32_t *key = (*tally)->words;
		if (key[START] || !block || block->event != key[EVENT] || block->end != key[END]) {
			block = &all->items[all->count++];
			*block = (struct cy_block){ key[EVENT], key[START], key[END] };
		}
		block->runs += (*tally)->samples;
		block->cycles += (*tally)->weight;
	}
	qsort_r(all->items, all->count, sizeof(*block), costlier_first,
		blocks->walk.frames.all.items);
	return NULL;
}

struct cy_error *cy_blocks_take(struct cy_blocks *blocks, struct cy_replay *replay,
				const struct cy_filter *filter)
{
	blocks->queue.tallies = &blocks->tallies;
	struct cy_error *err = cy_branch_walk_run(&blocks->walk, replay, filter, count_blocks);
	return cy_error_first(gather(blocks), err);
}

void cy_blocks_deinit(struct cy_blocks *blocks)
{
	cy_tally_queue_deinit(&blocks->queue);
	cy_tallies_deinit(&blocks->tallies);
	cy_block_vec_deinit(&blocks->all);
	cy_branch_walk_deinit(&blocks->walk);
}
