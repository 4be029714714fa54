#include "base/vec.h"
#include "support/unit.h"

static void agrees_with_an_array(void **state)
{
	CY_SCOPED(cy_u64_vec) vec = { 0 };
	uint64_t seed = 1, model[4000] = { 0 };
	size_t count = 0, visited = 0;
	while (count < CY_COUNT(model) - 20) {
		uint64_t value = random_word(&seed);
		size_t index = value % 2 ? count : random_below(&seed, count + 20);
		if (value % 2) {
			assert_true(cy_u64_vec_push(&vec, value));
		} else {
			uint64_t *item = cy_u64_vec_reach(&vec, index);
			assert_true(item && *item == model[index]);
			*item = value;
		}
		model[index] = value;
		count = CY_MAX(count, index + 1);
	}
	CY_FOR_EACH(item, &vec)
		assert_int_equal(*item, model[visited++]);
	assert_int_equal(visited, count);
}

static void items_that_are_used_again_are_zeroed(void **state)
{
	CY_SCOPED(cy_int_vec) vec = { 0 };
	assert_true(cy_int_vec_push(&vec, 7));
	vec.count = 0;
	const int *item = cy_int_vec_extend(&vec, 1);
	assert_true(item && *item == 0);
}

static void an_impossible_size_fails_and_changes_nothing(void **state)
{
	CY_SCOPED(cy_u64_vec) vec = { 0 };
	assert_true(cy_u64_vec_push(&vec, 7));
	assert_false(cy_u64_vec_reserve(&vec, SIZE_MAX / 8 + 2));
	assert_null(cy_u64_vec_extend(&vec, SIZE_MAX));
	assert_null(cy_u64_vec_reach(&vec, SIZE_MAX / 4));
	assert_int_equal(vec.count, 1);
	assert_int_equal(vec.items[0], 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_an_array),
		cmocka_unit_test(items_that_are_used_again_are_zeroed),
		cmocka_unit_test(an_impossible_size_fails_and_changes_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
