#include "support/unit.h"

#include "perfdata/order.h"

enum {
	RECORDS = 5000
};

// The records are the times themselves, so their addresses tell the order of arrival.
static size_t take_up_to(struct cy_order *order, uint64_t limit, const void **taken, uint64_t *seed)
{
	size_t count = 0;
	for (cy_order_release(order, limit); order->merging;)
		count += cy_order_take(order, taken + count, 1 + random_below(seed, 40));
	return count;
}

static void records_come_out_by_time_and_then_by_arrival(void **state)
{
	static uint64_t times[RECORDS];
	static const void *taken[RECORDS];
	uint64_t seed = 1, earliest = 1;
	size_t count = 0;
	CY_SCOPED(cy_order) order = { 0 };
	for (size_t i = 0; i < RECORDS; i++) {
		times[i] = earliest + random_below(&seed, 30);
		assert_true(cy_order_add(&order, times[i], &times[i]));
		if (random_below(&seed, 50) == 0) {
			earliest += random_below(&seed, 20);
			count += take_up_to(&order, earliest - 1, taken + count, &seed);
		}
	}
	count += take_up_to(&order, UINT64_MAX, taken + count, &seed);
	assert_int_equal(count, RECORDS);
	for (size_t i = 1; i < count; i++) {
		const uint64_t *before = taken[i - 1], *after = taken[i];
		assert_true(*before < *after || (*before == *after && before < after));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_out_by_time_and_then_by_arrival),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
