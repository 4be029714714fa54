#include "machine/cpu_id.h"

#include "machine/models.h"
#include "support/unit.h"

static struct cy_cpu_id parsed(const char *text)
{
	struct cy_cpu_id id;
	assert_null(cy_cpu_id_parse(text, &id));
	return id;
}

static void each_spelling_finds_its_model(void **state)
{
	static const char *const cases[][3] = {
		{ "GenuineIntel-6-55-4", "GenuineIntel-6-55-4", "Skylake-SP" },
		{ " genuineintel-6-55-b\r\n", "GenuineIntel-6-55-B", "Cascade Lake" },
		{ "GenuineIntel,6,143,8", "GenuineIntel-6-8F-8", "Sapphire Rapids" },
		{ "Sapphire Rapids", "GenuineIntel-6-8F", "Sapphire Rapids" },
		{ "AuthenticAMD-25-21", "AuthenticAMD-25-21", "Zen 3" },
		{ "AuthenticAMD-25-61-2", "AuthenticAMD-25-61-2", "Zen 4" },
		{ "0x414fd0c1", "0x00000000414fd0c1", "Neoverse N1" },
		{ "GenuineIntel-6-FE", "GenuineIntel-6-FE", "unknown" },
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		struct cy_cpu_id id = parsed(cases[i][0]);
		assert_string_equal(id.text, cases[i][1]);
		assert_string_equal(cy_model_find(&id)->name, cases[i][2]);
	}
}

static void every_code_name_leads_back_to_its_row(void **state)
{
	for (const struct cy_model *model = cy_models; model->name; model++) {
		struct cy_text rest = cy_text_of(model->code_names), word;
		while (cy_text_take_word(&rest, &word)) {
			CY_AUTO_FREE char *name = strndup(word.start, word.length);
			struct cy_cpu_id id = parsed(name);
			assert_ptr_equal(cy_model_find(&id), model);
		}
	}
}

static void what_is_no_cpu_is_refused(void **state)
{
	static const char *const texts[] = { "",
					     "GenuineIntel",
					     "GenuineIntel-6",
					     "GenuineIntel-6-100",
					     "GenuineIntel-6-55-",
					     "GenuineIntel-6-55-4-1",
					     "0x12",
					     "skylak" };
	for (size_t i = 0; i < CY_COUNT(texts); i++) {
		struct cy_cpu_id id;
		CY_AUTO(cy_error) *err = cy_cpu_id_parse(texts[i], &id);
		assert_true(err && err->kind == CY_ERROR_USAGE);
	}
}

static bool matches(const struct cy_cpu_id *id, const char *pattern)
{
	bool answer = false;
	assert_null(cy_cpu_id_match(id, cy_text_of(pattern), &answer));
	return answer;
}

static void a_pattern_must_match_the_whole_id(void **state)
{
	struct cy_cpu_id server = parsed("GenuineIntel-6-55-4"), arm = parsed("0x414fd0c1");
	assert_true(matches(&server, "GenuineIntel-6-55"));
	assert_true(matches(&server, "GenuineIntel-6-(4E|5[4-6])"));
	assert_true(matches(&server, "GenuineIntel-6-55-[01234]"));
	assert_false(matches(&server, "GenuineIntel-6-55-[56789ABCDEF]"));
	assert_false(matches(&server, "GenuineIntel-6-[45]"));
	assert_true(matches(&server, "GenuineIntel-6-4E|GenuineIntel-6-55"));
	assert_true(matches(&arm, "0x00000000410fd0c0"));
	assert_false(matches(&arm, "0x00000000410fd490"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_spelling_finds_its_model),
		cmocka_unit_test(every_code_name_leads_back_to_its_row),
		cmocka_unit_test(what_is_no_cpu_is_refused),
		cmocka_unit_test(a_pattern_must_match_the_whole_id),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
