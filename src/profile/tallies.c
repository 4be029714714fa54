#include "profile/tallies.h"

static void free_slots(struct cy_tallies *tallies)
{
	cy_pages_free(tallies->slots, tallies->slot_count * sizeof(*tallies->slots));
}

void cy_tallies_deinit(struct cy_tallies *tallies)
{
	free_slots(tallies);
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
	size_t count = CY_MAX(tallies->slot_count * 4, 64U);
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

struct cy_tally *cy_tallies_add(struct cy_tallies *tallies, struct cy_words key, uint64_t hash)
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
