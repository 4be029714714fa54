#include <inttypes.h>
#include <stdio.h>

#include "base/out.h"
#include "base/text.h"
#include "support/unit.h"

static void printed_numbers_are_read_back(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 10000; round++) {
		uint64_t value = random_magnitude(&seed), read = 0;
		char line[80];
		snprintf(line, sizeof(line), "%" PRIu64 " 0X%" PRIX64 " %" PRIx64 "!", value, value,
			 value);
		struct cy_text rest = cy_text_of(line);
		assert_true(cy_text_take_decimal(&rest, &read) && read == value);
		assert_true(cy_text_take_prefix(&rest, " "));
		assert_true(cy_text_take_number(&rest, &read) && read == value);
		assert_true(cy_text_take_prefix(&rest, " "));
		assert_true(cy_text_take_hex(&rest, &read) && read == value);
		assert_text(rest, "!");
	}
}

static void what_is_not_one_number_is_refused(void **state)
{
	static const char *const wrong[] = {
		"", "-1", "0x", "0xg", "12a", "1.5", "18446744073709551616", "0x10000000000000000",
	};
	uint64_t value;
	for (size_t i = 0; i < CY_COUNT(wrong); i++)
		assert_false(cy_text_to_number(cy_text_of(wrong[i]), &value));
	assert_true(cy_text_to_number(cy_text_of("18446744073709551615"), &value));
}

static void lines_are_the_same_however_the_file_was_saved(void **state)
{
	static const char *const files[] = {
		"one two\nthree\n",
		"one two\r\nthree",
		"\xef\xbb\xbfone two\r\n\r\n \t\r\n  three  \r\n\r\n",
	};
	for (size_t i = 0; i < CY_COUNT(files); i++) {
		struct cy_text rest = cy_text_of(files[i]), line;
		assert_true(cy_text_take_line(&rest, &line));
		assert_text(line, "one two");
		assert_true(cy_text_take_line(&rest, &line));
		assert_text(line, "three");
		assert_false(cy_text_take_line(&rest, &line));
	}
}

static void a_list_of_cpus_is_the_sorted_union_of_its_ranges(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 1000; round++) {
		CY_SCOPED(cy_out) list;
		cy_out_init_memory(&list);
		uint64_t left = 0;
		for (unsigned range = 0; range <= round % 6; range++) {
			size_t first = random_below(&seed, 56), count = 1 + random_below(&seed, 8);
			cy_out_printf(&list, "%zu-%zu, ", first, first + count - 1);
			left |= (CY_BIT(count) - 1) << first;
		}
		CY_SCOPED(cy_int_vec) cpus = { 0 };
		assert_null(cy_parse_cpu_list(cy_out_contents(&list), &cpus));
		assert_int_equal(cpus.count, __builtin_popcountll(left));
		CY_FOR_EACH(cpu, &cpus) {
			assert_int_equal(*cpu, __builtin_ctzll(left));
			left &= left - 1;
		}
	}
}

static void a_wrong_list_of_cpus_is_quoted_in_the_error(void **state)
{
	static const char *const wrong[] = { "3-1", "1-", "-1", "all", "0-99999999999" };
	for (size_t i = 0; i < CY_COUNT(wrong); i++) {
		CY_SCOPED(cy_int_vec) cpus = { 0 };
		CY_AUTO(cy_error) *err = cy_parse_cpu_list(cy_text_of(wrong[i]), &cpus);
		assert_true(err && err->kind == CY_ERROR_USAGE && strstr(err->message, wrong[i]));
	}
}

static void only_a_close_word_is_suggested(void **state)
{
	static const char *const cases[][2] = {
		{ "reprot", "report" }, { "recor", "record" }, { "SCRIPT", "script" },
		{ "banana", "" },	{ "r", "" },
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		struct cy_suggestion suggestion = { .word = cy_text_of(cases[i][0]) };
		cy_suggestion_offer(&suggestion, "record");
		cy_suggestion_offer(&suggestion, "report");
		cy_suggestion_offer(&suggestion, "script");
		assert_string_equal(suggestion.best ?: "", cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(printed_numbers_are_read_back),
		cmocka_unit_test(what_is_not_one_number_is_refused),
		cmocka_unit_test(lines_are_the_same_however_the_file_was_saved),
		cmocka_unit_test(a_list_of_cpus_is_the_sorted_union_of_its_ranges),
		cmocka_unit_test(a_wrong_list_of_cpus_is_quoted_in_the_error),
		cmocka_unit_test(only_a_close_word_is_suggested),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
