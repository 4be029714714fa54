#include "base/cursor.h"
#include "support/unit.h"

static uint64_t read_number(struct cy_cursor *cursor, size_t size)
{
	switch (size) {
	case 1:
		return cy_cursor_u8(cursor);
	case 2:
		return cy_cursor_u16(cursor);
	case 4:
		return cy_cursor_u32(cursor);
	default:
		return cy_cursor_u64(cursor);
	}
}

// The host is little-endian.
static uint64_t number_at(const uint8_t *bytes, size_t size, bool swapped)
{
	uint64_t value = 0;
	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[swapped ? i : size - 1 - i];
	return value;
}

static void reads_numbers_until_one_does_not_fit(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 2000; round++) {
		uint8_t bytes[40];
		random_bytes(&seed, bytes, sizeof(bytes));
		size_t length = random_below(&seed, sizeof(bytes));
		struct cy_cursor cursor = cy_cursor_of(bytes, length, round % 2);
		for (size_t at = 0, size; at < 2 * sizeof(bytes); at += size) {
			size = CY_BIT(random_below(&seed, 4));
			bool fits = at + size <= length;
			assert_int_equal(read_number(&cursor, size),
					 fits ? number_at(bytes + at, size, round % 2) : 0);
			assert_int_equal(cursor.failed, !fits);
		}
	}
}

static void a_slice_lies_inside_or_fails(void **state)
{
	static const uint64_t values[] = { 0, 1, 7, 8, 9, CY_BIT(63), UINT64_MAX - 7, UINT64_MAX };
	struct cy_cursor whole = cy_cursor_of("12345678", 8, true);
	for (size_t i = 0; i < CY_COUNT(values); i++) {
		for (size_t j = 0; j < CY_COUNT(values); j++) {
			uint64_t offset = values[i], size = values[j];
			struct cy_cursor slice = cy_cursor_slice(whole, offset, size);
			bool inside = offset <= 8 && size <= 8 - offset;
			assert_int_equal(slice.failed, !inside);
			assert_int_equal(slice.left, inside ? size : 0);
			assert_ptr_equal(slice.at, inside ? whole.at + offset : NULL);
			assert_true(slice.swapped);
		}
	}
}

static void counts_cannot_overflow_or_outrun_the_bytes(void **state)
{
	struct cy_cursor two = cy_cursor_of("\2\0\0\0abcd", 8, false), cursor = two;
	assert_int_equal(cy_cursor_count(&cursor, 2), 2);
	cursor = two;
	assert_int_equal(cy_cursor_count(&cursor, 3), 0);
	assert_true(cursor.failed);
	cursor = two;
	assert_null(cy_cursor_array(&cursor, CY_BIT(61), 8));
	assert_true(cursor.failed);
}

static void a_string_needs_its_end_and_a_field_does_not(void **state)
{
	struct cy_cursor cursor = cy_cursor_of("ab\0c\0xdefgh", 11, false);
	assert_text(cy_cursor_string(&cursor), "ab");
	assert_text(cy_cursor_text(&cursor, 3), "c");
	assert_text(cy_cursor_text(&cursor, 3), "def");
	assert_false(cursor.failed);
	assert_text(cy_cursor_string(&cursor), "");
	assert_true(cursor.failed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_numbers_until_one_does_not_fit),
		cmocka_unit_test(a_slice_lies_inside_or_fails),
		cmocka_unit_test(counts_cannot_overflow_or_outrun_the_bytes),
		cmocka_unit_test(a_string_needs_its_end_and_a_field_does_not),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
