#include "profile/framer.h"

bool cy_framer_init(struct cy_framer *framer, struct cy_profile *profile, struct cy_replay *replay,
		    bool only_resolved)
{
	enum cy_frame_key row_key = cy_profile_row_key(&profile->options);
	enum cy_frame_key graph_key = profile->options.graph_key;
	*framer = (struct cy_framer){
		.replay = replay,
		.frames = &profile->frames,
		.wishes.inlined = profile->options.with_inlined,
		.wishes.lines =
			row_key != CY_FRAMES_BY_FUNCTION || graph_key != CY_FRAMES_BY_FUNCTION,
		.row_key = row_key,
		.graph_key = graph_key,
		.with_twins = profile->has_twin_stacks,
		.only_resolved = only_resolved,
	};
	return cy_memo_init(&framer->memo);
}

void cy_framer_deinit(struct cy_framer *framer)
{
	cy_memo_deinit(&framer->memo);
	cy_u32_vec_deinit(&framer->stack);
	cy_u32_vec_deinit(&framer->twins);
	cy_u32_vec_deinit(&framer->found);
}

static uint32_t frame_of_leaf(struct cy_framer *framer, const struct cy_place *leaf)
{
	if (framer->row_key == CY_FRAMES_BY_FUNCTION)
		return cy_frames_number(framer->frames, leaf, CY_BY_FUNCTION);
	struct cy_source_wishes wishes = { .lines = true };
	return cy_frames_in_source(framer->frames, leaf,
				   cy_replay_source(framer->replay, leaf, wishes).own, false,
				   framer->row_key);
}

// Where programs run briefly and often, most leaves are new to their process but not to its files.
uint32_t cy_framer_meet_leaf(struct cy_framer *framer, const struct cy_hit *hit)
{
	struct cy_pin shared;
	uint32_t frame;
	bool is_shared = framer->row_key == CY_FRAMES_BY_FUNCTION && hit->mode == CY_MODE_USER &&
			 cy_thread_pin_in_object(hit->thread, hit->sample.ip, &shared);
	if (!is_shared || !cy_memo_find(&framer->memo, shared, &frame)) {
		struct cy_place leaf = cy_replay_look_up(framer->replay, hit, hit->leaf);
		frame = frame_of_leaf(framer, &leaf);
		if (is_shared)
			cy_memo_keep_number(&framer->memo, shared, frame);
	}
	cy_memo_keep_number(&framer->memo, hit->leaf, frame);
	return frame;
}

static bool add_frames(struct cy_framer *framer, const struct cy_place *place,
		       struct cy_place_source source, enum cy_frame_key key)
{
	uint32_t *frames = cy_u32_vec_extend(&framer->found, source.inlined.count + 1);
	if (!frames)
		return false;
	for (size_t i = 0; i < source.inlined.count; i++)
		*frames++ = cy_frames_in_source(framer->frames, place, &source.inlined.frames[i],
						true, key);
	*frames = cy_frames_in_source(framer->frames, place, source.own, false, key);
	return true;
}

static bool find_frames(struct cy_framer *framer, const struct cy_place *place)
{
	framer->found.count = 0;
	if (!place->function && framer->only_resolved)
		return cy_u32_vec_reserve(&framer->found, 1);
	struct cy_place_source source = cy_replay_source(framer->replay, place, framer->wishes);
	return (!framer->with_twins || add_frames(framer, place, source, framer->row_key)) &&
	       add_frames(framer, place, source, framer->graph_key);
}

static struct cy_words meet(struct cy_framer *framer, const struct cy_hit *hit, struct cy_pin pin)
{
	const struct cy_u32_vec *found = &framer->found;
	struct cy_place place = cy_replay_look_up(framer->replay, hit, pin);
	if (!find_frames(framer, &place))
		framer->frames->failed = true;
	else if (found->count == 1)
		cy_memo_keep_number(&framer->memo, pin, found->items[0]);
	else
		cy_memo_keep_bytes(&framer->memo, pin, found->items,
				   found->count * sizeof(*found->items));
	return (struct cy_words){ found->items, found->count };
}

static struct cy_words recall(const struct cy_framer *framer, uint32_t note)
{
	struct cy_text bytes = cy_memo_bytes(&framer->memo, note);
	return (struct cy_words){ (const void *)bytes.start, bytes.length / sizeof(uint32_t) };
}

static bool append(struct cy_u32_vec *vec, const uint32_t *words, size_t count, size_t spare)
{
	if (!cy_u32_vec_reserve(vec, vec->count + count + spare))
		return false;
	for (size_t i = 0; i < count; i++)
		vec->items[vec->count + i] = words[i];
	vec->count += count;
	return true;
}

// Keeps room for one frame for each of the pins that are still to come.
static bool add_list(struct cy_framer *framer, struct cy_words list, size_t pins_left)
{
	size_t own = list.count >> framer->with_twins;
	return append(&framer->stack, list.items, own, pins_left) &&
	       (own == list.count || append(&framer->twins, list.items + own, own, 0));
}

static bool fill_stack(struct cy_framer *framer, const struct cy_hit *hit, struct cy_pins pins)
{
	struct cy_u32_vec *stack = &framer->stack;
	size_t depth = framer->twins.count = 0;
	if (!cy_u32_vec_reserve(stack, pins.count))
		return false;
	for (size_t i = 0; i < pins.count; i++) {
		uint32_t note;
		bool is_known = cy_memo_find(&framer->memo, pins.items[i], &note);
		if (CY_LIKELY(is_known && note < CY_NOTE_BYTES)) {
			stack->items[depth++] = note;
			continue;
		}
		stack->count = depth;
		if (!add_list(framer,
			      is_known ? recall(framer, note) : meet(framer, hit, pins.items[i]),
			      pins.count - i))
			return false;
		depth = stack->count;
	}
	stack->count = depth;
	return append(stack, framer->twins.items, framer->twins.count, 0);
}

struct cy_words cy_framer_stack(struct cy_framer *framer, const struct cy_hit *hit,
				struct cy_pins pins)
{
	if (fill_stack(framer, hit, pins))
		return (struct cy_words){ framer->stack.items, framer->stack.count };
	framer->frames->failed = true;
	return (struct cy_words){ 0 };
}

uint32_t cy_framer_outermost(struct cy_framer *framer, const struct cy_hit *hit,
			     struct cy_pins pins)
{
	struct cy_place place = { 0 };
	for (size_t i = pins.count; i-- && !place.map;)
		place = cy_replay_pinned(framer->replay, hit, pins.items[i]);
	return place.function ? cy_frames_number(framer->frames, &place, CY_BY_CALL) : 0;
}
