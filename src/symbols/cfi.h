// Call frame information, the contents of .eh_frame and .debug_frame: for each address of a
// program, a rule that gives the caller's registers from the callee's. It speaks of the CFA, which
// is the stack pointer as it was before the call. Registers have DWARF's numbers.
//
// The bytes are untrusted, and must outlive what is made of them. What cannot be read has no rule.
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

enum {
	CY_CFI_REGISTERS = 32, // rules for higher ones, the vector registers, are dropped
};

enum cy_cfi_kind {
	CY_CFI_SAME,
	CY_CFI_UNDEFINED,
	CY_CFI_AT_OFFSET, // from the CFA
	CY_CFI_IS_OFFSET,
	CY_CFI_IS_REGISTER, // `source` plus the offset
	CY_CFI_AT_EXPRESSION,
	CY_CFI_IS_EXPRESSION,
};

// Where one value is. For an expression, `offset` is that of its block in the section.
struct cy_cfi_location {
	uint8_t kind; // enum cy_cfi_kind
	uint8_t target, source;
	int32_t offset;
};

struct cy_cfi_row {
	struct cy_cfi_location cfa, registers[CY_CFI_REGISTERS];
	uint8_t return_register;
	bool is_signal_frame; // the "caller" was interrupted, and made no call
};

struct cy_cfi_range {
	uint64_t start;
	uint32_t size;
	uint32_t entry; // the offset in the section
};

CY_DEFINE_VEC(cy_cfi_range_vec, struct cy_cfi_range);

// One section of a 64-bit file. The owner sets the first three members and zeroes the rest.
struct cy_cfi {
	struct cy_cursor bytes;
	uint64_t address;
	bool is_debug_frame;
	struct cy_cfi_range_vec ranges;
};

// False if memory runs out. A section of 2 GiB or more stays empty.
CY_MUST_USE bool cy_cfi_index(struct cy_cfi *cfi);
bool cy_cfi_find(const struct cy_cfi *cfi, uint64_t address, struct cy_cfi_row *ret);
void cy_cfi_deinit(struct cy_cfi *cfi);

// The address of .eh_frame that an .eh_frame_hdr gives, or 0.
uint64_t cy_cfi_address_in_header(struct cy_cursor header, uint64_t address);

// LEB128 numbers. Bits beyond 64 are dropped.
static inline uint64_t cy_cfi_leb(struct cy_cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	for (unsigned int shift = 7; shift <= 70; shift += 7) {
		uint64_t byte = cy_cursor_u8(cursor);
		value |= (byte & 0x7f) << (shift - 7);
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift
								      : value;
	}
	cy_cursor_fail(cursor);
	return 0;
}

static inline uint64_t cy_cfi_uleb(struct cy_cursor *cursor)
{
	return cy_cfi_leb(cursor, false);
}

// In two's complement, so that arithmetic on it may wrap.
static inline uint64_t cy_cfi_sleb(struct cy_cursor *cursor)
{
	return cy_cfi_leb(cursor, true);
}
