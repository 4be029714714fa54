// What vendor lists tell the planner and the metrics, and `list` does not show.
#include "events/vendor.h"

#include <stdio.h>

#include "support/unit.h"

static const struct {
	const char *name, *text;
} files[] = {
	{ "mapfile.csv", "ToyProcessor-6-1,V1,/core.json,core\n"
			 "ToyProcessor-6-1,V1,/uncore.json,uncore\n"
			 "ToyProcessor-6-1,V1,/matrix.json,offcore\n"
			 "ToyProcessor-6-1,V1,/metrics.json,metrics\n"
			 "ToyProcessor-6-1,V1,/latency.json,retire latency\n" },
	// json-c takes either kind of quote.
	{ "core.json",
	  "[{'EventName': 'INST_RETIRED.ANY', 'Counter': 'Fixed counter 1'},"
	  " {'EventName': 'OFFCORE_RESPONSE_0.TEA', 'EventCode': '0xB7, 0xBB', 'UMask': '1',"
	  "  'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x30', 'Counter': '0,2',"
	  "  'CounterHTOff': '0,2,7', 'PEBS': '2'}]" },
	{ "uncore.json", "broken" },
	{ "matrix.json",
	  "[{'MATRIX_REQUEST': 'SIP', 'MATRIX_RESPONSE': 'Null', 'MATRIX_VALUE': '0x4 '},"
	  " {'MATRIX_REQUEST': 'Null', 'MATRIX_RESPONSE': 'HOT', 'MATRIX_VALUE': '0x21',"
	  "  'MATRIX_REGISTER': '1'}]" },
	{ "metrics.json", "[{'MetricName': 'Weak', 'Formula': 'a', 'Category': 'TMA', 'Level': 2,"
			  "  'ParentCategory': 'Bad', 'Threshold': {'Formula': 'b > 1',"
			  "  'ThresholdMetrics': [{'Alias': 'b', 'Value': 'old_weak'}]}},"
			  " {'MetricName': 'tma_cold', 'MetricExpr': '1', 'ScaleUnit': '2e3cups',"
			  "  'MetricGroup': 'TopdownL3;tma_L3_group;tma_late_group'}]" },
	{ "latency.json", "{'Data': {'TEA.LATE': {'MIN': 1, 'MEAN': 2.5, 'MAX': 9}}}" },
};

static int open_list(void **state)
{
	static char folder[] = "/tmp/cyclops-vendor-XXXXXX";
	assert_non_null(mkdtemp(folder));
	assert_int_equal(chdir(folder), 0);
	for (size_t i = 0; i < CY_COUNT(files); i++) {
		FILE *file = fopen(files[i].name, "w");
		assert_non_null(file);
		fputs(files[i].text, file);
		fclose(file);
	}
	struct cy_cpu_id id;
	assert_null(cy_cpu_id_parse("ToyProcessor-6-1-5", &id));
	assert_null(cy_vendor_list_create(".", &id, (struct cy_vendor_list **)state));
	return 0;
}

static int close_list(void **state)
{
	cy_vendor_list_destroy(*state);
	for (size_t i = 0; i < CY_COUNT(files); i++)
		unlink(files[i].name);
	CY_AUTO_FREE char *folder = getcwd(NULL, 0);
	return folder ? rmdir(folder) : -1;
}

static void core_events_need_no_uncore_file(void **state)
{
	CY_SCOPED(cy_vendor_event_vec) found = { 0 };
	assert_null(cy_vendor_find_all(*state, cy_text_of("offcore_response.tea"), &found));
	assert_int_equal(found.count, 1);
	CY_FOR_EACH(event, &found) {
		assert_int_equal((*event)->config, 0x1b7);
		assert_int_equal((*event)->config1, 0x30);
		assert_int_equal((*event)->codes[1].event, 0xbb);
		assert_int_equal((*event)->codes[1].msr, 0x1a7);
		assert_int_equal((*event)->counters.general, 0x5);
		assert_int_equal((*event)->counters_smt_off.general, 0x85);
		assert_true((*event)->only_precise);
	}
}

static void fixed_counters_start_at_zero(void **state)
{
	const struct cy_vendor_event *event;
	assert_null(cy_vendor_find(*state, "cpu", true, cy_text_of("inst_retired.any"), &event));
	assert_int_equal(event->counters.fixed, 1);
}

static void boxes_have_numbers(void **state)
{
	const struct cy_vendor_event event = { .pmu = "uncore_imc" };
	assert_true(cy_vendor_event_is_on(&event, "uncore_imc_12", false));
	assert_false(cy_vendor_event_is_on(&event, "uncore_imc_free_running_0", false));
	assert_false(cy_vendor_event_is_on(&event, "cpu", true));
}

static void responses_are_shifted_into_place(void **state)
{
	const struct cy_vendor_matrix *matrix;
	assert_null(cy_vendor_matrix(*state, &matrix));
	assert_int_equal(matrix->requests.items[0].mask, 0x4);
	assert_int_equal(matrix->responses.items[0].mask, 0x210000);
	assert_int_equal(matrix->responses.items[0].registers, 2);
}

static void metrics_know_their_place(void **state)
{
	const struct cy_vendor_metric_vec *metrics;
	assert_null(cy_vendor_metrics(*state, &metrics));
	assert_int_equal(metrics->items[0].level, 2);
	assert_string_equal(metrics->items[0].parent, "Bad");
	assert_string_equal(metrics->items[0].threshold_metrics.items[0].name, "old_weak");
	assert_int_equal(metrics->items[1].level, 3);
	assert_string_equal(metrics->items[1].parent, "tma_late");
	assert_true(metrics->items[1].scale == 2000);
	assert_string_equal(metrics->items[1].unit, "cups");
}

static void latencies_are_found_by_event(void **state)
{
	const struct cy_vendor_latency *latency;
	assert_null(cy_vendor_retire_latency(*state, cy_text_of("tea.late"), &latency));
	assert_true(latency->mean == 2.5);
	assert_null(cy_vendor_retire_latency(*state, cy_text_of("tea.early"), &latency));
	assert_null(latency);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(core_events_need_no_uncore_file),
		cmocka_unit_test(fixed_counters_start_at_zero),
		cmocka_unit_test(boxes_have_numbers),
		cmocka_unit_test(responses_are_shifted_into_place),
		cmocka_unit_test(metrics_know_their_place),
		cmocka_unit_test(latencies_are_found_by_event),
	};
	return cmocka_run_group_tests(tests, open_list, close_list);
}
