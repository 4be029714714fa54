#include <inttypes.h>
#include <stdio.h>

#include "base/digits.h"
#include "support/unit.h"

static void assert_as_printf(uint64_t value, unsigned width)
{
	char ours[CY_DIGITS_ROOM], expected[CY_DIGITS_ROOM];
	snprintf(expected, sizeof(expected), "%*" PRIu64, (int)width, value);
	*cy_put_decimal(ours, value, width, ' ') = '\0';
	assert_string_equal(ours, expected);
	snprintf(expected, sizeof(expected), "%0*" PRIu64, (int)width, value);
	*cy_put_decimal(ours, value, width, '0') = '\0';
	assert_string_equal(ours, expected);
	snprintf(expected, sizeof(expected), "%*" PRIx64, (int)width, value);
	*cy_put_hex(ours, value, width, ' ') = '\0';
	assert_string_equal(ours, expected);
}

static void agree_with_printf_where_the_length_changes(void **state)
{
	for (unsigned width = 0; width <= 32; width++) {
		assert_as_printf(UINT64_MAX, width);
		for (uint64_t below = 0; below < 2; below++) {
			for (unsigned bit = 0; bit < 64; bit++)
				assert_as_printf(CY_BIT(bit) - below, width);
			for (uint64_t power = 1, n = 0; n < 20; power *= 10, n++)
				assert_as_printf(power - below, width);
		}
	}
}

static void agree_with_printf_anywhere(void **state)
{
	uint64_t seed = 1;
	for (unsigned i = 0; i < 50000; i++)
		assert_as_printf(random_magnitude(&seed), i % 33);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agree_with_printf_where_the_length_changes),
		cmocka_unit_test(agree_with_printf_anywhere),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
