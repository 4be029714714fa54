#include "base/workers.h"

#include "support/unit.h"

enum {
	JOBS = 500
};

struct squares {
	struct cy_work work;
	size_t first_to_fail;
	size_t results[CY_MAX_WORKERS], delivered[JOBS], count;
};

static struct cy_error *square(struct cy_work *work, size_t job, size_t worker)
{
	struct squares *squares = CY_CONTAINER_OF(work, struct squares, work);
	squares->results[worker] = job * job;
	return job >= squares->first_to_fail ? cy_error_new("job %zu", job) : NULL;
}

static struct cy_error *collect(struct cy_work *work, size_t job, size_t worker)
{
	struct squares *squares = CY_CONTAINER_OF(work, struct squares, work);
	squares->delivered[squares->count++] = squares->results[worker];
	return NULL;
}

static void results_come_in_order_up_to_the_first_failure(void **state)
{
	static const char *const thread_counts[] = { "1", "2", "7", "1000" };
	for (size_t i = 0; i < CY_COUNT(thread_counts); i++) {
		setenv("CYCLOPS_THREADS", thread_counts[i], 1);
		struct squares squares = { { JOBS, square, collect }, .first_to_fail = 300 };
		CY_AUTO(cy_error) *err = cy_work_run(&squares.work);
		assert_string_equal(err ? err->message : "", "job 300");
		assert_int_equal(squares.count, 300);
		for (size_t job = 0; job < squares.count; job++)
			assert_int_equal(squares.delivered[job], job * job);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_come_in_order_up_to_the_first_failure),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
