// A pin is an address with all that decides what lies there. Making one looks nothing up, and equal
// pins have equal places, so whatever was worked out for one holds for the next (replay/memo.h).
#pragma once

#include "abi/record.h"
#include "abi/stack_end.h"

enum cy_pin_role {
	CY_PIN_ALONE = 0,     // of no stack
	CY_PIN_IN_OBJECT = 2, // the same, but an offset in an object, in whichever process
	CY_PIN_WITHIN = 1,    // of a stack: where a frame was interrupted, or within its call
	CY_PIN_RETURN = 3,    // of a stack: where a call returns to
};

struct cy_pin {
	uint64_t address;
	uint32_t view; // the generation of its address space, its mode and its role; never 0
	uint32_t hash;
};

// A call stack, from the leaf outwards.
struct cy_pins {
	const struct cy_pin *items;
	size_t count;
	enum cy_stack_end end;
};

// It has 26 bits of the generation: a note is long forgotten before they come round.
CY_INLINE uint32_t cy_pin_view(uint32_t generation, enum cy_mode mode, enum cy_pin_role role)
{
	return generation << 6 | 1 << 5 | mode << 2 | role;
}

CY_INLINE enum cy_mode cy_pin_mode(struct cy_pin pin)
{
	return pin.view >> 2 & 7;
}

CY_INLINE enum cy_pin_role cy_pin_role(struct cy_pin pin)
{
	return pin.view & 3;
}

// It takes only what a record says, so that a table's entry can be fetched before the record is
// decoded. Use the upper bits. The kernel's addresses are the same in every process.
CY_INLINE uint32_t cy_pin_hash(int32_t pid, uint64_t address)
{
	uint64_t owner = (int64_t)address < 0 ? 0 : (uint64_t)pid << 40;
	return (uint32_t)((address + owner) * 0x9e3779b97f4a7c15 >> 32);
}
