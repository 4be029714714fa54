// Integers as text, by hand: printf costs several times more than all else in a line of `script`.
// Each call writes at `at`, pads on the left to `width`, and returns the end. None writes a NUL,
// and each may scribble on up to CY_DIGITS_ROOM bytes from `at`. Widths are at most 32.
#pragma once

#include <string.h>

#include "base/macros.h"

enum {
	CY_DIGITS_ROOM = 64
};

CY_INLINE char *cy_put_padding(char *at, char fill, unsigned width, unsigned length)
{
	memset(at, fill, 32);
	return at + (width > length ? width - length : 0);
}

// Spreads eight nibbles over eight bytes, most significant first, and makes each a hex digit.
CY_INLINE uint64_t cy_hex_digits(uint32_t value)
{
	uint64_t bytes = value;
	bytes = (bytes | bytes << 16) & 0x0000ffff0000ffff;
	bytes = (bytes | bytes << 8) & 0x00ff00ff00ff00ff;
	bytes = (bytes | bytes << 4) & 0x0f0f0f0f0f0f0f0f;
	uint64_t letters = (bytes + 0x0606060606060606) >> 4 & 0x0101010101010101;
	return __builtin_bswap64(bytes + 0x3030303030303030 + letters * ('a' - '0' - 10));
}

CY_INLINE char *cy_put_hex(char *at, uint64_t value, unsigned width, char fill)
{
	unsigned length = (67 - (unsigned)__builtin_clzll(value | 1)) / 4;
	if (width)
		at = cy_put_padding(at, fill, width, length);
	value <<= 64 - 4 * length;
	uint64_t digits[2] = { cy_hex_digits((uint32_t)(value >> 32)),
			       cy_hex_digits((uint32_t)value) };
	memcpy(at, &digits[0], 8);
	memcpy(at + 8, &digits[1], 8);
	return at + length;
}

extern const uint64_t cy_powers_of_ten[20];
extern const char cy_digit_pairs[201];

CY_INLINE unsigned cy_decimal_length(uint64_t value)
{
	// 1233 / 4096 is the decimal logarithm of 2.
	unsigned at_least = (64 - (unsigned)__builtin_clzll(value | 1)) * 1233 >> 12;
	return at_least + ((value | 1) >= cy_powers_of_ten[at_least]);
}

CY_INLINE char *cy_put_decimal(char *at, uint64_t value, unsigned width, char fill)
{
	unsigned length = cy_decimal_length(value);
	if (width)
		at = cy_put_padding(at, fill, width, length);
	char *digit = at + length;
	for (; value >= 100; value /= 100)
		memcpy(digit -= 2, &cy_digit_pairs[value % 100 * 2], 2);
	if (value >= 10)
		memcpy(digit - 2, &cy_digit_pairs[value * 2], 2);
	else
		digit[-1] = (char)('0' + value);
	return at + length;
}
