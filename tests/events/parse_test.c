// Event text to attrs, and attrs back to names.
#include <setjmp.h>
#include <stdarg.h>

#include "events/generic.h"
#include "events/name.h"
#include "events/parse.h"

#include <cmocka.h>

static struct cy_event_context context = { .cpu = "skylake" };

static struct cy_event_spec parse_one(const char *text)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	assert_null(cy_event_list_parse(&list, &context, text));
	assert_int_equal(list.specs.count, 1);
	return list.specs.items[0];
}

static void expect_code(const char *text, uint32_t type, uint64_t config)
{
	struct cy_attr attr = parse_one(text).attr;
	assert_int_equal(attr.type, type);
	assert_int_equal(attr.config, config);
}

static void expect_name(struct cy_attr attr, const char *name)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_event_write_name(&out, &attr);
	assert_string_equal(cy_out_contents(&out).start, name);
}

static void expect_error(const char *text, const char *advice)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_AUTO(cy_error) *err = cy_event_list_parse(&list, &context, text);
	assert_non_null(err);
	assert_int_equal(err->kind, CY_ERROR_USAGE);
	assert_non_null(strstr(err->advice, advice));
	assert_int_equal(list.specs.count, 0);
}

static void names_give_codes(void **state)
{
	expect_code("CPU-Cycles", PERF_TYPE_HARDWARE, 0);
	expect_code("branch-misses", PERF_TYPE_HARDWARE, 5);
	expect_code("ref-cycles", PERF_TYPE_HARDWARE, 9);
	expect_code("cs", PERF_TYPE_SOFTWARE, 3);
	expect_code("branch-load-misses", PERF_TYPE_HW_CACHE, 0x10005);
	expect_code("l1d", PERF_TYPE_HW_CACHE, 0);
	expect_code("llc-misses", PERF_TYPE_HW_CACHE, 0x10002);
	expect_code("dTLB-prefetches", PERF_TYPE_HW_CACHE, 0x203);
	expect_code("branches-load-misses", PERF_TYPE_HW_CACHE, 0x10005);
	expect_code("rffffffffffff01c2", PERF_TYPE_RAW, 0xffffffffffff01c2);
}

static void a_list_keeps_names_as_written(void **state)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	assert_null(cy_event_list_parse(&list, &context, "faults:u, cpu-clock"));
	assert_null(cy_event_list_parse(&list, &context, "cycles:PS"));
	assert_int_equal(list.specs.count, 3);
	const struct cy_event_spec *specs = list.specs.items;
	assert_string_equal(specs[0].name, "faults:u");
	assert_string_equal(specs[1].name, "cpu-clock");
	assert_true(specs[0].levels_chosen && !specs[1].levels_chosen);
	assert_true(specs[2].most_precise && specs[2].read_group);
	assert_int_equal(specs[2].attr.flags, 0);
}

static void modifiers_come_back_in_the_name(void **state)
{
	expect_name(parse_one("cycles:ppu").attr, "cycles:upp");
	expect_name(parse_one("faults:uk").attr, "page-faults:ku");
	expect_name(parse_one("cycles:H").attr, "cycles:H");
	expect_name(parse_one("cycles:GH").attr, "cycles");
	expect_name(parse_one("r1b7:kG").attr, "raw 0x1b7:kG");
}

static void check_round_trip(void *count, const char *name)
{
	struct cy_attr attr = parse_one(name).attr;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_event_write_name(&out, &attr);
	expect_code(cy_out_contents(&out).start, attr.type, attr.config);
	++*(int *)count;
}

static void every_known_name_survives_a_round_trip(void **state)
{
	int count = 0;
	cy_generic_events_visit(check_round_trip, &count);
	assert_int_equal(count, 22 + 7 + 32); // plain events, their aliases, cache events
}

static void unknown_codes_keep_their_numbers(void **state)
{
	expect_name((struct cy_attr){ PERF_TYPE_HARDWARE, .config = 10 }, "unknown-hardware-0xa");
	expect_name((struct cy_attr){ PERF_TYPE_HW_CACHE, .config = 0x104 }, "unknown-cache-0x104");
	expect_name((struct cy_attr){ 9, .config = 5 }, "unknown event PMU=9 config=0x5");
}

static void an_error_points_at_the_mistake(void **state)
{
	expect_error("cs,cylces", "cs,cylces\n   ^~~~~~\ndid you mean 'cycles'?");
	expect_error("LLC-lod-misses", "did you mean 'LLC-load-misses'?");
	expect_error("cs:uz", "cs:uz\n    ^\n");
	expect_error("cs:pppp", "cs:pppp\n      ^\n");
	expect_error("cs,", "cs,\n   ^\n");
	expect_error("{cs", "{cs\n   ^\n");
	expect_error("iTLB-stores", "\n^~~~~~~~~~~\n");
	expect_error("LLC-", "\n^~~~\n");
	expect_error("r10000000000000000", "\n^~");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_give_codes),
		cmocka_unit_test(a_list_keeps_names_as_written),
		cmocka_unit_test(modifiers_come_back_in_the_name),
		cmocka_unit_test(every_known_name_survives_a_round_trip),
		cmocka_unit_test(unknown_codes_keep_their_numbers),
		cmocka_unit_test(an_error_points_at_the_mistake),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	cy_event_context_deinit(&context);
	return failures;
}
