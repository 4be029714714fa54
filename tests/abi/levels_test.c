#include "support/unit.h"

#include "abi/data_src.h"

static void a_level_that_the_table_lacks_is_unknown_by_its_number(void **state)
{
	static const char *const with_gaps[CY_MEMORY_LEVELS] = {
		[1] = "L1", [6] = "Memory-side Cache"
	};
	const uint64_t hit = 2 << 5;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (uint64_t level = 5; level <= 7; level++) {
		cy_data_src_write_level_by(&out, hit | level << 33, with_gaps);
		cy_out_char(&out, ';');
	}
	assert_text(cy_out_contents(&out),
		    "Unknown level 5 hit;Memory-side Cache hit;Unknown level 7 hit;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_level_that_the_table_lacks_is_unknown_by_its_number),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
