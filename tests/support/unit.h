// What cmocka programs share: its headers in the order that it needs, and seeded random numbers,
// so that a property test fails in the same way each time.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/text.h"

#define assert_text(text, string)                                       \
	do {                                                            \
		struct cy_text text_ = (text);                          \
		assert_int_equal(text_.length, strlen(string));         \
		assert_memory_equal(text_.start, string, text_.length); \
	} while (0)

static inline uint64_t random_word(uint64_t *seed)
{
	return cy_hash_mix(cy_hash_integer(++*seed), 1);
}

static inline size_t random_below(uint64_t *seed, size_t limit)
{
	return random_word(seed) % limit;
}

// Every length in bits is as likely as any other.
static inline uint64_t random_magnitude(uint64_t *seed)
{
	size_t shift = random_below(seed, 64);
	return random_word(seed) >> shift;
}

static inline void random_bytes(uint64_t *seed, void *bytes, size_t size)
{
	for (uint8_t *byte = bytes; size--; byte++)
		*byte = (uint8_t)random_word(seed);
}
