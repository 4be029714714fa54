#include "measure/ring.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
	RING_WORDS = 16,
	RECORD_WORDS = 5
};

static void append(struct perf_event_mmap_page *control, uint64_t *words, uint64_t number)
{
	for (uint64_t i = 0; i < RECORD_WORDS; i++, control->data_head += 8) {
		uint64_t header = PERF_RECORD_SAMPLE | (uint64_t)RECORD_WORDS * 8 << 48;
		words[control->data_head / 8 % RING_WORDS] = i ? number * 10 + i : header;
	}
}

// Five and sixteen have no common factor, so a record is cut at every possible place.
static void records_come_out_whole_wherever_the_ring_wraps(void **state)
{
	static uint8_t spare[CY_RECORD_MAX_SIZE];
	uint64_t words[RING_WORDS];
	struct perf_event_mmap_page control = { 0 };
	struct cy_ring ring = { &control, (const uint8_t *)words, sizeof(words) };
	for (uint64_t written = 0, taken = 0; written < 100;) {
		for (int i = 0; i < 3; i++)
			append(&control, words, written++);
		struct cy_ring_span span = cy_ring_peek(&ring), rest = span;
		for (struct cy_record record; cy_ring_span_take(&rest, spare, &record); taken++)
			for (uint64_t i = 1; i < RECORD_WORDS; i++)
				assert_int_equal(cy_cursor_u64(&record.body), taken * 10 + i);
		cy_ring_release(&ring, span);
		assert_int_equal(taken, written);
		assert_int_equal(control.data_tail, control.data_head);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_out_whole_wherever_the_ring_wraps),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
