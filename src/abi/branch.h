// The flags of one entry in a branch stack, and their names.
#pragma once

#include "base/out.h"

#define CY_BRANCH_MISPREDICTED CY_BIT(0)
#define CY_BRANCH_PREDICTED CY_BIT(1)
#define CY_BRANCH_IN_TRANSACTION CY_BIT(2)
#define CY_BRANCH_ABORT CY_BIT(3)
// No kernel header has this one: decoders of Arm SPE set it.
#define CY_BRANCH_NOT_TAKEN CY_BIT(33)

// Cycles since the branch before; 0 is unknown.
static inline unsigned cy_branch_cycles(uint64_t flags)
{
	return (unsigned)cy_bits(flags, 4, 16);
}
