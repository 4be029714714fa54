// The columns' arithmetic and summary rules, on one package of two cores with two threads each.
#include "power/interval.h"
#include "power/selection.h"
#include "power/subset.h"
#include "render/power_table.h"
#include "support/unit.h"

struct bench {
	struct cy_power_description description;
	struct cy_power_snapshot before, after;
};

// What each CPU's counters grow by in one second, in the order of the table: CPUs 0, 2, 1, 3.
static const struct {
	enum cy_power_kind kind;
	double scale;
	uint64_t growth[4];
} counters[] = {
	{ CY_POWER_TSC, 1, { 1024000000, 1024000000, 1024000000, 1024000000 } },
	{ CY_POWER_APERF, 1024, { 1500000, 100000, 0, 200000 } },
	{ CY_POWER_MPERF, 1024, { 500000, 100000, 0, 200000 } },
	{ CY_POWER_CORE_C6, 1, { 256000000, 0, 512000000, 0 } },
	{ CY_POWER_CORE_TEMPERATURE, 1, { 50, 0, 70, 0 } },
	{ CY_POWER_PACKAGE_ENERGY, 0.5, { 61, 0, 0, 0 } },
	{ CY_POWER_OS_BUSY, 1, { 50, 10, 0, 20 } },
	{ CY_POWER_OS_IDLE, 1, { 50, 90, 100, 80 } },
};

static int set_up(void **state)
{
	struct bench *bench = *state = calloc(1, sizeof(*bench));
	struct cy_power_description *description = &bench->description;
	description->base_per_tsc = 1;
	assert_null(cy_power_description_add_fixed(description));
	for (int i = 0; i < 4; i++) {
		struct cy_power_cpu cpu = { .number = i / 2 + i % 2 * 2, .core = i / 2 };
		assert_true(cy_power_cpu_vec_push(&description->cpus, cpu));
	}
	cy_power_description_mark_leaders(description);
	assert_null(cy_power_snapshot_init(&bench->before, description));
	assert_null(cy_power_snapshot_init(&bench->after, description));
	for (size_t i = 0; i < CY_COUNT(counters); i++) {
		description->counters.items[counters[i].kind].source = "a test";
		description->counters.items[counters[i].kind].scale = counters[i].scale;
		for (size_t cpu = 0; cpu < 4; cpu++) {
			cy_power_values(&bench->after, cpu)[counters[i].kind] =
				counters[i].growth[cpu];
			bench->after.cpus[cpu].time_ns = 1000000000;
		}
	}
	return 0;
}

static void bench_deinit(struct bench *bench)
{
	cy_power_snapshot_deinit(&bench->before);
	cy_power_snapshot_deinit(&bench->after);
	cy_power_description_deinit(&bench->description);
}

static int tear_down(void **state)
{
	bench_deinit(*state);
	free(*state);
	return 0;
}

// An empty `expected` means that the interval is dropped.
static void assert_table(const struct bench *bench, const char *names, const char *expected)
{
	struct cy_power_choice choice = { CY_CHOICE_SHOW, names };
	struct cy_power_selection selection = { .choices = { &choice, 1 } };
	CY_SCOPED(cy_power_columns) columns = { 0 };
	CY_SCOPED(cy_power_column_vec) chosen = { 0 };
	CY_SCOPED(cy_power_interval) interval = { 0 };
	CY_SCOPED(cy_out) out;
	CY_AUTO(cy_power_view) *view = NULL;
	cy_out_init_memory(&out);
	assert_null(cy_power_columns_init(&columns, &bench->description, false));
	assert_null(cy_power_select(&selection, &columns, &chosen));
	assert_null(cy_power_interval_init(&interval, &bench->description, &chosen, CY_ROWS_CPUS));
	assert_null(cy_power_table_create(&out, (struct cy_power_table_style){ 0 }, &view));
	if (cy_power_interval_compute(&interval, &bench->before, &bench->after))
		assert_null(view->show(view, &interval));
	assert_string_equal(cy_out_contents(&out).start, expected);
}

