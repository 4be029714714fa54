// DWARF expressions, as call frame information has them for PLTs, signal frames and realigned
// stacks. One may take 1,000 steps and hold 64 values, and can read nothing but its frame.
#pragma once

#include "symbols/cfi.h"

// The registers of one frame, and the copy of the stack that all frames share.
struct cy_cfi_frame {
	uint64_t pc;
	uint64_t registers[CY_CFI_REGISTERS];
	uint64_t known; // a bit for each register
	struct cy_cursor stack;
	uint64_t stack_address;
	bool read_past_stack; // sticks
};

static inline bool cy_cfi_register(const struct cy_cfi_frame *frame, uint64_t number, uint64_t *ret)
{
	if (number >= CY_CFI_REGISTERS || !(frame->known & CY_BIT(number)))
		return false;
	*ret = frame->registers[number];
	return true;
}

CY_INLINE bool cy_cfi_read(struct cy_cfi_frame *frame, uint64_t address, uint64_t *ret)
{
	struct cy_cursor word = frame->stack;
	cy_cursor_bytes(&word, address - frame->stack_address);
	uint64_t value = cy_cursor_u64(&word);
	if (CY_UNLIKELY(word.failed)) {
		frame->read_past_stack |= address >= frame->stack_address;
		return false;
	}
	*ret = value;
	return true;
}

// `first`, if not null, is pushed before the start.
bool cy_cfi_evaluate(struct cy_cursor code, struct cy_cfi_frame *frame, const uint64_t *first,
		     uint64_t *ret);
