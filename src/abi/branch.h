// The flags of one entry in a branch stack, and their names.
#pragma once

#include "base/out.h"

#define CY_BRANCH_MISPREDICTED CY_BIT(0)
#define CY_BRANCH_PREDICTED CY_BIT(1)
#define CY_BRANCH_IN_TRANSACTION CY_BIT(2)
#define CY_BRANCH_ABORT CY_BIT(3)
#define CY_BRANCH_CYCLES (UINT64_C(0xffff) << 4)
// No kernel header has this one: decoders of Arm SPE set it.
#define CY_BRANCH_NOT_TAKEN CY_BIT(33)

enum {
	CY_BRANCH_FIRST_RESERVED_BIT = 34
};

// Cycles since the branch before; 0 is unknown.
static inline unsigned cy_branch_cycles(uint64_t flags)
{
	return (unsigned)cy_bits(flags, 4, 16);
}

static inline bool cy_branch_has_prediction(uint64_t flags)
{
	return flags & (CY_BRANCH_PREDICTED | CY_BRANCH_MISPREDICTED);
}

// An entry that claims both counts as predicted, in every view.
static inline bool cy_branch_is_mispredicted(uint64_t flags)
{
	return (flags & (CY_BRANCH_PREDICTED | CY_BRANCH_MISPREDICTED)) == CY_BRANCH_MISPREDICTED;
}

static inline bool cy_branch_has_type(uint64_t flags)
{
	return cy_bits(flags, 20, 4);
}

// 0 is unknown.
static inline unsigned cy_branch_speculation(uint64_t flags)
{
	return (unsigned)cy_bits(flags, 24, 2);
}

// P or M, then N if the branch was not taken; "-" if none of the three is known.
void cy_branch_write_prediction(struct cy_out *out, uint64_t flags);
// Nothing if the type is not known. Some types are each architecture's own, so this takes the
// recording's, as `uname -m` spells it.
void cy_branch_write_type(struct cy_out *out, uint64_t flags, struct cy_text architecture);
void cy_branch_write_speculation(struct cy_out *out, uint64_t flags);
