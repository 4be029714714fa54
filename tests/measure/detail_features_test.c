#include "measure/detail_features.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool is_marked_as_branches(uint64_t branch_sample_type)
{
	CY_SCOPED(cy_header) header = { 0 };
	struct cy_attr attr = { .branch_sample_type = branch_sample_type };
	struct cy_event *event;
	assert_null(cy_header_add_event(&header, &attr, &event));
	assert_null(cy_add_detail_features(&header));
	return cy_header_has(&header, CY_FEATURE_BRANCH_STACK);
}

static void only_a_history_of_branches_marks_the_recording(void **state)
{
	assert_true(is_marked_as_branches(PERF_SAMPLE_BRANCH_ANY));
	assert_false(
		is_marked_as_branches(PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK));
	assert_false(is_marked_as_branches(0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_history_of_branches_marks_the_recording),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
