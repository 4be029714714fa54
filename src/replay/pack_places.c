#include "replay/pack_places.h"

static const uint64_t cache_line_size = 64;

static struct cy_error *note(struct cy_packed_builder *builder, struct cy_place place, bool is_code)
{
	if (!place.map)
		return NULL;
	return cy_packed_builder_note(builder, place.map->object, cy_place_offset(&place), is_code);
}

// The line of a return address is that of the byte before it.
static struct cy_error *note_stack(struct cy_packed_builder *builder, struct cy_stack stack)
{
	CY_FOR_EACH(place, &stack) {
		CY_TRY(note(builder, *place, true));
		if (place == stack.items || place[-1].mode != place->mode)
			continue;
		struct cy_place call = *place;
		call.address--;
		CY_TRY(note(builder, call, true));
	}
	return NULL;
}

static struct cy_error *note_data(struct cy_packed_builder *builder, struct cy_replay *replay,
				  const struct cy_hit *hit)
{
	uint64_t address = hit->sample.addr;
	bool is_target = hit->sample.operation & CY_OP_BRANCH;
	CY_TRY(note(builder, cy_replay_data(replay, hit, address), is_target));
	CY_TRY(note(builder, cy_replay_data(replay, hit, address & ~(cache_line_size - 1)), false));
	// The kernel touches a process's data, too.
	if (hit->mode == CY_MODE_USER && (int64_t)address >= 0)
		return NULL;
	return note(builder, cy_replay_place(replay, hit, address), is_target);
}

// A tracepoint's format may print any pointer as the name of a kernel function.
static struct cy_error *note_pointers(struct cy_packed_builder *builder, struct cy_replay *replay,
				      const struct cy_hit *hit)
{
	for (struct cy_cursor raw = hit->sample.raw; raw.left >= sizeof(uint64_t);) {
		uint64_t word = cy_cursor_u64(&raw);
		if ((int64_t)word >= 0)
			continue;
		struct cy_place place = cy_replay_place(replay, hit, word);
		if (place.function)
			CY_TRY(note(builder, place, false));
	}
	return NULL;
}

struct cy_error *cy_pack_note_hit(struct cy_packed_builder *builder, struct cy_replay *replay,
				  const struct cy_hit *hit, struct cy_stack stack)
{
	const struct cy_sample *sample = &hit->sample;
	CY_TRY(note(builder, cy_replay_leaf(replay, hit), true));
	CY_TRY(note_stack(builder, stack));
	for (size_t i = 0; i < sample->branch_count; i++) {
		CY_TRY(note(builder, cy_replay_place(replay, hit, sample->branches[i].from), true));
		CY_TRY(note(builder, cy_replay_place(replay, hit, sample->branches[i].to), true));
	}
	if (sample->addr)
		CY_TRY(note_data(builder, replay, hit));
	return note_pointers(builder, replay, hit);
}
