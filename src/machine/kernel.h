// Where the running kernel's code lies in memory.
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct cy_kernel_part {
	const char *name;
	uint64_t start, size;
};

CY_DEFINE_VEC(cy_kernel_part_vec, struct cy_kernel_part);

// The kernel itself, named for the symbol at its start. It is not found if this user may not see
// addresses.
struct cy_error *cy_kernel_find_text(struct cy_kernel_part *ret, bool *found);
// Appends those whose addresses this user may see.
struct cy_error *cy_kernel_list_modules(struct cy_arena *arena, struct cy_kernel_part_vec *modules);
