#include "profile/tally_queue.h"

static bool count_block(struct cy_tallies *tallies, struct cy_u32_vec block)
{
	struct cy_tally_sample samples[CY_TALLIES_AT_ONCE];
	for (size_t at = 0; at < block.count;) {
		size_t count = 0;
		for (; at < block.count && count < CY_COUNT(samples); count++) {
			const uint32_t *head = block.items + at;
			samples[count].key =
				(struct cy_words){ head + CY_TALLY_HEAD_WORDS, head[0] };
			memcpy(&samples[count].weight, head + 1, sizeof(uint64_t));
			at += CY_TALLY_HEAD_WORDS + head[0];
		}
		if (!cy_tallies_add(tallies, samples, count))
			return false;
	}
	return true;
}

static void *count_blocks(void *argument)
{
	struct cy_tally_queue *queue = argument;
	for (int slot; !queue->failed && (slot = cy_relay_take(&queue->relay)) >= 0;) {
		queue->failed = !count_block(queue->tallies, queue->blocks[slot]);
		cy_relay_release(&queue->relay);
	}
	cy_relay_close(&queue->relay);
	return NULL;
}

static void stop_thread(struct cy_tally_queue *queue)
{
	if (queue->threaded)
		cy_relay_stop(&queue->relay);
	queue->threaded = false;
}

bool cy_tally_queue_flush(struct cy_tally_queue *queue)
{
	stop_thread(queue);
	queue->failed = queue->failed || !count_block(queue->tallies, queue->words);
	queue->words.count = 0;
	return !queue->failed;
}

bool cy_tally_queue_pass_on(struct cy_tally_queue *queue)
{
	if (!queue->threaded)
		queue->threaded =
			cy_relay_start(&queue->relay, CY_TALLY_BLOCKS, count_blocks, queue);
	int slot = queue->threaded ? cy_relay_claim(&queue->relay) : -1;
	if (slot < 0)
		return cy_tally_queue_flush(queue);
	struct cy_u32_vec spent = queue->blocks[slot];
	queue->blocks[slot] = queue->words;
	queue->words = spent;
	queue->words.count = 0;
	cy_relay_publish(&queue->relay);
	return true;
}

void cy_tally_queue_deinit(struct cy_tally_queue *queue)
{
	stop_thread(queue);
	cy_u32_vec_deinit(&queue->words);
	for (size_t i = 0; i < CY_TALLY_BLOCKS; i++)
		cy_u32_vec_deinit(&queue->blocks[i]);
}
