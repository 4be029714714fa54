// What it takes to tell a change from noise: running means, the normal and Student's t
// distributions, confidence intervals, and outliers.
#pragma once

#include "base/vec.h"

CY_DEFINE_VEC(cy_double_vec, double);

// A running mean and variance, by Welford's method. Zeroed, it has seen nothing.
struct cy_spread {
	double count, mean, squares;
};

void cy_spread_add(struct cy_spread *spread, double value);
// The sample's standard deviation, and the standard error of its mean. Both are 0 for one value.
double cy_spread_deviation(const struct cy_spread *spread);
double cy_spread_error(const struct cy_spread *spread);
// How far the confidence interval of the mean reaches to each side, at a level such as 0.95. It is
// infinite for fewer than two values.
double cy_spread_margin(const struct cy_spread *spread, double confidence);

// The probability of a value above x. Degrees of freedom are positive, and need not be whole.
double cy_normal_tail(double x);
double cy_student_tail(double x, double freedom);
// The value that is not exceeded with a probability between 0 and 1: 1.96 for 0.975. This searches
// for it, so call it outside loops.
double cy_student_quantile(double probability, double freedom);

// A centre and a width that stray values do not move.
struct cy_bulk {
	double median;
	double deviation; // from the median absolute deviation, scaled to match a standard one
};

// Overwrites the values. Both members are NAN if there are none.
struct cy_bulk cy_bulk_of(struct cy_double_vec *scratch);
