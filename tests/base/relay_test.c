#include "base/relay.h"
#include "support/unit.h"

enum {
	MOST_SLOTS = 4
};

struct counting {
	struct cy_relay relay;
	uint64_t limit;
	uint64_t slots[MOST_SLOTS];
	uint64_t produced;
};

static void *count_up(void *argument)
{
	struct counting *job = argument;
	for (int slot; job->produced < job->limit && (slot = cy_relay_claim(&job->relay)) >= 0;) {
		job->slots[slot] = job->produced++;
		cy_relay_publish(&job->relay);
	}
	cy_relay_close(&job->relay);
	return NULL;
}

// Takes at most `wanted` numbers, stops the relay, and returns how many came in order.
static uint64_t consume(struct counting *job, unsigned slots, uint64_t wanted)
{
	if (cy_worker_count() < 2)
		skip();
	assert_true(cy_relay_start(&job->relay, slots, count_up, job));
	uint64_t next = 0;
	for (int slot; next < wanted && (slot = cy_relay_take(&job->relay)) >= 0; next++) {
		if (job->slots[slot] != next)
			break;
		cy_relay_release(&job->relay);
	}
	cy_relay_stop(&job->relay);
	return next;
}

static void everything_published_arrives_in_order(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 20; round++) {
		struct counting job = { .limit = round ? random_below(&seed, 200) : 0 };
		assert_int_equal(consume(&job, 1 + round % MOST_SLOTS, UINT64_MAX), job.limit);
	}
}

static void a_consumer_that_leaves_stops_the_producer(void **state)
{
	for (unsigned slots = 1; slots <= MOST_SLOTS; slots++) {
		struct counting job = { .limit = UINT64_MAX };
		assert_int_equal(consume(&job, slots, 50), 50);
		assert_true(job.produced <= 50 + slots);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(everything_published_arrives_in_order),
		cmocka_unit_test(a_consumer_that_leaves_stops_the_producer),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
