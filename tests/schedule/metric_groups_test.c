// Choosing, grouping and evaluating metrics, with the invented lists of events/metric-lists.
#include "support/metrics.h"

#include "render/topdown.h"

#define LINUX "events/metric-lists/linux"
#define PERFMON "events/metric-lists/perfmon"
#define NO_LIST "events/metric-lists/linux/arch/x86/invented"
#define SKYLAKE "GenuineIntel-6-5E"

static const struct given toys[] = {
	{ "TOY.A", 60 },
	{ "TOY.B", 240 },
	{ "TOY.C", 48 },
	{ 0 },
};

// Groups are written in braces, as for -e.
static void check_events(const struct rig *rig, const char *expected)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (size_t i = 0; i < rig->list.specs.count; i++) {
		const struct cy_event_spec *spec = &rig->list.specs.items[i];
		size_t size = cy_event_group_size(&rig->list, spec->leader);
		cy_out_printf(&out, "%s%s%s%s", i ? "," : "",
			      size > 1 && i == spec->leader ? "{" : "", spec->name,
			      size > 1 && i == spec->leader + size - 1 ? "}" : "");
	}
	assert_string_equal(cy_out_contents(&out).start, expected);
}

static void check_grouping(const char *names, bool smt, const char *expected)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, LINUX, SKYLAKE, smt);
	rig_choose(&rig, names);
	check_events(&rig, expected);
}

static void check_refusal(const char *lists, const char *names, const char *words)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, lists, SKYLAKE, true);
	CY_AUTO(cy_error) *err = cy_metrics_choose(&rig.set, names);
	if (!err || !(strstr(err->message, words) || (err->advice && strstr(err->advice, words))))
		fail_msg("%s: %s", names, err ? err->message : "no error");
}

static void groups_are_shared_while_they_fit(void **state)
{
	check_grouping("ab,bc,AB", true, "{TOY.A,TOY.B,TOY.C}");
	check_grouping("bc,cdef", true, "{TOY.C,TOY.D,TOY.E,TOY.F},{TOY.B,TOY.C}");
	check_grouping("bc,cdef", false, "{TOY.C,TOY.D,TOY.E,TOY.F,TOY.B}");
	check_grouping("all_six,bc", true, "{TOY.B,TOY.C},TOY.A,TOY.D,TOY.E,TOY.F");
}

static void constraints_and_constants_decide_the_events(void **state)
{
	check_grouping("apart", true, "TOY.A,TOY.B");
	check_grouping("apart_with_watchdog", true, "TOY.A,TOY.B");
	check_grouping("by_smt", true, "TOY.A");
	check_grouping("by_smt", false, "TOY.B");
	check_grouping("optional", true, "cpu/TOY.A,cmask=2/,duration_time");

	CY_SCOPED(rig) rig;
	rig_init(&rig, LINUX, SKYLAKE, true);
	rig.machine.watchdog = false;
	rig_choose(&rig, "apart_with_watchdog");
	check_events(&rig, "{TOY.A,TOY.B}");
}

static void a_metric_reads_its_own_group(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, LINUX, SKYLAKE, true);
	rig_choose(&rig, "bc,cdef,all_six");
	check_events(&rig, "{TOY.C,TOY.D,TOY.E,TOY.F},{TOY.B,TOY.C},TOY.A");
	cy_metrics_evaluate(&rig.set, (double[]){ 1, 2, 3, 4, 50, 10, 7 }, 1);
	check_metric(&rig, "bc", 5);
	check_metric(&rig, "cdef", 10);
	assert_int_equal(rig_metric(&rig, "bc")->shown_on, 4);
	assert_false(rig_metric(&rig, "cdef")->split);
	assert_true(rig_metric(&rig, "all_six")->split);
}

