// The source behind places: their lines, and the calls that were inlined at them. Like the replay's
// other lookups these cannot fail: they find nothing, and the run ends with the error.
#pragma once

#include "replay/replay.h"
#include "symbols/source.h"

// What is wanted of the source. Zeroed, it is nothing, and no debug information is read.
struct cy_source_wishes {
	bool inlined, lines;
};

// One place as the frames that are shown for it.
struct cy_place_source {
	struct cy_source_chain inlined;	   // from the innermost outwards
	const struct cy_source_frame *own; // has the line of the place's own function; may be null
};

// Without inlined frames, the place's own function has the innermost line.
struct cy_place_source cy_replay_source(struct cy_replay *replay, const struct cy_place *place,
					struct cy_source_wishes wishes);
// The frame's file, with or without its folders. Empty if the frame is null or has no line.
struct cy_text cy_source_file(const struct cy_source_frame *frame, bool full_path);

// ---- Stacks ----

// Finds the source of whole stacks. Most places have no inlined frames, and it remembers those that
// it met lately in a word each, since asking again would cost more than all else that is done with
// them. Set the replay, and zero the rest.
struct cy_source_finder {
	struct cy_replay *replay;
	uint64_t *plain; // null until a place is found to be so

	struct cy_stack stack;
	struct cy_source_wishes wishes;
	bool user_returns; // the user's callers are return addresses
};

enum {
	CY_PLAIN_PLACE_BITS = 18
};

void cy_source_finder_deinit(struct cy_source_finder *finder);
// Turns to a hit's stack.
void cy_source_finder_start(struct cy_source_finder *finder, const struct cy_hit *hit,
			    struct cy_stack stack, struct cy_source_wishes wishes);
struct cy_place_source cy_source_finder_ask(struct cy_source_finder *finder, size_t index);

// The first place of each mode is where that was interrupted.
CY_INLINE bool cy_is_return_address(const struct cy_source_finder *finder, size_t index)
{
	const struct cy_place *place = &finder->stack.items[index];
	return index && place[-1].mode == place->mode &&
	       (place->mode != CY_MODE_USER || finder->user_returns);
}

// For a place that has a function, within which the low bits of an offset are enough.
CY_INLINE uint64_t cy_plain_key(const struct cy_source_finder *finder, size_t index)
{
	const struct cy_place *place = &finder->stack.items[index];
	return (uint64_t)place->function_number << 32 | (uint32_t)cy_place_offset(place) << 1 |
	       cy_is_return_address(finder, index);
}

CY_INLINE uint64_t *cy_plain_slot(const struct cy_source_finder *finder, uint64_t key)
{
	return &finder->plain[key * 0x9e3779b97f4a7c15 >> (64 - CY_PLAIN_PLACE_BITS)];
}

// The source of a place of the stack. A caller's is that of its call, and not of the instruction to
// which that returns.
CY_INLINE struct cy_place_source cy_source_finder_at(struct cy_source_finder *finder, size_t index)
{
	if (finder->plain && !finder->wishes.lines && finder->stack.items[index].function) {
		uint64_t key = cy_plain_key(finder, index);
		if (CY_LIKELY(*cy_plain_slot(finder, key) == key))
			return (struct cy_place_source){ 0 };
	}
	return cy_source_finder_ask(finder, index);
}
