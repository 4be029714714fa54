// Tells change from noise. docs/diff.md gives the method and its reasons.
#pragma once

#include "profile/difference.h"

enum {
	CY_SLICES = 64
};

// How a row's weight, or all rows', lies over the time of each recording.
struct cy_course {
	float weights[CY_SIDES][CY_SLICES];
	double squares[CY_SIDES]; // the sum of the squares of its samples' weights
};

// Fills in the shares and verdicts of changes that have their samples and weights. There is a
// course for each, and `whole` is their sum.
struct cy_error *cy_judge_changes(struct cy_change_table *comparison,
				  const struct cy_course *courses, const struct cy_course *whole);
