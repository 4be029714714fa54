#include "base/arena.h"
#include "support/unit.h"

static void assert_filled(const uint8_t *bytes, size_t size, uint8_t fill)
{
	assert_non_null(bytes);
	assert_true(!size || (bytes[0] == fill && memcmp(bytes, bytes + 1, size - 1) == 0));
}

static void allocations_are_zeroed_aligned_and_apart(void **state)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	uint8_t *pieces[600];
	size_t sizes[CY_COUNT(pieces)];
	uint64_t seed = 1;
	for (size_t i = 0; i < CY_COUNT(pieces); i++) {
		sizes[i] = random_below(&seed, CY_BIT(i % 20));
		pieces[i] = cy_arena_alloc(&arena, sizes[i], 1);
		assert_filled(pieces[i], sizes[i], 0);
		assert_int_equal((uintptr_t)pieces[i] % 8, 0);
		memset(pieces[i], (uint8_t)i, sizes[i]);
	}
	for (size_t i = 0; i < CY_COUNT(pieces); i++)
		assert_filled(pieces[i], sizes[i], (uint8_t)i);
}

static void a_size_that_overflows_is_refused(void **state)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	assert_null(cy_arena_alloc(&arena, CY_BIT(61), 8));
	assert_null(cy_arena_alloc(&arena, SIZE_MAX - 3, 1));
	assert_non_null(cy_arena_alloc(&arena, 1, 8));
}

static void copies_end_in_a_nul(void **state)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *part = cy_arena_copy(&arena, "0123456789", 8);
	assert_string_equal(cy_arena_strdup(&arena, "next"), "next");
	assert_string_equal(part, "01234567");
	assert_int_equal(strlen(cy_arena_printf(&arena, "%5000d", 1)), 5000);
}

static void pages_of_any_size_are_zeroed(void **state)
{
	for (size_t size = 1; size < 20 << 20; size = size * 3 + 1) {
		uint8_t *pages = cy_pages_alloc(size);
		assert_filled(pages, size, 0);
		memset(pages, 1, size);
		cy_pages_free(pages, size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
		cmocka_unit_test(a_size_that_overflows_is_refused),
		cmocka_unit_test(copies_end_in_a_nul),
		cmocka_unit_test(pages_of_any_size_are_zeroed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
