#include "base/statistics.h"

#include <float.h>
#include <math.h>

enum {
	MOST_TERMS = 10000,
	HALVINGS = 64,
};

// Of a normal distribution, half lies within this many standard deviations of the middle.
#define NORMAL_QUARTILE 0.6744897501960817
// From here on Student's distribution is nearer to the normal one than rounding lets us get to it.
#define NORMAL_FREEDOM 1e8

void cy_spread_add(struct cy_spread *spread, double value)
{
	double distance = value - spread->mean;
	spread->count++;
	spread->mean += distance / spread->count;
	spread->squares += distance * (value - spread->mean);
}

double cy_spread_deviation(const struct cy_spread *spread)
{
	return spread->count > 1 ? sqrt(spread->squares / (spread->count - 1)) : 0;
}

double cy_spread_error(const struct cy_spread *spread)
{
	return spread->count > 1 ? cy_spread_deviation(spread) / sqrt(spread->count) : 0;
}

double cy_spread_margin(const struct cy_spread *spread, double confidence)
{
	if (spread->count < 2)
		return INFINITY;
	return cy_student_quantile((1 + confidence) / 2, spread->count - 1) *
	       cy_spread_error(spread);
}

// 1 + d1 / (1 + d2 / (1 + ...)) with the terms of DLMF 8.17.23, by Lentz's method.
static double beta_fraction(double x, double a, double b)
{
	double value = 1, upper = 1, lower = 0;
	for (int n = 1; n < MOST_TERMS; n++) {
		double m = floor(n / 2.0);
		double term = x * (n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) /
			      ((a + n - 1) * (a + n));
		lower = 1 / (1 + term * lower ?: DBL_MIN);
		upper = 1 + term / upper ?: DBL_MIN;
		value *= upper * lower;
		if (fabs(upper * lower - 1) <= DBL_EPSILON)
			break;
	}
	return value;
}

// The regularised incomplete beta function. `rest` is 1 - x, which the caller knows more exactly.
static double incomplete_beta(double x, double rest, double a, double b)
{
	int sign;
	double front = exp(a * log(x) + b * log(rest) + lgamma_r(a + b, &sign) -
			   lgamma_r(a, &sign) - lgamma_r(b, &sign));
	// The fraction converges quickly only on one side of the mean.
	if (x < (a + 1) / (a + b + 2))
		return front / (a * beta_fraction(x, a, b));
	return 1 - front / (b * beta_fraction(rest, b, a));
}

double cy_normal_tail(double x)
{
	return erfc(x / M_SQRT2) / 2;
}

double cy_student_tail(double x, double freedom)
{
	double square = x * x, sum = freedom + square;
	if (freedom >= NORMAL_FREEDOM || isinf(square))
		return cy_normal_tail(x);
	double beyond = incomplete_beta(freedom / sum, square / sum, freedom / 2, 0.5) / 2;
	return x > 0 ? beyond : 1 - beyond;
}

double cy_student_quantile(double probability, double freedom)
{
	double tail = fmin(probability, 1 - probability), low = 0, high = 1;
	if (tail <= 0)
		return copysign(INFINITY, probability - 0.5);
	while (cy_student_tail(high, freedom) > tail) {
		low = high;
		high *= 2;
	}
	for (int i = 0; i < HALVINGS; i++) {
		double middle = (low + high) / 2;
		*(cy_student_tail(middle, freedom) > tail ? &low : &high) = middle;
	}
	return copysign(low, probability - 0.5);
}

static int compare_doubles(const void *left, const void *right)
{
	return CY_COMPARE(*(const double *)left, *(const double *)right);
}

static double sort_for_median(struct cy_double_vec *values)
{
	cy_double_vec_sort(values, compare_doubles);
	size_t count = values->count;
	return count ? (values->items[(count - 1) / 2] + values->items[count / 2]) / 2 : NAN;
}

struct cy_bulk cy_bulk_of(struct cy_double_vec *scratch)
{
	double median = sort_for_median(scratch);
	CY_FOR_EACH(value, scratch)
		*value = fabs(*value - median);
	return (struct cy_bulk){ median, sort_for_median(scratch) / NORMAL_QUARTILE };
}
