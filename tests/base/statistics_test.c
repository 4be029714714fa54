#include "base/statistics.h"

#include <math.h>

#include "support/unit.h"

#define assert_near(value, expected, within) assert_true(fabs((value) - (expected)) <= (within))

static void quantiles_are_those_of_the_tables(void **state)
{
	static const struct {
		double probability, freedom, value;
	} table[] = {
		{ 0.975, 1, 12.7062 }, { 0.975, 2, 4.3027 },	{ 0.975, 9, 2.2622 },
		{ 0.975, 30, 2.0423 }, { 0.975, 1000, 1.9623 }, { 0.975, 1e7, 1.9600 },
		{ 0.995, 5, 4.0321 },  { 0.95, 10, 1.8125 },	{ 0.9995, 20, 3.8495 },
		{ 0.025, 4, -2.7764 }, { 0.5, 7, 0 },
	};
	for (size_t i = 0; i < CY_COUNT(table); i++)
		assert_near(cy_student_quantile(table[i].probability, table[i].freedom),
			    table[i].value, 1e-4);
	assert_near(cy_student_quantile(0.975, INFINITY), 1.959963985, 1e-9);
	assert_near(cy_student_quantile(1e-9, INFINITY), -5.997807015, 1e-8);
	assert_true(cy_student_quantile(1, INFINITY) == INFINITY);
}

static void tails_match_the_closed_forms(void **state)
{
	for (int step = -200; step <= 200; step++) {
		double x = step / 8.0;
		assert_near(cy_student_tail(x, 1), 0.5 - atan(x) / M_PI, 1e-12);
		assert_near(cy_student_tail(x, 2), 0.5 - x / (2 * sqrt(2 + x * x)), 1e-12);
	}
	assert_near(cy_normal_tail(1), 0.158655254, 1e-9);
}

static void a_spread_keeps_small_differences_of_large_values(void **state)
{
	static const double values[] = { 4, 7, 13, 16 };
	struct cy_spread spread = { 0 };
	for (size_t i = 0; i < CY_COUNT(values); i++) {
		assert_int_equal(isfinite(cy_spread_margin(&spread, 0.95)), i >= 2);
		cy_spread_add(&spread, 1e12 + values[i]);
	}
	assert_near(spread.mean, 1e12 + 10, 1e-3);
	assert_near(cy_spread_deviation(&spread), sqrt(30), 1e-3);
	assert_near(cy_spread_margin(&spread, 0.95), 3.1824 * sqrt(30) / 2, 1e-3);
}

static void the_bulk_ignores_a_stray_value(void **state)
{
	double values[] = { 4, 1000, 1, 2, 6, 3 };
	struct cy_bulk bulk = cy_bulk_of(&(struct cy_double_vec){ values, CY_COUNT(values) });
	assert_near(bulk.median, 3.5, 0);
	assert_near(bulk.deviation, 2 * 1.4826, 1e-4);
	assert_true(isnan(cy_bulk_of(&(struct cy_double_vec){ 0 }).median));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantiles_are_those_of_the_tables),
		cmocka_unit_test(tails_match_the_closed_forms),
		cmocka_unit_test(a_spread_keeps_small_differences_of_large_values),
		cmocka_unit_test(the_bulk_ignores_a_stray_value),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
