// Lists of small numbers, such as CPUs and the ids of tasks.
#pragma once

#include "base/vec.h"

// For sorting and searching.
static inline int cy_compare_ints(const void *a, const void *b)
{
	return CY_COMPARE(*(const int *)a, *(const int *)b);
}

static inline int cy_compare_u64s(const void *a, const void *b)
{
	return CY_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline bool cy_ints_contain(const struct cy_int_vec *numbers, int wanted)
{
	CY_FOR_EACH(number, numbers)
		if (*number == wanted)
			return true;
	return false;
}
