// The vendors' own metrics. Their lists are not part of the project: these tests look for them in
// ../shared/events beside it, and are skipped without.
#include "support/metrics.h"

#include "events/expression.h"
#include "events/vendor.h"

#define PERFMON "../../shared/events/perfmon"
#define LINUX "../../shared/events/pmu-events"

static void need_lists(void)
{
	if (access(PERFMON, R_OK) == 0 && access(LINUX, R_OK) == 0)
		return;
	print_message("the vendors' lists are not in ../shared/events\n");
	skip();
}

// A named CPU has no uncore PMUs, so the test adds them: two boxes of each, with invented fields.
static void add_uncore(struct rig *rig)
{
	static const char *const units[] = {
		"uncore_arb", "uncore_cbox", "uncore_cha", "uncore_iio", "uncore_imc", "uncore_pcu",
		"uncore_upi", "uncore_m2m",  "amd_df",	   "amd_l3",	 "amd_umc",
	};
	static const struct cy_pmu_term terms[] = {
		{ "event", 0, 0xffff },	     { "umask", 0, 0xffffffffffff0000 },
		{ "thresh", 2, 0xff },	     { "ch_mask", 2, 0xffff00 },
		{ "fc_mask", 2, 0xf000000 }, { "edge", 2, CY_BIT(28) },
		{ "rdwrmask", 3, 0x3 },	     { "enallcores", 3, 0x4 },
		{ "enallslices", 3, 0x8 },   { "threadmask", 3, 0xf0 },
		{ "sliceid", 3, 0xf00 },     { "cmask", 3, 0xff000 },
	};
	static const struct cy_pmu_event energy[] = {
		{ "energy-pkg", "event=2", "Joules", 0x1p-32 },
		{ "energy-ram", "event=3", "Joules", 0x1p-32 },
	};
	struct cy_pmu_vec *pmus;
	must(cy_event_context_pmus(&rig->context, &pmus));
	struct cy_pmu pmu = { .type = 100, .terms = { terms, CY_COUNT(terms) } };
	for (size_t i = 0; i < 2 * CY_COUNT(units); i++, pmu.type++) {
		pmu.name = cy_arena_printf(&rig->context.arena, "%s_%zu", units[i / 2], i % 2);
		assert_true(cy_pmu_vec_push(pmus, pmu));
	}
	pmu.name = "power";
	pmu.events = energy;
	pmu.event_count = CY_COUNT(energy);
	assert_true(cy_pmu_vec_push(pmus, pmu));
}

// Whether the error is about something that the list lacks.
static bool is_excused(struct cy_vendor_list *list, const struct cy_error *err)
{
	if (strstr(err->message, "the list has no retire latency"))
		return true;
	const char *quote = strchr(err->message, '\'');
	if (err->kind != CY_ERROR_USAGE || !quote || !strstr(err->message, "unknown"))
		return false;
	CY_SCOPED(cy_vendor_event_vec) found = { 0 };
	must(cy_vendor_find_all(list, (struct cy_text){ quote + 1, strcspn(quote + 1, "'") },
				&found));
	return !found.count;
}

static void check_list(const char *lists, const char *cpu)
{
	CY_SCOPED(rig) rig;
	CY_SCOPED(cy_arena) arena = { 0 };
	rig_init(&rig, lists, cpu, true);
	add_uncore(&rig);
	struct cy_vendor_list *list;
	const struct cy_vendor_metric_vec *metrics;
	must(cy_event_context_vendor_list(&rig.context, &list));
	must(cy_vendor_metrics(list, &metrics));
	CY_FOR_EACH(metric, metrics) {
		const struct cy_expression *expression;
		must(cy_expression_parse(&arena, metric->formula, &expression));
		if (metric->threshold && *metric->threshold)
			must(cy_expression_parse(&arena, metric->threshold, &expression));
		CY_AUTO(cy_error) *err = cy_metrics_choose(&rig.set, metric->name);
		if (err && !metric->is_common && !is_excused(list, err))
			fail_msg("%s: %s", cpu, err->message);
	}
	assert_true(rig.set.chosen.count > metrics->count * 4 / 5);

	rig_place(&rig);
	for (size_t leader = 0, size; leader < rig.list.specs.count; leader += size) {
		const struct cy_event_spec *group[CY_MAX_COUNTERS];
		size = cy_event_group_size(&rig.list, leader);
		for (size_t i = 0; i < size; i++)
			group[i] = &rig.list.specs.items[leader + i];
		assert_true(size == 1 || cy_plan_group_fits(&rig.machine, group, size));
	}
}

