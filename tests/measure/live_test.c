#include "measure/live.h"

#include "support/unit.h"

enum {
	RINGS = 3,
	ROUNDS = 200,
	PER_RING = 5,
	DUMP_WORDS = 1000,
	SAMPLES = RINGS * ROUNDS * PER_RING,
};

struct dumped_sample {
	struct perf_event_header header;
	uint64_t ip, time, register_abi, dump_size, dump[DUMP_WORDS], filled;
};

struct seen {
	uint64_t samples, last_time;
};

static struct cy_live *create(void)
{
	CY_SCOPED(cy_header) header = { 0 };
	struct cy_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.sample_stack_user = DUMP_WORDS * sizeof(uint64_t),
		.sample_id_all = true,
	};
	struct cy_event *event;
	struct cy_live *live;
	assert_null(cy_header_add_event(&header, &attr, &event));
	assert_null(cy_live_create(&header, NULL, &live));
	assert_int_equal(event->attr.sample_type,
			 PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN);
	return live;
}

static void add_sample(struct cy_live *live, uint64_t time)
{
	struct dumped_sample sample = {
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample) },
		.time = time,
		.dump_size = sizeof(sample.dump),
		.filled = time * 13 % sizeof(sample.dump),
	};
	struct cy_record record = cy_record_at(&sample, false);
	assert_null(cy_live_add(live, &record));
}

static void take(struct cy_live *live, struct seen *seen)
{
	struct cy_text ready;
	assert_null(cy_live_take(live, &ready));
	for (size_t at = 0; at < ready.length;) {
		struct cy_record record = cy_record_at(ready.start + at, false);
		at += record.size;
		if (record.type != PERF_RECORD_SAMPLE)
			continue;
		cy_cursor_u64(&record.body);
		uint64_t time = cy_cursor_u64(&record.body), length = cy_cursor_u64(&record.body);
		assert_int_equal(record.body.left, length * sizeof(uint64_t));
		assert_true(time > seen->last_time);
		*seen = (struct seen){ seen->samples + 1, time };
	}
}

// The rings' times interleave, and the first ring is always a round ahead.
static void every_sample_comes_back_in_order(void **state)
{
	CY_AUTO(cy_live) *live = create();
	struct seen seen = { 0 };
	for (uint64_t round = 1; round <= ROUNDS; round++) {
		for (uint64_t ring = 0; ring < RINGS; ring++)
			for (uint64_t i = 0; i < PER_RING; i++)
				add_sample(live, ((round + !ring) * PER_RING + i) * RINGS + ring);
		assert_null(cy_live_end_round(live));
		take(live, &seen);
	}
	assert_null(cy_live_finish(live));
	take(live, &seen);
	assert_int_equal(seen.samples, SAMPLES);
}

static void it_can_be_destroyed_unfinished(void **state)
{
	CY_AUTO(cy_live) *live = create();
	for (uint64_t time = 1; time < SAMPLES; time++)
		add_sample(live, time);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_comes_back_in_order),
		cmocka_unit_test(it_can_be_destroyed_unfinished),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
