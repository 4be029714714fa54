#include "machine/access.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void each_refusal_gets_its_own_cause(void **state)
{
	static const struct {
		struct cy_access access;
		bool exclude_kernel;
		int tid, errnum;
		const char *cause;
	} cases[] = {
		{ { .paranoid = 1 }, true, -1, EACCES, "whole CPUs" },
		{ { .paranoid = 2 }, false, 9, EACCES, "measuring the kernel" },
		{ { .paranoid = 4 }, true, 9, EACCES, "measuring anything" },
		{ { .paranoid = 2 }, true, 9, EACCES, "thread 9 is another user's" },
		{ { .paranoid = 2 }, true, 9, EPERM, "security policy" },
		{ { .paranoid = 2, .privileged = true }, false, -1, EACCES, "security policy" },
		{ { .has_perf_events = true }, true, 9, ENOSYS, "security policy" },
		{ { 0 }, true, 9, ENOSYS, "CONFIG_PERF_EVENTS" },
		{ { 0 }, true, 9, ENOENT, "no hardware counters" },
		{ { .has_hardware_counters = true }, true, 9, ENOENT, "does not have the event" },
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		struct cy_attr attr = { .exclude_kernel = cases[i].exclude_kernel };
		CY_AUTO(cy_error) *err =
			cy_access_explain(&cases[i].access, &attr, cases[i].tid, cases[i].errnum);
		if (!strstr(err->message, cases[i].cause))
			fail_msg("'%s' does not say '%s'", err->message, cases[i].cause);
	}
}

static void a_refused_breakpoint_is_told_the_rules(void **state)
{
	CY_AUTO(cy_error) *err =
		cy_access_explain(&(struct cy_access){ 0 },
				  &(struct cy_attr){ .type = PERF_TYPE_BREAKPOINT }, 9, EINVAL);
	assert_non_null(strstr(err->advice, "divides the address"));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_refusal_gets_its_own_cause),
					    cmocka_unit_test(
						    a_refused_breakpoint_is_told_the_rules) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
