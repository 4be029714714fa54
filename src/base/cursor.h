// The one reader of untrusted bytes. A cursor knows its end and its byte order, so no parser does
// pointer arithmetic. A read past the end gives zero or nothing and marks the cursor; the mark
// sticks, so a parser reads a whole structure and tests `failed` once.
#pragma once

#include <string.h>

#include "base/text.h"

struct cy_cursor {
	const uint8_t *at;
	size_t left;
	bool swapped; // the bytes are in the other byte order
	bool failed;
};

CY_INLINE struct cy_cursor cy_cursor_of(const void *bytes, size_t size, bool swapped)
{
	return (struct cy_cursor){ .at = bytes, .left = size, .swapped = swapped };
}

CY_INLINE void cy_cursor_fail(struct cy_cursor *cursor)
{
	cursor->failed = true;
	cursor->left = 0;
}

// Steps over `size` bytes and returns where they start, or null.
CY_INLINE const void *cy_cursor_bytes(struct cy_cursor *cursor, uint64_t size)
{
	if (CY_UNLIKELY(size > cursor->left || !cursor->at)) {
		cy_cursor_fail(cursor);
		return NULL;
	}
	const uint8_t *bytes = cursor->at;
	cursor->at += size;
	cursor->left -= size;
	return bytes;
}

CY_INLINE const void *cy_cursor_array(struct cy_cursor *cursor, uint64_t count, size_t item_size)
{
	uint64_t size;
	return cy_cursor_bytes(cursor,
			       __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

// Steps over `size` bytes and returns a cursor on them alone. If they are missing, both fail.
CY_INLINE struct cy_cursor cy_cursor_split(struct cy_cursor *cursor, uint64_t size)
{
	const void *bytes = cy_cursor_bytes(cursor, size);
	struct cy_cursor part = cy_cursor_of(bytes, bytes ? size : 0, cursor->swapped);
	part.failed = !bytes;
	return part;
}

// A cursor on `size` bytes at an offset from where this one stands.
static inline struct cy_cursor cy_cursor_slice(struct cy_cursor cursor, uint64_t offset,
					       uint64_t size)
{
	cy_cursor_bytes(&cursor, offset);
	return cy_cursor_split(&cursor, cursor.failed ? UINT64_MAX : size);
}

#define CY_DEFINE_CURSOR_READ(bits)                                            \
	CY_INLINE uint##bits##_t cy_cursor_u##bits(struct cy_cursor *cursor)   \
	{                                                                      \
		uint##bits##_t value;                                          \
		if (CY_UNLIKELY(cursor->left < sizeof(value))) {               \
			cy_cursor_fail(cursor);                                \
			return 0;                                              \
		}                                                              \
		memcpy(&value, cursor->at, sizeof(value));                     \
		cursor->at += sizeof(value);                                   \
		cursor->left -= sizeof(value);                                 \
		return cursor->swapped ? __builtin_bswap##bits(value) : value; \
	}

CY_DEFINE_CURSOR_READ(16)
CY_DEFINE_CURSOR_READ(32)
CY_DEFINE_CURSOR_READ(64)

CY_INLINE uint8_t cy_cursor_u8(struct cy_cursor *cursor)
{
	const uint8_t *byte = cy_cursor_bytes(cursor, 1);
	return byte ? *byte : 0;
}

// A u32 count of items that take at least `item_size` bytes each. One that the remaining bytes
// cannot hold fails and gives 0, so the result may size an allocation or bound a loop.
static inline uint32_t cy_cursor_count(struct cy_cursor *cursor, size_t item_size)
{
	uint32_t count = cy_cursor_u32(cursor);
	if (count > cursor->left / item_size)
		cy_cursor_fail(cursor);
	return cursor->failed ? 0 : count;
}

// A field of `size` bytes that holds text up to its first NUL, if it has one.
static inline struct cy_text cy_cursor_text(struct cy_cursor *cursor, uint64_t size)
{
	const char *start = cy_cursor_bytes(cursor, size);
	return start ? (struct cy_text){ start, strnlen(start, size) } : cy_text_of("");
}

// Text up to a NUL, which must be there.
static inline struct cy_text cy_cursor_string(struct cy_cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
	return cy_cursor_text(cursor, length + 1);
}
