#include "base/vec.h"

void *cy_vec_grow(void *items, size_t item_size, size_t needed, size_t *capacity)
{
	size_t larger = CY_MAX(needed, *capacity ? *capacity * 2 : 8);
	void *moved = reallocarray(items, larger, item_size);
	if (moved)
		*capacity = larger;
	return moved;
}
