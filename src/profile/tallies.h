// A tally adds up the samples that have something in common, told by a string of 32-bit words.
// Key and sums lie together, so counting a sample touches one slot and one tally. Zeroed, the set
// is empty.
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct cy_tally {
	uint64_t samples;
	uint64_t weight;
	uint32_t number; // in order of first sight
	uint32_t length;
	uint32_t words[];
};

struct cy_words {
	const uint32_t *items;
	size_t count;
};

CY_DEFINE_VEC(cy_tally_vec, struct cy_tally *);

struct cy_tally_slot {
	uint64_t hash;
	struct cy_tally *tally;
};

// A sample that waits to be counted.
struct cy_tally_request {
	uint64_t hash, weight;
	size_t start, length; // among the queued words
};

enum {
	CY_TALLY_QUEUE = 32
};

struct cy_tallies {
	struct cy_arena arena;
	struct cy_tally_vec all;
	struct cy_tally_slot *slots;
	size_t slot_count;

	struct cy_tally_request queue[CY_TALLY_QUEUE];
	size_t queued;
	struct cy_u32_vec queued_words;
};

void cy_tallies_deinit(struct cy_tallies *tallies);

// The key's tally, which starts at zero and never moves. Null if memory runs out.
struct cy_tally *cy_tallies_at(struct cy_tallies *tallies, struct cy_words key);

// Counts what is queued. False if memory runs out.
CY_MUST_USE bool cy_tallies_flush(struct cy_tallies *tallies);

// Each pair of words has a factor of its own, so no step waits for the one before.
CY_INLINE uint64_t cy_hash_words(struct cy_words key)
{
	uint64_t sum = key.count % 2 ? key.items[key.count - 1] : key.count,
		 factor = 0x9e3779b97f4a7c15;
	for (size_t i = 0; i + 1 < key.count; i += 2) {
		__uint128_t product = (__uint128_t)(key.items[i] + factor) *
				      (key.items[i + 1] ^ (factor << 32 | factor >> 32));
		sum += (uint64_t)product ^ (uint64_t)(product >> 64);
		factor += 0xd6e8feb86659fd93;
	}
	return cy_hash_integer(sum);
}

// The fast way to count: a few samples are queued, so that their slots and tallies are fetched from
// memory side by side. Write a key of at most `most` words at the result, then queue it.
CY_INLINE uint32_t *cy_tallies_room(struct cy_tallies *tallies, size_t most)
{
	struct cy_u32_vec *words = &tallies->queued_words;
	return cy_u32_vec_reserve(words, words->count + most) ? words->items + words->count : NULL;
}

CY_MUST_USE CY_INLINE bool cy_tallies_queue(struct cy_tallies *tallies, size_t length,
					    uint64_t weight)
{
	struct cy_u32_vec *words = &tallies->queued_words;
	uint64_t hash = cy_hash_words((struct cy_words){ words->items + words->count, length });
	if (tallies->slots)
		__builtin_prefetch(&tallies->slots[hash & (tallies->slot_count - 1)]);
	tallies->queue[tallies->queued++] =
		(struct cy_tally_request){ hash, weight, words->count, length };
	words->count += length;
	return tallies->queued < CY_TALLY_QUEUE || cy_tallies_flush(tallies);
}
