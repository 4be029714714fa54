// A memo holds what its owner made of the pins that were met lately: for each a number, or some
// bytes. Samples hit the same few addresses again and again, so most are never looked up. Its size
// is fixed, and it forgets. The notes of a replay are void once that has been swept.
#pragma once

#include "base/text.h"
#include "replay/pin.h"

enum {
	CY_MEMO_LINE_BITS = 16,
	CY_MEMO_POOL_BITS = 23,
};

// A note is a number below this. Or it has this bit, and says where its bytes are.
#define CY_NOTE_BYTES UINT32_C(0x80000000)

struct cy_memo_entry {
	uint64_t address;
	uint32_t view, note;
};

// One cache line: two sets of two ways, the newer first.
struct cy_memo_line {
	struct cy_memo_entry ways[2][2];
};

struct cy_memo {
	struct cy_memo_line *lines;
	char *pool; // lengths of 32 bits, each followed by its bytes
	size_t used;
};

// False if memory runs out.
CY_MUST_USE bool cy_memo_init(struct cy_memo *memo);
void cy_memo_deinit(struct cy_memo *memo);

void cy_memo_keep_number(struct cy_memo *memo, struct cy_pin pin, uint32_t number);
// This ends the life of any bytes that were found before.
void cy_memo_keep_bytes(struct cy_memo *memo, struct cy_pin pin, const void *bytes, size_t size);

CY_INLINE struct cy_memo_line *cy_memo_line_of(const struct cy_memo *memo, uint32_t hash)
{
	return &memo->lines[hash >> (32 - CY_MEMO_LINE_BITS)];
}

// A leaf is also the first pin of its stack. The two lie in one line, and in different sets.
CY_INLINE struct cy_memo_entry *cy_memo_ways_of(const struct cy_memo *memo, struct cy_pin pin)
{
	size_t set = (pin.hash >> (31 - CY_MEMO_LINE_BITS) ^ pin.view) & 1;
	return cy_memo_line_of(memo, pin.hash)->ways[set];
}

// Choosing by arithmetic saves a branch that would go either way.
CY_INLINE const struct cy_memo_entry *cy_memo_likelier(const struct cy_memo_entry *ways,
						       uint64_t address)
{
	return &ways[ways[0].address != address];
}

CY_INLINE bool cy_memo_find(const struct cy_memo *memo, struct cy_pin pin, uint32_t *note)
{
	const struct cy_memo_entry *entry =
		cy_memo_likelier(cy_memo_ways_of(memo, pin), pin.address);
	*note = entry->note;
	return !((entry->address ^ pin.address) | (entry->view ^ pin.view));
}

// They are aligned for words of 32 bits, and padded for cy_out_padded_text().
CY_INLINE struct cy_text cy_memo_bytes(const struct cy_memo *memo, uint32_t note)
{
	const uint32_t *length = (const void *)(memo->pool + (note & ~CY_NOTE_BYTES));
	return (struct cy_text){ (const char *)(length + 1), *length };
}

// Starts to fetch a pin's bytes, if it has any.
CY_INLINE void cy_memo_expect_bytes(const struct cy_memo *memo, struct cy_pin pin)
{
	uint32_t note = cy_memo_likelier(cy_memo_ways_of(memo, pin), pin.address)->note;
	const char *bytes = memo->pool + (note & CY_NOTE_BYTES ? note - CY_NOTE_BYTES : 0);
	__builtin_prefetch(bytes);
	__builtin_prefetch(bytes + 64);
}
