#include "measure/comparison.h"

#include <math.h>

#include "support/unit.h"

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 1e-3)

// Each run has one event, which is missed where its value is NAN.
static void add_run(struct cy_comparison *comparison, enum cy_rival side, double value)
{
	struct cy_row row = { .name = "event", .unit = "", .count.value = value };
	row.count.state = isnan(value) ? CY_COUNT_MISSED : CY_COUNT_TAKEN;
	assert_null(cy_comparison_add(comparison, side, &(struct cy_row_vec){ &row, 1 }, 1));
}

static const struct cy_quantity *compare(struct cy_comparison *comparison, const double *a,
					 const double *b, size_t rounds)
{
	for (size_t round = 0; round < rounds; round++, comparison->rounds++) {
		add_run(comparison, CY_RIVAL_A, a[round]);
		add_run(comparison, CY_RIVAL_B, b[round]);
	}
	add_run(comparison, CY_RIVAL_A, 1e9); // of a round that is never finished
	assert_null(cy_comparison_conclude(comparison));
	assert_int_equal(comparison->quantities.count, 2);
	return &comparison->quantities.items[1];
}

// The data of Student's paper of 1908, whose interval is 0.700 to 2.460.
static void the_interval_is_that_of_the_paired_test(void **state)
{
	static const double a[] = { 0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2 };
	static const double b[] = { 1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4 };
	CY_SCOPED(cy_comparison) comparison = { 0 };
	const struct cy_quantity *event = compare(&comparison, a, b, CY_COUNT(a));
	assert_near(event->difference - event->margin, 0.700);
	assert_near(event->difference + event->margin, 2.460);
	assert_int_equal(event->verdict, CY_FINDING_HIGHER);
}

static void a_missed_count_costs_its_round_and_an_outlier_is_found(void **state)
{
	static const double a[] = { 100, 101, NAN, 99, 100, 300, 100 };
	static const double b[] = { 101, 100, 102, 100, 99, 100, 100 };
	CY_SCOPED(cy_comparison) comparison = { 0 };
	const struct cy_quantity *event = compare(&comparison, a, b, CY_COUNT(a));
	assert_int_equal(event->pairs, 6);
	assert_near(event->sides[CY_RIVAL_B].mean, 100);
	assert_int_equal(event->sides[CY_RIVAL_A].outliers, 1);
	assert_near(event->sides[CY_RIVAL_A].farthest, 300);
	assert_int_equal(event->sides[CY_RIVAL_B].outliers, 0);
	assert_int_equal(event->verdict, CY_FINDING_NOISE);
}

static int false_alarms(int trials, double drift)
{
	uint64_t seed = 1;
	int alarms = 0;
	while (trials--) {
		double values[CY_RIVALS][10];
		for (unsigned run = 0; run < 20; run++)
			values[cy_rival_in_turn(run / 2, run % 2)][run / 2] =
				drift * run + (double)random_below(&seed, 1000);
		CY_SCOPED(cy_comparison) comparison = { 0 };
		alarms +=
			compare(&comparison, values[0], values[1], 10)->verdict != CY_FINDING_NOISE;
	}
	return alarms;
}

static void noise_and_drift_are_seldom_called_change(void **state)
{
	assert_in_range(false_alarms(1000, 0), 30, 75);
	assert_in_range(false_alarms(1000, 500), 0, 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_interval_is_that_of_the_paired_test),
		cmocka_unit_test(a_missed_count_costs_its_round_and_an_outlier_is_found),
		cmocka_unit_test(noise_and_drift_are_seldom_called_change),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
