// Why a call stack goes no further. A sample whose dump was replaced by a chain keeps this in bits
// of its header's `misc` that the kernel leaves clear and perf ignores, so the numbers are part of
// the file format.
#pragma once

#include <stdint.h>

enum cy_stack_end {
	CY_STACK_END_UNKNOWN = 0, // the kernel or the processor made the chain, and does not say
	CY_STACK_END_ROOT = 1,
	CY_STACK_END_SHORT_DUMP = 2,
	CY_STACK_END_NO_RULES = 3,  // and no frame pointer leads on
	CY_STACK_END_NO_BINARY = 4, // missing or another build, and no frame pointer leads on
	CY_STACK_END_DEPTH_LIMIT = 5,
	CY_STACK_END_BAD_FRAME = 6, // the rules led to where there is no code or no stack
	CY_STACK_END_NO_DUMP = 7,   // the kernel could not copy the stack, or the rest of it
	CY_STACK_END_KERNEL_ONLY =
		8, // a kernel thread, which has no user stack: nothing is missing
	CY_STACK_END_LARGEST_DUMP = 9, // short, though the kernel allows none larger
	CY_STACK_END_COUNT,
};

enum {
	CY_MISC_STACK_END_SHIFT = 4,
	CY_MISC_STACK_END_MASK = 0xf << CY_MISC_STACK_END_SHIFT,
};

static inline uint16_t cy_misc_with_stack_end(uint16_t misc, enum cy_stack_end end)
{
	return (uint16_t)((misc & ~CY_MISC_STACK_END_MASK) | (int)end << CY_MISC_STACK_END_SHIFT);
}

static inline enum cy_stack_end cy_stack_end_in_misc(uint16_t misc)
{
	unsigned int end = (misc & CY_MISC_STACK_END_MASK) >> CY_MISC_STACK_END_SHIFT;
	return end < CY_STACK_END_COUNT ? (enum cy_stack_end)end : CY_STACK_END_UNKNOWN;
}
