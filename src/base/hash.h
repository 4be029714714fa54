// Hashes for the project's tables. All rest on one step, a 64-bit multiplication whose two halves
// are folded together, so any part of the result may be used as an index.
#pragma once

#include <string.h>

#include "base/macros.h"

CY_INLINE uint64_t cy_hash_mix(uint64_t hash, uint64_t word)
{
	__uint128_t product = (__uint128_t)(hash ^ word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

CY_INLINE uint64_t cy_hash_integer(uint64_t value)
{
	return cy_hash_mix(0, value);
}

CY_INLINE bool cy_equal_integer(uint64_t a, uint64_t b)
{
	return a == b;
}

CY_INLINE uint64_t cy_hash_pointer(const void *pointer)
{
	return cy_hash_integer((uintptr_t)pointer);
}

static inline uint64_t cy_hash_bytes(const void *bytes, size_t size)
{
	const unsigned char *at = bytes;
	uint64_t hash = cy_hash_integer(size), tail = 0;
	for (; size >= 8; size -= 8, at += 8)
		hash = cy_hash_mix(hash, *(const cy_packed_u64 *)at);
	while (size)
		tail = tail << 8 | at[--size];
	return cy_hash_mix(hash, tail);
}

static inline uint64_t cy_hash_string(const char *text)
{
	return cy_hash_bytes(text, strlen(text));
}
