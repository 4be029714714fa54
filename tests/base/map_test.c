#include "base/intern.h"
#include "base/map.h"
#include "support/unit.h"

enum {
	KEYS = 300
};

// Few distinct hashes, all near the table's end: long runs of collisions that wrap around.
static uint64_t crowding_hash(uint64_t key)
{
	return UINT64_MAX - key % 7;
}

CY_DEFINE_MAP(crowded_map, uint64_t, uint64_t, crowding_hash, cy_equal_integer);

static void assert_holds(const struct crowded_map *map, const uint64_t *model)
{
	size_t expected = 0, visited = 0;
	for (uint64_t key = 0; key < KEYS; key++) {
		const uint64_t *found = crowded_map_find(map, key);
		assert_int_equal(found ? *found : 0, model[key]);
		expected += model[key] != 0;
	}
	CY_MAP_FOR_EACH(slot, map) {
		assert_int_equal(slot->value, model[slot->key]);
		visited++;
	}
	assert_int_equal(map->count, expected);
	assert_int_equal(visited, expected);
}

static void agrees_with_an_array_through_collisions(void **state)
{
	CY_SCOPED(crowded_map) map = { 0 };
	uint64_t seed = 1, model[KEYS] = { 0 };
	for (uint64_t step = 1; step <= 1500; step++) {
		assert_holds(&map, model);
		uint64_t key = random_below(&seed, KEYS);
		model[key] = random_below(&seed, 3) ? step : 0;
		if (model[key])
			assert_true(crowded_map_set(&map, key, step));
		else
			crowded_map_remove(&map, key);
	}
}

static void a_key_that_returns_starts_from_zero(void **state)
{
	CY_SCOPED(cy_u64_map) map = { 0 };
	assert_true(cy_u64_map_set(&map, 0, 5));
	cy_u64_map_remove(&map, 0);
	const uint64_t *value = cy_u64_map_at(&map, 0);
	assert_true(value && *value == 0);
}

static void keeps_everything_as_it_grows_large(void **state)
{
	CY_SCOPED(cy_u64_map) map = { 0 };
	for (uint64_t page = 0; page < 100000; page++)
		assert_true(cy_u64_map_set(&map, page << 12, page));
	for (uint64_t page = 0; page < 100000; page++) {
		const uint64_t *found = cy_u64_map_find(&map, page << 12);
		assert_true(found && *found == page);
		assert_null(cy_u64_map_find(&map, page << 12 | 1));
	}
}

static void equal_texts_are_interned_once(void **state)
{
	CY_SCOPED(cy_strings) strings = { 0 };
	const char *whole = cy_strings_intern(&strings, cy_text_of("main"));
	assert_string_equal(whole, "main");
	assert_ptr_equal(cy_strings_intern(&strings, (struct cy_text){ "mainly", 4 }), whole);
	assert_string_equal(cy_strings_intern(&strings, cy_text_of("mai")), "mai");
	assert_string_equal(cy_strings_intern_printable(&strings, cy_text_of("a\033")), "a\\x1b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_an_array_through_collisions),
		cmocka_unit_test(a_key_that_returns_starts_from_zero),
		cmocka_unit_test(keeps_everything_as_it_grows_large),
		cmocka_unit_test(equal_texts_are_interned_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
