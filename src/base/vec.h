// A typed growable array. CY_DEFINE_VEC(cy_u64_vec, uint64_t) defines the struct, which is empty
// when zeroed, and its functions. Those that grow it answer false or null when memory runs out.
#pragma once

#include <string.h>

#include "base/macros.h"

// Returns the moved items and updates *capacity, or returns null and changes nothing.
void *cy_vec_grow(void *items, size_t item_size, size_t needed, size_t *capacity);

// Points `item` at each element of anything that has `items` and `count`.
#define CY_FOR_EACH(item, vec)                                                                \
	for (__auto_type item = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; \
	     (item)++)

#define CY_VEC_FUNCTION CY_MAYBE_UNUSED static inline

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define CY_DEFINE_VEC(name, item_type)                                                        \
	typedef item_type name##_item;                                                        \
	struct name {                                                                         \
		name##_item *items;                                                           \
		size_t count;                                                                 \
		size_t capacity;                                                              \
	};                                                                                    \
                                                                                              \
	CY_MUST_USE CY_VEC_FUNCTION bool name##_reserve(struct name *vec, size_t total)       \
	{                                                                                     \
		if (CY_LIKELY(vec->items && total <= vec->capacity))                          \
			return true;                                                          \
		name##_item *items =                                                          \
			cy_vec_grow(vec->items, sizeof(*items), total, &vec->capacity);       \
		if (items)                                                                    \
			vec->items = items;                                                   \
		return items;                                                                 \
	}                                                                                     \
                                                                                              \
	CY_MUST_USE CY_VEC_FUNCTION bool name##_push(struct name *vec, name##_item item)      \
	{                                                                                     \
		if (!name##_reserve(vec, vec->count + 1))                                     \
			return false;                                                         \
		vec->items[vec->count++] = item;                                              \
		return true;                                                                  \
	}                                                                                     \
                                                                                              \
	/* Adds zeroed items at the end, and returns the first. */                            \
	CY_VEC_FUNCTION name##_item *name##_extend(struct name *vec, size_t more)             \
	{                                                                                     \
		if (more > SIZE_MAX / 2 || !name##_reserve(vec, vec->count + more))           \
			return NULL;                                                          \
		vec->count += more;                                                           \
		return memset(vec->items + vec->count - more, 0, more * sizeof(name##_item)); \
	}                                                                                     \
                                                                                              \
	/* The item at an index, after extending the array to it if need be. */               \
	CY_VEC_FUNCTION name##_item *name##_reach(struct name *vec, size_t index)             \
	{                                                                                     \
		if (CY_UNLIKELY(index >= vec->count) &&                                       \
		    !name##_extend(vec, index + 1 - vec->count))                              \
			return NULL;                                                          \
		return &vec->items[index];                                                    \
	}                                                                                     \
                                                                                              \
	CY_VEC_FUNCTION void name##_sort(struct name *vec,                                    \
					 int (*compare)(const void *, const void *))          \
	{                                                                                     \
		if (vec->count)                                                               \
			qsort(vec->items, vec->count, sizeof(name##_item), compare);          \
	}                                                                                     \
                                                                                              \
	CY_VEC_FUNCTION void name##_deinit(struct name *vec)                                  \
	{                                                                                     \
		free(vec->items);                                                             \
		*vec = (struct name){ 0 };                                                    \
	}                                                                                     \
	struct name
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

CY_DEFINE_VEC(cy_int_vec, int);
CY_DEFINE_VEC(cy_u32_vec, uint32_t);
CY_DEFINE_VEC(cy_u64_vec, uint64_t);
CY_DEFINE_VEC(cy_string_vec, const char *); // does not own the strings
