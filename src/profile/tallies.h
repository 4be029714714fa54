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

struct cy_tallies {
	struct cy_arena arena;
	struct cy_tally_vec all;
	struct cy_tally_slot *slots;
	size_t slot_count;
};

void cy_tallies_deinit(struct cy_tallies *tallies);

struct cy_tally *cy_tallies_add(struct cy_tallies *tallies, struct cy_words key, uint64_t hash);

// The words were just written one by one, and reading them back any wider would stall.
CY_INLINE uint64_t cy_hash_words(struct cy_words key)
{
	uint64_t hash = key.count;
	for (size_t i = 0; i < key.count; i++)
		hash = (hash << 5 | hash >> 59) * 0x9e3779b97f4a7c15 + key.items[i];
	return cy_hash_integer(hash);
}

CY_INLINE bool cy_tally_has_key(const struct cy_tally *tally, struct cy_words key)
{
	if (tally->length != key.count)
		return false;
	uint32_t difference = 0;
	for (size_t i = 0; i < key.count; i++)
		difference |= tally->words[i] ^ key.items[i];
	return !difference;
}

// The key's tally, which starts at zero and never moves. Null if memory runs out.
CY_INLINE struct cy_tally *cy_tallies_at(struct cy_tallies *tallies, struct cy_words key)
{
	uint64_t hash = cy_hash_words(key);
	for (size_t at = hash; tallies->slot_count; at++) {
		const struct cy_tally_slot *slot = &tallies->slots[at & (tallies->slot_count - 1)];
		if (!slot->tally)
			break;
		if (slot->hash == hash && cy_tally_has_key(slot->tally, key))
			return slot->tally;
	}
	return cy_tallies_add(tallies, key, hash);
}
