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

struct cy_tally_sample {
	struct cy_words key;
	uint64_t weight;
};

enum {
	CY_TALLIES_AT_ONCE = 32
};

struct cy_tallies {
	struct cy_arena arena;
	struct cy_tally_vec all;
	struct cy_tally_slot *slots;
	size_t slot_count;
	struct cy_u32_vec draft;
};

void cy_tallies_deinit(struct cy_tallies *tallies);

// A place in which to put a key together. Null if memory runs out.
static inline uint32_t *cy_tallies_room(struct cy_tallies *tallies, size_t most)
{
	return cy_u32_vec_reserve(&tallies->draft, most) ? tallies->draft.items : NULL;
}

// The key's tally, which starts at zero and never moves. Null if memory runs out.
struct cy_tally *cy_tallies_at(struct cy_tallies *tallies, struct cy_words key);

// Counts at most CY_TALLIES_AT_ONCE samples, whose waits for memory then overlap. False if memory
// runs out.
CY_MUST_USE bool cy_tallies_add(struct cy_tallies *tallies, const struct cy_tally_sample *samples,
				size_t count);
