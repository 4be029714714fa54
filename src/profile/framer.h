// A framer turns a hit's pins into the numbers of a profile's frames. One pin of a stack may be
// several frames, where calls were inlined, or none.
#pragma once

#include "profile/profile.h"
#include "replay/memo.h"

struct cy_framer {
	struct cy_replay *replay;
	struct cy_frames *frames;
	struct cy_memo memo; // a pin's frame, or a list of its frames and then of their twins
	struct cy_source_wishes wishes; // of stacks
	enum cy_frame_key row_key, graph_key;
	bool with_twins, only_resolved;
	struct cy_u32_vec stack, twins, found;
};

// False if memory runs out. Later, that sets `failed` in the profile's frames.
CY_MUST_USE bool cy_framer_init(struct cy_framer *framer, struct cy_profile *profile,
				struct cy_replay *replay, bool only_resolved);
void cy_framer_deinit(struct cy_framer *framer);

uint32_t cy_framer_meet_leaf(struct cy_framer *framer, const struct cy_hit *hit);

CY_INLINE uint32_t cy_framer_leaf(struct cy_framer *framer, const struct cy_hit *hit)
{
	uint32_t frame;
	return CY_LIKELY(cy_memo_find(&framer->memo, hit->leaf, &frame))
		       ? frame
		       : cy_framer_meet_leaf(framer, hit);
}

// The words that a cell has for a stack. They are valid until the next call.
struct cy_words cy_framer_stack(struct cy_framer *framer, const struct cy_hit *hit,
				struct cy_pins pins);
// The frame of the last pin that lies in a map, or 0 if that has no symbol.
uint32_t cy_framer_outermost(struct cy_framer *framer, const struct cy_hit *hit,
			     struct cy_pins pins);
