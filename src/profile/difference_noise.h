// Tells change from noise. docs/diff.md gives the method and its reasons.
#pragma once

#include "profile/difference_course.h"

// Fills in the shares and verdicts of changes that have their samples and weights. There is a
// course for each, and `whole` is their sum.
struct cy_error *cy_judge_changes(struct cy_change_table *comparison,
				  const struct cy_course *courses, const struct cy_course *whole);
// The same, once the table is judged, for other sets of its events' samples, which may overlap,
// such as the frames of a flame graph. The first holds all the samples.
void cy_judge_parts(const struct cy_change_table *comparison, struct cy_change_vec *parts,
		    const struct cy_course *courses);
