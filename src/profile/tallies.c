#include "profile/tallies.h"

static void free_slots(struct cy_tallies *tallies)
{
	cy_pages_free(tallies->slots, tallies->slot_count * sizeof(*tallies->slots));
}

void cy_tallies_deinit(struct cy_tallies *tallies)
{
	free_slots(tallies);
	cy_u32_vec_deinit(&tallies->draft);
	cy_tally_vec_deinit(&tallies->all);
	cy_arena_deinit(&tallies->arena);
	*tallies = (struct cy_tallies){ 0 };
}

static void place(struct cy_tally_slot *slots, size_t count, struct cy_tally_slot slot)
{
	size_t at = slot.hash;
	while (slots[at & (count - 1)].tally)
		at++;
	slots[at & (count - 1)] = slot;
}

static bool grow(struct cy_tallies *tallies)
{
	size_t count = CY_MAX(tallies->slot_count * 2, 64U);
	struct cy_tally_slot *slots = cy_pages_alloc(count * sizeof(*slots));
	if (!slots)
		return false;
	for (size_t i = 0; i < tallies->slot_count; i++)
		if (tallies->slots[i].tally)
			place(slots, count, tallies->slots[i]);
	free_slots(tallies);
	tallies->slots = slots;
	tallies->slot_count = count;
	return true;
}

static struct cy_tally *add(struct cy_tallies *tallies, struct cy_words key, uint64_t hash)
{
	if (tallies->all.count * 2 >= tallies->slot_count && !grow(tallies))
		return NULL;
	size_t key_size = key.count * sizeof(*key.items);
	struct cy_tally *tally = cy_arena_alloc(&tallies->arena, 1, sizeof(*tally) + key_size);
	if (!tally || !cy_tally_vec_push(&tallies->all, tally))
		return NULL;
	tally->number = (uint32_t)tallies->all.count - 1;
	tally->length = (uint32_t)key.count;
	memcpy(tally->words, key.items, key_size);
	place(tallies->slots, tallies->slot_count, (struct cy_tally_slot){ hash, tally });
	return tally;
}

// Each pair of words has a factor of its own, so no step waits for the one before.
CY_INLINE uint64_t hash_words(struct cy_words key)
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

CY_INLINE struct cy_tally *find_or_add(struct cy_tallies *tallies, struct cy_words key,
				       uint64_t hash)
{
	for (size_t at = hash; tallies->slot_count; at++) {
		const struct cy_tally_slot *slot = &tallies->slots[at & (tallies->slot_count - 1)];
		if (slot->hash == hash && slot->tally && slot->tally->length == key.count &&
		    memcmp(slot->tally->words, key.items, key.count * sizeof(*key.items)) == 0)
			return slot->tally;
		if (!slot->tally)
			break;
	}
	return add(tallies, key, hash);
}

struct cy_tally *cy_tallies_at(struct cy_tallies *tallies, struct cy_words key)
{
	return find_or_add(tallies, key, hash_words(key));
}

CY_INLINE void expect_tally(const struct cy_tally *tally, size_t length)
{
	if (!tally)
		return;
	__builtin_prefetch(tally);
	__builtin_prefetch(tally->words + length / 2);
	__builtin_prefetch(tally->words + length);
}

bool cy_tallies_add(struct cy_tallies *tallies, const struct cy_tally_sample *samples, size_t count)
{
	uint64_t hashes[CY_TALLIES_AT_ONCE];
	if (!tallies->slots && !grow(tallies))
		return false;
	size_t mask = tallies->slot_count - 1;
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_words(samples[i].key);
		__builtin_prefetch(&tallies->slots[hashes[i] & mask]);
	}
	for (size_t i = 0; i < count; i++)
		expect_tally(tallies->slots[hashes[i] & mask].tally, samples[i].key.count);
	for (size_t i = 0; i < count; i++) {
		struct cy_tally *tally = find_or_add(tallies, samples[i].key, hashes[i]);
		if (!tally)
			return false;
		tally->samples++;
		tally->weight += samples[i].weight;
	}
	return true;
}
