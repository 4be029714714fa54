#include "support/unit.h"

#include "replay/space.h"

enum {
	ADDRESSES = 200
};

static void each_address_belongs_to_the_last_map_that_covered_it(void **state)
{
	uint64_t seed = 1, owner[ADDRESSES] = { 0 };
	CY_SCOPED(cy_space) space = { 0 };
	for (uint64_t number = 1; number < 500; number++) {
		struct cy_map map = { .start = random_below(&seed, ADDRESSES - 30),
				      .bias = number };
		map.end = map.start + random_below(&seed, 30);
		assert_true(cy_space_add(&space, map));
		for (uint64_t address = map.start; address < map.end; address++)
			owner[address] = number;
		for (uint64_t address = 0; address < ADDRESSES; address++) {
			const struct cy_map *found = cy_space_find(&space, address);
			assert_int_equal(found ? found->bias : 0, owner[address]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_address_belongs_to_the_last_map_that_covered_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
