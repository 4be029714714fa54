#include "measure/counts.h"

#include <math.h>

#include "support/unit.h"

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static struct cy_count sum_of(const struct cy_reading *readings, size_t count, bool scale)
{
	struct cy_count sum = { 0 };
	for (size_t i = 0; i < count; i++)
		cy_count_add_reading(&sum, readings[i], scale);
	cy_count_extrapolate(&sum);
	return sum;
}

static void each_reading_is_scaled_by_its_own_times(void **state)
{
	const struct cy_reading readings[] = { { 100, 1000, 250 }, { 10, 1000, 1000 } };
	struct cy_count sum = sum_of(readings, 2, true);
	assert_near(sum.value, 410);
	assert_near(cy_count_coverage(&sum), 0.625);
	assert_int_equal(sum.counters, 2);
	assert_near(sum_of(readings, 2, false).value, 110);
}

static void counters_that_ran_stand_in_for_one_that_never_did(void **state)
{
	const struct cy_reading readings[] = { { 0, 500, 0 }, { 100, 1000, 500 }, { 0, 0, 0 } };
	assert_near(sum_of(readings, 3, true).value, 300);
	assert_near(sum_of(readings, 3, false).value, 100);
	assert_int_equal(sum_of(readings, 3, true).state, CY_COUNT_TAKEN);
	assert_int_equal(sum_of(readings, 1, true).state, CY_COUNT_MISSED);
}

static void time_on_the_other_kind_of_core_is_not_scaled_up(void **state)
{
	const struct cy_reading reading = { 700, 10000000, 2000000 };
	struct cy_reading alone = cy_reading_while_present(reading, 2000040);
	assert_near(sum_of(&alone, 1, true).value, 700);
	struct cy_reading multiplexed = cy_reading_while_present(reading, 4000000);
	assert_near(sum_of(&multiplexed, 1, true).value, 1400);
	assert_int_equal(cy_reading_while_present((struct cy_reading){ 0, 900, 0 }, 0).enabled, 0);
	assert_int_equal(cy_reading_while_present((struct cy_reading){ 0, 900, 0 }, 50).enabled,
			 50);
}

static void only_impossible_times_of_a_cgroup_are_replaced(void **state)
{
	assert_int_equal(cy_reading_in_cgroup((struct cy_reading){ 5, 0, 0 }, 100, false).running,
			 100);
	assert_int_equal(cy_reading_in_cgroup((struct cy_reading){ 0, 0, 0 }, 100, true).running,
			 100);
	assert_int_equal(cy_reading_in_cgroup((struct cy_reading){ 0, 0, 0 }, 100, false).running,
			 0);
	assert_int_equal(
		cy_reading_in_cgroup((struct cy_reading){ 5, 999, 999 }, 100, false).running, 100);
	assert_int_equal(cy_reading_in_cgroup((struct cy_reading){ 5, 80, 40 }, 100, false).running,
			 40);
}

static void a_mean_leaves_out_runs_that_did_not_count_the_event(void **state)
{
	CY_SCOPED(cy_counts) mean = { 0 };
	CY_SCOPED(cy_counts) run = { 0 };
	assert_null(cy_counts_init(&mean, 1, 1));
	assert_null(cy_counts_init(&run, 1, 1));
	const struct cy_count runs[] = {
		{ CY_COUNT_MISSED, 1, 0, 10, 0 }, { CY_COUNT_TAKEN, 1, 2, 10, 10 },
		{ CY_COUNT_ELSEWHERE },		  { CY_COUNT_TAKEN, 1, 4, 20, 20 },
		{ CY_COUNT_TAKEN, 1, 9, 30, 30 },
	};
	for (size_t i = 0; i < CY_COUNT(runs); i++) {
		run.cells[0] = runs[i];
		cy_counts_average(&mean, &run);
	}
	assert_int_equal(mean.cells[0].state, CY_COUNT_TAKEN);
	assert_near(mean.cells[0].value, 5);
	assert_near(mean.cells[0].running, 20);
	assert_near(mean.cells[0].deviation, sqrt(13.0 / 3)); // the variance of 2, 4 and 9 is 13
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_reading_is_scaled_by_its_own_times),
		cmocka_unit_test(counters_that_ran_stand_in_for_one_that_never_did),
		cmocka_unit_test(time_on_the_other_kind_of_core_is_not_scaled_up),
		cmocka_unit_test(only_impossible_times_of_a_cgroup_are_replaced),
		cmocka_unit_test(a_mean_leaves_out_runs_that_did_not_count_the_event),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
