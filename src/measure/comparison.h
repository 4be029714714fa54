// The counts of two commands, A and B, that were run in rounds of one run each. B is set against A
// within each round, so that whatever slowly changes the machine cancels out of the difference.
// Nothing here touches the machine.
#pragma once

#include "measure/rows.h"

#define CY_CONFIDENCE 0.95
#define CY_LEAST_RUNS_FOR_OUTLIERS 5

enum cy_rival {
	CY_RIVAL_A,
	CY_RIVAL_B,
	CY_RIVALS
};

enum cy_quantity_kind {
	CY_QUANTITY_TIME,
	CY_QUANTITY_EVENT,
	CY_QUANTITY_METRIC,
};

enum cy_finding {
	CY_FINDING_UNSUPPORTED,
	CY_FINDING_UNCOUNTED, // no round has it for both commands
	CY_FINDING_ONE_ROUND,
	CY_FINDING_NOISE,
	CY_FINDING_LOWER, // for B
	CY_FINDING_HIGHER,
};

// What is not known is NAN.
struct cy_side_summary {
	double mean, deviation, median;
	size_t outliers;
	double farthest; // of the outliers
};

struct cy_quantity {
	enum cy_quantity_kind kind;
	const char *name, *unit;
	bool unsupported;
	bool optional;	 // nobody asked for it, so it is dropped if it never has a value
	double coverage; // the least share of a run for which it was really counted
	struct cy_double_vec values[CY_RIVALS]; // for each round; NAN where it was not counted

	// After cy_comparison_conclude():
	struct cy_side_summary sides[CY_RIVALS];
	size_t pairs;		   // rounds in which both have a value
	double difference, margin; // B - A, and how far its interval reaches to each side
	enum cy_finding verdict;
};

CY_DEFINE_VEC(cy_quantity_vec, struct cy_quantity);

// Zeroed, it is empty.
struct cy_comparison {
	struct cy_quantity_vec quantities; // the elapsed time is the first
	size_t rounds;			   // that are complete; the caller counts them
	struct cy_arena arena;
};

// The side that runs first or second in a round. The order is AB BA AB BA, so that neither command
// is always the later one.
static inline enum cy_rival cy_rival_in_turn(uint64_t round, unsigned turn)
{
	return (round + turn) % 2 ? CY_RIVAL_B : CY_RIVAL_A;
}

// Takes a run into the round after the complete ones.
struct cy_error *cy_comparison_add(struct cy_comparison *comparison, enum cy_rival side,
				   const struct cy_row_vec *rows, double seconds);
// Forgets an unfinished round, and works out the results.
struct cy_error *cy_comparison_conclude(struct cy_comparison *comparison);
void cy_comparison_deinit(struct cy_comparison *comparison);