static void values_units_and_thresholds(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, LINUX, SKYLAKE, true);
	rig_choose(&rig, "pairs, abc, cdef");
	rig_evaluate(&rig, toys);
	check_metric(&rig, "ab", 25);
	check_metric(&rig, "abc", 1.25);
	assert_true(isnan(rig_metric(&rig, "cdef")->value));
	assert_string_equal(rig_metric(&rig, "ab")->label, "%  ab");
	assert_int_equal(rig_metric(&rig, "ab")->verdict, CY_METRIC_BAD);
	assert_int_equal(rig_metric(&rig, "bc")->verdict, CY_METRIC_UNJUDGED);
	assert_int_equal(rig.set.left_out.count, 1);
	assert_non_null(strstr(rig.set.left_out.items[0], "lacking"));

	rig_evaluate(&rig, (struct given[]){ { "TOY.A", 1 }, { "TOY.B", 10 }, { 0 } });
	assert_int_equal(rig_metric(&rig, "ab")->verdict, CY_METRIC_GOOD);
	rig_evaluate(&rig, (struct given[]){ { "TOY.A", 9 }, { "TOY.B", 10 }, { 0 } });
	assert_int_equal(rig_metric(&rig, "ab")->verdict, CY_METRIC_UNJUDGED);
}

static void mistakes_are_explained(void **state)
{
	check_refusal(LINUX, "hen", "hen is defined in terms of itself");
	check_refusal(LINUX, "lacking", "TOY.GONE");
	check_refusal(LINUX, "Pares", "Pairs");
	check_refusal(LINUX, "insn_per_cycel", "insn_per_cycle");
	check_refusal(LINUX, " , ", "empty");
	check_refusal(NO_LIST, "Memory_Bound", "events fetch");
	check_refusal(PERFMON, "Odd_Suffix", "':sideways'");
}

static void perfmon_suffixes_become_terms(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, PERFMON, SKYLAKE, true);
	rig_choose(&rig, "Suffixes");
	const struct cy_event_spec *specs = rig.list.specs.items;
	assert_int_equal(rig.list.specs.count, 3);
	assert_int_equal(specs[0].attr.config, 0x0c840111);
	assert_int_equal(specs[1].attr.config, 0x8011);
	assert_true(specs[1].attr.exclude_user && !specs[1].attr.exclude_kernel);
	assert_true(specs[2].attr.exclude_kernel && !specs[2].attr.exclude_user);
}

static void perfmon_constants_and_thresholds(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, PERFMON, SKYLAKE, true);
	rig_choose(&rig, "Constants,Hertz,Info_Ticks,Delay,Share");
	rig_evaluate(&rig, toys);
	check_metric(&rig, "Constants", 40);
	check_metric(&rig, "Hertz", 2e9);
	check_metric(&rig, "Info_Ticks", 1e9);
	check_metric(&rig, "Delay", 150);
	check_metric(&rig, "Share", 25);
	assert_int_equal(rig_metric(&rig, "Share")->verdict, CY_METRIC_BAD);
}

static void default_metrics_bring_each_event_once(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, NO_LIST, "zen4", true);
	must(cy_metrics_choose_default(&rig.set, 0));
	rig_place(&rig);
	assert_false(rig.context.sought_vendor_list);
	check_events(&rig, "context-switches,cpu-migrations,page-faults,task-clock,"
			   "branch-misses,branches,cpu-cycles,instructions");
	cy_metrics_evaluate(&rig.set, (double[]){ 5, 1, 50, 25e7, 2e6, 1e8, 75e7, 15e8 }, 0.5);
	check_metric(&rig, "cs_per_second", 20);
	check_metric(&rig, "CPUs_utilized", 0.5);
	check_metric(&rig, "branch_miss_rate", 2);
	check_metric(&rig, "branch_frequency", 400);
	check_metric(&rig, "cycles_frequency", 3);
	check_metric(&rig, "insn_per_cycle", 2);
	assert_int_equal(rig_metric(&rig, "insn_per_cycle")->shown_on, 7);
}

static void each_kind_of_core_has_its_own_ratio(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, NO_LIST, "alderlake", true);
	rig_choose(&rig, "insn_per_cycle,cs_per_second");
	check_events(&rig,
		     "{cpu_core/instructions/,cpu_core/cpu-cycles/},"
		     "{cpu_atom/instructions/,cpu_atom/cpu-cycles/},context-switches,task-clock");
	assert_int_equal(rig.set.chosen.count, 3);
	assert_string_equal(rig.set.chosen.items[1].pmu, "cpu_atom");
}

