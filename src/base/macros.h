// The few extensions of C that the whole project uses: array sizes, min and max, branch hints, and
// scope guards, which let every failure be a plain early return.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define CY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CY_BIT(n) (UINT64_C(1) << (n))
#define CY_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CY_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CY_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define CY_ALIGN_UP(value, to) (((value) + (to) - 1) / (to) * (to))
#define CY_CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer) - offsetof(type, member)))

#define CY_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CY_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CY_INLINE static inline __attribute__((always_inline))
#define CY_MAYBE_UNUSED __attribute__((unused))
#define CY_MUST_USE __attribute__((warn_unused_result))
#define CY_PRINTF(text, first) __attribute__((format(printf, text, first)))

// Old recordings misalign their records, so arrays that are read in place have this type.
typedef uint64_t cy_packed_u64 __attribute__((aligned(1), may_alias));

static inline uint64_t cy_bits(uint64_t word, unsigned lowest, unsigned width)
{
	return word >> lowest & (width < 64 ? CY_BIT(width) - 1 : UINT64_MAX);
}

// `CY_SCOPED(cy_arena) arena = { 0 };` calls cy_arena_deinit(&arena) when the scope ends.
#define CY_SCOPED(type) __attribute__((cleanup(type##_deinit))) struct type

// `CY_AUTO(cy_reader) *reader = NULL;` calls cy_reader_destroy(reader), which must accept null.
// The type's header says CY_DEFINE_AUTO(cy_reader) once.
#define CY_AUTO(type) __attribute__((cleanup(type##_destroy_at))) struct type
#define CY_DEFINE_AUTO(type)                                                        \
	CY_MAYBE_UNUSED static inline void type##_destroy_at(struct type **pointer) \
	{                                                                           \
		type##_destroy(*pointer);                                           \
	}                                                                           \
	struct type

#define CY_AUTO_FREE __attribute__((cleanup(cy_free_at)))
#define CY_AUTO_CLOSE __attribute__((cleanup(cy_close_at)))

// Takes a pointer away from its guard.
#define CY_STEAL(pointer)                        \
	({                                       \
		__auto_type stolen_ = (pointer); \
		(pointer) = NULL;                \
		stolen_;                         \
	})

static inline void cy_free_at(void *pointer)
{
	free(*(void **)pointer);
}

static inline void cy_close_at(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline int cy_steal_fd(int *fd)
{
	int stolen = *fd;
	*fd = -1;
	return stolen;
}
