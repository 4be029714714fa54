// A profile as bare stacks of names, each under its command, for the formats that know no more.
// Stacks that read the same are one, and those that start alike are neighbours.
#pragma once

#include "render/export.h"

struct cy_folded_name {
	const char *text;
	const char *object; // null for a command, and unless objects are asked for
};

static inline uint64_t cy_hash_folded_name(struct cy_folded_name name)
{
	return cy_hash_mix(cy_hash_pointer(name.text), (uintptr_t)name.object);
}

static inline bool cy_equal_folded_name(struct cy_folded_name a, struct cy_folded_name b)
{
	return a.text == b.text && a.object == b.object;
}

CY_DEFINE_VEC(cy_folded_name_vec, struct cy_folded_name);
CY_DEFINE_MAP(cy_folded_name_map, struct cy_folded_name, uint32_t, cy_hash_folded_name,
	      cy_equal_folded_name);

// The words of a stack: its event, then the numbers of its names from the root to the leaf.
enum {
	CY_FOLDED_EVENT,
	CY_FOLDED_NAMES
};

// Zero it, set `with_objects`, and fold.
struct cy_folding {
	bool with_objects; // namesakes in different objects stay apart
	struct cy_folded_name_vec names;
	struct cy_tallies stacks;

	int comm_key;
	struct cy_strings texts;
	struct cy_folded_name_map numbers;
	struct cy_u32_vec names_of_frames; // plus 1
	struct cy_u32_vec frames, words;
};

struct cy_error *cy_fold(struct cy_folding *folding, const struct cy_profile *profile,
			 const struct cy_export_options *options);
void cy_folding_deinit(struct cy_folding *folding);
