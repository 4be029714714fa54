#include "support/unit.h"

#include "replay/memo.h"

static struct cy_pin pin_of(uint64_t address, uint32_t generation, enum cy_pin_role role)
{
	return (struct cy_pin){ address, cy_pin_view(generation, CY_MODE_USER, role),
				cy_pin_hash(1, address) };
}

static void a_note_holds_for_its_own_pin_alone(void **state)
{
	CY_SCOPED(cy_memo) memo;
	uint32_t note;
	assert_true(cy_memo_init(&memo));
	assert_false(cy_memo_find(&memo, pin_of(0, 0, CY_PIN_ALONE), &note));
	cy_memo_keep_number(&memo, pin_of(0x1000, 1, CY_PIN_ALONE), 7);
	cy_memo_keep_number(&memo, pin_of(0x1000, 1, CY_PIN_WITHIN), 8);
	assert_true(cy_memo_find(&memo, pin_of(0x1000, 1, CY_PIN_ALONE), &note));
	assert_int_equal(note, 7);
	assert_true(cy_memo_find(&memo, pin_of(0x1000, 1, CY_PIN_WITHIN), &note));
	assert_int_equal(note, 8);
	assert_false(cy_memo_find(&memo, pin_of(0x1000, 1, CY_PIN_RETURN), &note));
	assert_false(cy_memo_find(&memo, pin_of(0x1000, 2, CY_PIN_ALONE), &note));
}

// Three times as many bytes are kept as there is room for.
static void bytes_are_forgotten_or_right(void **state)
{
	CY_SCOPED(cy_memo) memo;
	char bytes[1024];
	uint64_t seed = 1;
	size_t found = 0, forgotten = 0;
	assert_true(cy_memo_init(&memo));
	for (uint64_t n = 1; n < 6 * CY_BIT(CY_MEMO_POOL_BITS) / sizeof(bytes); n++) {
		memset(bytes, (char)n, sizeof(bytes));
		cy_memo_keep_bytes(&memo, pin_of(n, 1, CY_PIN_RETURN), bytes, n % sizeof(bytes));
		uint64_t earlier = 1 + random_below(&seed, n);
		uint32_t note;
		if (!cy_memo_find(&memo, pin_of(earlier, 1, CY_PIN_RETURN), &note)) {
			forgotten++;
			continue;
		}
		found++;
		struct cy_text text = cy_memo_bytes(&memo, note);
		memset(bytes, (char)earlier, sizeof(bytes));
		assert_int_equal(text.length, earlier % sizeof(bytes));
		assert_int_equal(memcmp(text.start, bytes, text.length), 0);
	}
	assert_true(found > 1000 && forgotten > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_note_holds_for_its_own_pin_alone),
		cmocka_unit_test(bytes_are_forgotten_or_right),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