static void level_one_needs_no_list(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, NO_LIST, "sapphirerapids", true);
	must(cy_metrics_choose_topdown(&rig.set, 1));
	rig_place(&rig);
	check_events(&rig,
		     "{slots,topdown-fe-bound,topdown-retiring,topdown-bad-spec,topdown-be-bound}");
	cy_metrics_evaluate(&rig.set, (double[]){ 1000, 100, 300, 50, 550 }, 1);
	check_metric(&rig, "tma_frontend_bound", 10);
	check_metric(&rig, "tma_retiring", 30);
	check_metric(&rig, "tma_bad_speculation", 5);
	check_metric(&rig, "tma_backend_bound", 55);
}

static void level_one_before_ice_lake_uses_the_scales(void **state)
{
	static const struct cy_pmu_event events[] = {
		{ "topdown-total-slots", "event=0x3c", .scale = 4 },
		{ "topdown-recovery-bubbles", "event=0x21", .scale = 4 },
		{ "topdown-slots-issued", "event=0x22", .scale = 1 },
		{ "topdown-slots-retired", "event=0x23", .scale = 1 },
		{ "topdown-fetch-bubbles", "event=0x24", .scale = 1 },
	};
	CY_SCOPED(rig) rig;
	rig_init(&rig, NO_LIST, SKYLAKE, false);
	struct cy_pmu_vec *pmus;
	must(cy_event_context_pmus(&rig.context, &pmus));
	pmus->items[0].events = events;
	pmus->items[0].event_count = CY_COUNT(events);
	rig_choose(&rig, "TopdownL1");
	assert_int_equal(cy_event_group_size(&rig.list, 0), 5);
	const struct given counts[] = {
		{ "topdown-total-slots", 250 },	  { "topdown-recovery-bubbles", 10 },
		{ "topdown-slots-issued", 400 },  { "topdown-slots-retired", 350 },
		{ "topdown-fetch-bubbles", 120 }, { 0 },
	};
	rig_evaluate(&rig, counts);
	check_metric(&rig, "tma_frontend_bound", 12);
	check_metric(&rig, "tma_bad_speculation", 9);
	check_metric(&rig, "tma_retiring", 35);
	check_metric(&rig, "tma_backend_bound", 44);
}

static void the_tree_marks_the_bottleneck(void **state)
{
	CY_SCOPED(rig) rig;
	rig_init(&rig, LINUX, SKYLAKE, true);
	must(cy_metrics_choose_topdown(&rig.set, 2));
	rig_place(&rig);
	rig_evaluate(&rig, (struct given[]){ { "TOY.A", 60 },
					     { "TOY.B", 40 },
					     { "TOY.C", 48 },
					     { "TOY.F", 200 },
					     { 0 } });
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_render_topdown(&out, &rig.set);
	assert_string_equal(cy_out_contents(&out).start,
			    " Top-down:\n\n"
			    "   waiting        30.0%  ########.................  high\n"
			    "     for_memory   24.0%  ######...................  <== bottleneck\n"
			    "     for_ports        ?  not measured\n"
			    "   working        20.0%  #####....................\n\n"
			    " for_memory: Slots spent waiting for loads.\n\n");
}

int main(void)
{
	unsetenv("SYSFS_PATH");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_are_shared_while_they_fit),
		cmocka_unit_test(constraints_and_constants_decide_the_events),
		cmocka_unit_test(a_metric_reads_its_own_group),
		cmocka_unit_test(values_units_and_thresholds),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(perfmon_suffixes_become_terms),
		cmocka_unit_test(perfmon_constants_and_thresholds),
		cmocka_unit_test(default_metrics_bring_each_event_once),
		cmocka_unit_test(each_kind_of_core_has_its_own_ratio),
		cmocka_unit_test(level_one_needs_no_list),
		cmocka_unit_test(level_one_before_ice_lake_uses_the_scales),
		cmocka_unit_test(the_tree_marks_the_bottleneck),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