static void busy_frequency_is_weighted_by_busy_time(void **state)
{
	assert_table(*state, "CPU,frequency",
		     "CPU\tAvg_MHz\tBusy%\tBzy_MHz\tTSC_MHz\n"
		     "-\t461\t20.00\t2304\t1024\n"
		     "0\t1536\t50.00\t3072\t1024\n"
		     "2\t102\t10.00\t1024\t1024\n"
		     "1\t0\t0.00\t0\t1024\n"
		     "3\t205\t20.00\t1024\t1024\n");
}

static void rows_end_with_their_scope(void **state)
{
	assert_table(*state, "hwidle,power",
		     "Busy%\tCPU%c1\tCPU%c6\tCoreTmp\tPkgWatt\n"
		     "20.00\t42.50\t37.50\t70\t30.50\n"
		     "50.00\t25.00\t25.00\t50\t30.50\n"
		     "10.00\t65.00\n"
		     "0.00\t50.00\t50.00\t70\n"
		     "20.00\t30.00\n");
}

static void a_lost_cpu_leaves_the_rows_and_the_summary(void **state)
{
	struct bench *bench = *state;
	bench->after.cpus[3].lost = true;
	assert_table(bench, "CPU,OS_Busy%",
		     "CPU\tOS_Busy%\n-\t20.00\n0\t50.00\n2\t10.00\n1\t0.00\n");
}

static void a_thread_has_no_c1_without_its_cores_counters(void **state)
{
	struct bench *bench = *state;
	bench->after.cpus[2].lost = true;
	assert_table(bench, "CPU,CPU%c1", "CPU\tCPU%c1\n-\t45.00\n0\t25.00\n2\t65.00\n3\n");
}

static void power_has_no_sum_without_one_of_the_packages(void **state)
{
	struct bench *bench = *state;
	bench->description.cpus.items[2].package = bench->description.cpus.items[3].package = 1;
	cy_power_description_mark_leaders(&bench->description);
	bench->after.cpus[2].lost = true;
	assert_table(bench, "CPU,PkgWatt", "CPU\tPkgWatt\n-\n0\t30.50\n2\n3\n");
}

static void a_cpu_without_a_tick_has_no_estimate(void **state)
{
	struct bench *bench = *state;
	cy_power_values(&bench->after, 2)[CY_POWER_OS_IDLE] = 0;
	assert_table(bench, "CPU,OS_Busy%",
		     "CPU\tOS_Busy%\n-\t26.67\n0\t50.00\n2\t10.00\n1\n3\t20.00\n");
}

static void a_clock_that_goes_back_drops_the_interval(void **state)
{
	struct bench *bench = *state;
	cy_power_values(&bench->before, 1)[CY_POWER_MPERF] = 100001;
	assert_table(bench, "Busy%", "");
}

static void a_subset_keeps_the_counters_of_its_cores_and_package(void **state)
{
	struct bench *whole = *state;
	CY_SCOPED(cy_power_subset) subset = { 0 };
	struct cy_int_vec cpus = { (int[]){ 1, 2 }, 2 };
	assert_null(cy_power_subset_init(&subset, &whole->description, &cpus));
	struct bench part = { subset.description };
	assert_null(cy_power_snapshot_init(&part.before, &part.description));
	assert_null(cy_power_snapshot_init(&part.after, &part.description));
	cy_power_subset_copy(&subset, &whole->after, &part.after);
	assert_table(&part, "CPU,CPU%c6,PkgWatt",
		     "CPU\tCPU%c6\tPkgWatt\n-\t37.50\t30.50\n1\t50.00\t30.50\n2\t25.00\n");
	whole->after.cpus[0].lost = true;
	cy_power_subset_copy(&subset, &whole->after, &part.after);
	assert_table(&part, "CPU,CPU%c6,PkgWatt", "CPU\tCPU%c6\tPkgWatt\n-\t50.00\n1\t50.00\n2\n");
	cy_power_snapshot_deinit(&part.before);
	cy_power_snapshot_deinit(&part.after);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(busy_frequency_is_weighted_by_busy_time),
		TEST(rows_end_with_their_scope),
		TEST(a_lost_cpu_leaves_the_rows_and_the_summary),
		TEST(a_thread_has_no_c1_without_its_cores_counters),
		TEST(power_has_no_sum_without_one_of_the_packages),
		TEST(a_cpu_without_a_tick_has_no_estimate),
		TEST(a_clock_that_goes_back_drops_the_interval),
		TEST(a_subset_keeps_the_counters_of_its_cores_and_package),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
