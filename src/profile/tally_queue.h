// The fast way to add samples to tallies. They wait in blocks, so that their slots and tallies can
// be fetched from memory side by side and, once there are many, by a second thread. Set `tallies`,
// and zero the rest. Those are the queue's alone until it is flushed.
#pragma once

#include "base/relay.h"
#include "profile/tallies.h"

enum {
	CY_TALLY_BLOCKS = 8,
	CY_TALLY_BLOCK_WORDS = 32 << 10,
	CY_TALLY_HEAD_WORDS = 3, // before each key: its length, and the two halves of its weight
};

// Not to be moved once it is used.
struct cy_tally_queue {
	struct cy_tallies *tallies;
	struct cy_u32_vec words; // the block that is being filled
	struct cy_u32_vec blocks[CY_TALLY_BLOCKS];
	struct cy_relay relay;
	bool threaded, failed;
};

// Both answer false if memory ran out. A flush counts all that waits.
CY_MUST_USE bool cy_tally_queue_pass_on(struct cy_tally_queue *queue);
CY_MUST_USE bool cy_tally_queue_flush(struct cy_tally_queue *queue);
// Drops what was not flushed. Call it before the tallies are freed.
void cy_tally_queue_deinit(struct cy_tally_queue *queue);

// Where to write the next key, of at most `most` words. Null if memory runs out.
CY_INLINE uint32_t *cy_tally_queue_room(struct cy_tally_queue *queue, size_t most)
{
	size_t start = queue->words.count + CY_TALLY_HEAD_WORDS;
	return cy_u32_vec_reserve(&queue->words, start + most) ? queue->words.items + start : NULL;
}

// Adds a sample with the key that was written. False if memory runs out.
CY_MUST_USE CY_INLINE bool cy_tally_queue_add(struct cy_tally_queue *queue, size_t length,
					      uint64_t weight)
{
	uint32_t *head = queue->words.items + queue->words.count;
	head[0] = (uint32_t)length;
	memcpy(head + 1, &weight, sizeof(weight));
	queue->words.count += CY_TALLY_HEAD_WORDS + length;
	return queue->words.count < CY_TALLY_BLOCK_WORDS || cy_tally_queue_pass_on(queue);
}
