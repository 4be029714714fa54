// Hardware counters, and sets of them. A counter is a number that says its kind: general counters
// come first, then fixed ones, then the top-down fractions that are read through fixed counter 3.
#pragma once

#include "base/out.h"

typedef uint64_t cy_counters; // bit N stands for counter N

enum {
	CY_NO_COUNTER = -1,
	CY_FIRST_FIXED = 32,
	CY_FIRST_METRIC = 48,
	CY_MAX_COUNTERS = 64,
};

#define CY_GENERAL_RANGE(first, last) (CY_BIT((last) + 1) - CY_BIT(first))
#define CY_GENERAL(n) CY_BIT(n)
#define CY_FIXED(n) CY_BIT(CY_FIRST_FIXED + (n))
#define CY_METRIC(n) CY_BIT(CY_FIRST_METRIC + (n))
#define CY_ALL_GENERAL (CY_FIXED(0) - 1)
#define CY_ALL_FIXED (CY_METRIC(0) - CY_FIXED(0))

static inline unsigned cy_counters_count(cy_counters set)
{
	return (unsigned)__builtin_popcountll(set);
}

// The set must not be empty.
static inline int cy_counters_first(cy_counters set)
{
	return __builtin_ctzll(set);
}

struct cy_counter_name {
	char text[12]; // "gp0", "fixed1", "metric2"
};

struct cy_counter_name cy_counter_name(int counter);

// In short: "gp0-3", "gp0, gp2, gp4", "gp0-7, fixed1".
void cy_counters_write(struct cy_out *out, cy_counters set);
// The same for the numbers, below 32, of one kind of counter.
void cy_counters_write_runs(struct cy_out *out, uint64_t numbers, const char *prefix);