static void every_metric_parses_and_finds_its_events(void **state)
{
	static const char *const perfmon[] = {
		"GenuineIntel-6-3C",   "GenuineIntel-6-3D", "GenuineIntel-6-5E",
		"GenuineIntel-6-55-4", "GenuineIntel-6-6A", "GenuineIntel-6-8F",
		"GenuineIntel-6-97",   "GenuineIntel-6-AD",
	};
	static const char *const kernel[] = {
		"GenuineIntel-6-5E",  "GenuineIntel-6-8F",  "AuthenticAMD-23-31",
		"AuthenticAMD-25-1",  "AuthenticAMD-25-11", "AuthenticAMD-26-2",
		"0x00000000410fd0c0", "0x00000000410fd493",
	};
	need_lists();
	for (size_t i = 0; i < CY_COUNT(perfmon); i++)
		check_list(PERFMON, perfmon[i]);
	for (size_t i = 0; i < CY_COUNT(kernel); i++)
		check_list(LINUX, kernel[i]);
}

static const struct given counts[] = {
	{ "CPU_CLK_UNHALTED.THREAD", 1500 },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", 2000 },
	{ "CPU_CLK_UNHALTED.REF_TSC", 1000 },
	{ "UOPS_ISSUED.ANY", 3000 },
	{ "UOPS_RETIRED.RETIRE_SLOTS", 2200 },
	{ "INT_MISC.RECOVERY_CYCLES", 25 },
	{ "INT_MISC.RECOVERY_CYCLES_ANY", 100 },
	{ "INT_MISC.UOP_DROPPING", 10 },
	{ "IDQ_UOPS_NOT_DELIVERED.CORE", 600 },
	{ "FRONTEND_RETIRED.L2_MISS", 3 },
	{ "UNC_CHA_CLOCKTICKS", 2.4e9 },
	{ "UNC_P_CLOCKTICKS", 1000 },
	{ "UNC_P_POWER_STATE_OCCUPANCY_CORES_C0", 1500 },
	{ "power/energy-pkg/", 40 * 0x1p32 },
	{ "power/energy-ram/", 5 * 0x1p32 },
	{ "slots", 1000 },
	{ "topdown-fe-bound", 300 },
	{ "topdown-bad-spec", 100 },
	{ "topdown-retiring", 400 },
	{ "topdown-be-bound", 200 },
	{ "topdown-fetch-lat", 180 },
	{ "topdown-heavy-ops", 50 },
	{ "ls_not_halted_cyc", 1000 },
	{ "de_src_op_disp.all", 4000 },
	{ "ex_ret_ops", 3400 },
	{ "CPU_CYCLES", 1000 },
	{ "STALL_SLOT_FRONTEND", 3000 },
	{ "BR_MIS_PRED", 20 },
	{ 0 },
};

// The values were worked out by the model, from the lists' formulas and apart from the code.
static const struct sample {
	const char *lists, *cpu;
	bool smt;
	const char *metric;
	double value;
} samples[] = {
	{ PERFMON, "skylake", true, "Bad_Speculation", 25 },
	{ PERFMON, "skylake", false, "Bad_Speculation", 15 },
	{ PERFMON, "skylake", true, "Info_System_Core_Frequency", 3 },
	{ PERFMON, "skylake", true, "Info_System_CPU_Utilization", 6.25e-8 },
	{ PERFMON, "sapphirerapids", true, "cpu_operating_frequency", 3 },
	{ PERFMON, "sapphirerapids", true, "Fetch_Bandwidth", 12 },
	{ PERFMON, "sapphirerapids", true, "Light_Operations", 35 },
	{ PERFMON, "sapphirerapids", true, "uncore_frequency", 2.4 },
	{ PERFMON, "sapphirerapids", true, "cpu_cstate_c0", 3 },
	{ PERFMON, "sapphirerapids", true, "Info_System_Power", 90 },
	{ PERFMON, "GenuineIntel-6-AD", true, "Code_L2_Miss", 27.482 },
	{ LINUX, "skylake", true, "tma_backend_bound", 5 },
	{ LINUX, "sapphirerapids", true, "tma_retiring", 40 },
	{ LINUX, "AuthenticAMD-25-11", true, "bad_speculation", 10 },
	// Revisions before r0p3 count one stall too many in each cycle.
	{ LINUX, "0x00000000410fd490", false, "frontend_bound", 38 },
	{ LINUX, "0x00000000410fd493", false, "frontend_bound", 58 },
};

static void a_sample_has_the_values_worked_out(void **state)
{
	need_lists();
	for (const struct sample *one = samples; one < samples + CY_COUNT(samples); one++) {
		CY_SCOPED(rig) rig;
		rig_init(&rig, one->lists, one->cpu, one->smt);
		add_uncore(&rig);
		rig_choose(&rig, one->metric);
		rig_evaluate(&rig, counts);
		check_metric(&rig, one->metric, one->value);
	}
}

int main(void)
{
	unsetenv("SYSFS_PATH");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_metric_parses_and_finds_its_events),
		cmocka_unit_test(a_sample_has_the_values_worked_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
