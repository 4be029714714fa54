#include <locale.h>
#include <math.h>

#include "base/json.h"
#include "support/unit.h"

static void commas_stand_between_values_of_every_kind(void **state)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	struct cy_json json = { .out = &out };
	cy_json_begin_object(&json, NULL);
	cy_json_begin_array(&json, "empty");
	cy_json_end_array(&json);
	cy_json_begin_array(&json, "a\"ll");
	cy_json_unsigned(&json, NULL, UINT64_MAX);
	cy_json_signed(&json, NULL, INT64_MIN);
	cy_json_hex(&json, NULL, 0x1b7);
	cy_json_double(&json, NULL, 2.0 / 3, 2);
	cy_json_double(&json, NULL, NAN, 2);
	cy_json_string(&json, NULL, NULL);
	cy_json_end_array(&json);
	cy_json_bool(&json, "last", true);
	cy_json_end_object(&json);
	cy_json_begin_array(&json, NULL);
	cy_json_end_array(&json);
	assert_string_equal(cy_out_contents(&out).start,
			    "{\"empty\":[],\"a\\\"ll\":[18446744073709551615,-9223372036854775808,"
			    "\"0x1b7\",0.67,null,null],\"last\":true}\n[]\n");
}

// Undoes the writer's escapes, and returns the length.
static size_t unquote(const char *quoted, char *bytes)
{
	size_t length = 0;
	assert_int_equal(*quoted++, '"');
	for (; *quoted != '"'; quoted++) {
		assert_true((uint8_t)*quoted >= ' ');
		if (cy_starts_with(quoted, "\\u00")) {
			char digits[] = { quoted[4], quoted[5], '\0' };
			bytes[length++] = (char)strtol(digits, NULL, 16);
			quoted += 5;
			continue;
		}
		if (*quoted == '\\') {
			quoted++;
			assert_true(*quoted == '"' || *quoted == '\\');
		}
		bytes[length++] = *quoted;
	}
	assert_string_equal(quoted, "\"");
	return length;
}

static void any_bytes_become_one_valid_string(void **state)
{
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		skip();
	uint64_t seed = 1;
	for (unsigned round = 0; round < 5000; round++) {
		char bytes[24], back[6 * sizeof(bytes)];
		random_bytes(&seed, bytes, sizeof(bytes));
		CY_SCOPED(cy_out) out;
		cy_out_init_memory(&out);
		cy_json_text(&(struct cy_json){ .out = &out }, NULL,
			     (struct cy_text){ bytes, sizeof(bytes) });
		const char *quoted = cy_out_contents(&out).start;
		assert_true(mbstowcs(NULL, quoted, 0) != SIZE_MAX);
		assert_int_equal(unquote(quoted, back), sizeof(bytes));
		assert_memory_equal(back, bytes, sizeof(bytes));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commas_stand_between_values_of_every_kind),
		cmocka_unit_test(any_bytes_become_one_valid_string),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
