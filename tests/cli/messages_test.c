#include "cli/messages.h"

#include "support/unit.h"

static void the_last_warning_says_that_it_is_the_last(void **state)
{
	CY_SCOPED(cy_strings) said = { 0 };
	assert_string_equal(cy_first_mention(&said, "a", 2, "enough"), "a");
	assert_null(cy_first_mention(&said, "a", 2, "enough"));
	assert_string_equal(cy_first_mention(&said, "b", 2, "enough"), "b");
	assert_null(cy_first_mention(&said, "b", 2, "enough"));
	assert_string_equal(cy_first_mention(&said, "c", 2, "enough"), "enough");
	assert_null(cy_first_mention(&said, "d", 2, "enough"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_warning_says_that_it_is_the_last),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
