// A course is how weight lies over the slices of time of two recordings. Slices hold equal numbers
// of samples, so that a pause takes up none.
#pragma once

#include "profile/difference.h"

enum {
	CY_SLICES = 64
};

struct cy_course {
	float weights[CY_SIDES][CY_SLICES];
	double squares[CY_SIDES]; // the sum of the squares of its samples' weights
};

CY_DEFINE_VEC(cy_course_vec, struct cy_course);

void cy_course_add(struct cy_course *course, enum cy_side side, size_t slice,
		   const struct cy_tally *cell);
void cy_course_merge(struct cy_course *sum, const struct cy_course *part);

// Those of one event of a profile.
struct cy_slices {
	const struct cy_profile *profile;
	int key; // of times; -1 if there are none
	struct cy_u64_map of_time;
};

struct cy_error *cy_slices_init(struct cy_slices *slices, const struct cy_profile *profile,
				size_t event);
void cy_slices_deinit(struct cy_slices *slices);
// The cell is one of that event's.
size_t cy_slice_of(const struct cy_slices *slices, const struct cy_tally *cell);
