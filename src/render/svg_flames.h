// The shape of one event's flame graph: which frames are wide enough to draw, and where they lie.
#pragma once

#include "profile/profile.h"

struct cy_flame {
	const struct cy_frame *frame; // null for the root and for a command
	struct cy_text command;
	uint64_t samples, weight;
	uint64_t start; // the weight to its left
	uint32_t depth;
	uint32_t parent; // only while the graph grows
};

CY_DEFINE_VEC(cy_flame_vec, struct cy_flame);

struct cy_flame_limits {
	uint64_t narrowest; // a frame needs one part in so many of the whole
	size_t most_flames; // the widest are kept
	uint32_t deepest;
};

// Fills an empty vector: the root, then the widest first. Callees lie in the order of their names.
// Functions of one name and object are one, as are an object's places without a symbol. Where no
// sample has a weight, each weighs 1.
struct cy_error *cy_flames_of(const struct cy_profile *profile, uint32_t event,
			      const struct cy_flame_limits *limits, struct cy_flame_vec *ret);

// A function's name, or else its object's, or the command.
struct cy_text cy_flame_name(const struct cy_flame *flame);
