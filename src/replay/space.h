// An address space: maps that do not overlap, in order of address. No record says that something
// was unmapped, so a map stays until a new one covers it. Zeroed, a space is empty.
#pragma once

#include "replay/replay.h"

CY_DEFINE_VEC(cy_map_vec, struct cy_map);

struct cy_space {
	struct cy_map_vec maps;
	// Code from a jitdump, which hides the maps and outlasts changes to them.
	struct cy_map_vec overlay;
	bool has_jit;
	// The owner gives it a number never used before at each change. Whatever was learnt about
	// an address holds for as long as this stays the same.
	uint32_t generation;
	struct cy_space *heir; // where its maps went, once they are inherited
};

// These answer false if memory runs out.
CY_MUST_USE bool cy_space_add(struct cy_space *space, struct cy_map map);
CY_MUST_USE bool cy_space_overlay(struct cy_space *space, struct cy_map map);
CY_MUST_USE bool cy_space_copy(struct cy_space *empty, const struct cy_space *from);

const struct cy_map *cy_space_find(const struct cy_space *space, uint64_t address);
void cy_space_deinit(struct cy_space *space);
