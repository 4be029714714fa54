// The text of -e, the formulas of metrics, and vendors' lists.
#include <unistd.h>

#include "events/catalog.h"
#include "events/metric_compiler.h"
#include "fuzz.h"

static struct cy_error *parse_events(struct cy_event_context *context, const char *text,
				     size_t *found)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_TRY(cy_event_list_parse(&list, context, text));
	CY_FOR_EACH(spec, &list.specs)
		fuzz_read_string(spec->name);
	*found += list.specs.count;
	return NULL;
}

static void describe_machine(void)
{
	fuzz_write("tracefs/events/sched/sched_switch/id", cy_text_of("316\n"));
	fuzz_write("lists/mapfile.csv", cy_text_of("GenuineIntel-6-.*,V1,/core.json,core\n"
						   "GenuineIntel-6-.*,V1,/matrix.json,offcore\n"));
	fuzz_write("lists/core.json",
		   cy_text_of("[{'EventName': 'TOY.A', 'EventCode': '0x11', 'UMask': '1'},"
			      "{'EventName': 'OFFCORE_RESPONSE', 'EventCode': '0xB7, 0xBB',"
			      " 'UMask': '1', 'Offcore': '1'}]"));
	fuzz_write("lists/matrix.json",
		   cy_text_of("[{'MATRIX_REQUEST': 'READ', 'MATRIX_RESPONSE': 'Null',"
			      " 'MATRIX_VALUE': '0x1', 'MATRIX_REGISTER': '0,1'},"
			      "{'MATRIX_REQUEST': 'Null', 'MATRIX_RESPONSE': 'FAR',"
			      " 'MATRIX_VALUE': '0x4', 'MATRIX_REGISTER': '0'}]"));
}

// On a hybrid CPU, and on a plain one.
struct cy_error *fuzz_events(struct cy_text input, size_t *found)
{
	if (access("lists", F_OK) != 0)
		describe_machine();
	CY_AUTO_FREE char *text = strndup(input.start, input.length);
	CY_TRY_ALLOC(text);
	CY_SCOPED(cy_event_context) hybrid = { "GenuineIntel-6-97-2", &fuzz_warnings };
	CY_SCOPED(cy_event_context) plain = { "GenuineIntel-6-5E-3", &fuzz_warnings };
	cy_error_destroy(parse_events(&hybrid, text, found));
	return parse_events(&plain, text, found);
}

struct formula {
	struct cy_resolver resolver;
	struct cy_program program;
};

static void formula_deinit(struct formula *formula)
{
	cy_program_deinit(&formula->program);
}

static const double inputs[] = { 0, 1, -2.5, 1e300, __builtin_nan("") };

static struct cy_error *resolve(struct cy_resolver *resolver, const struct cy_expression *name,
				uint32_t *ret)
{
	return cy_program_input(&CY_CONTAINER_OF(resolver, struct formula, resolver)->program,
				(uint32_t)(strlen(name->name) % CY_COUNT(inputs)), ret);
}

struct cy_error *fuzz_metrics(struct cy_text input, size_t *found)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *text = cy_arena_copy(&arena, input.start, input.length);
	CY_TRY_ALLOC(text);
	const struct cy_expression *expression;
	CY_TRY(cy_expression_parse(&arena, text, &expression));
	CY_SCOPED(formula) formula = { { resolve } };
	uint32_t result;
	CY_TRY(cy_program_compile(&formula.program, expression, &formula.resolver, &result));
	CY_SCOPED(cy_u32_vec) trace = { 0 };
	CY_TRY(cy_program_trace(&formula.program, result, &trace));
	cy_program_run(&formula.program, &trace, inputs);
	*found += trace.count;
	return NULL;
}

static struct cy_error *use_events(struct cy_event_context *context, size_t *found)
{
	struct cy_catalog_query query = { CY_CATEGORY_PMU, .deprecated = true };
	CY_SCOPED(cy_catalog) catalog = { 0 };
	CY_TRY(cy_catalog_add_events(&catalog, context, &query));
	CY_FOR_EACH(event, &catalog.events)
		cy_error_destroy(parse_events(context, event->name, found));
	return NULL;
}

static struct cy_error *use_metrics(struct cy_event_context *context, struct cy_vendor_list *list)
{
	CY_SCOPED(cy_catalog) catalog = { 0 };
	CY_TRY(cy_catalog_add_metrics(&catalog, context,
				      &(struct cy_catalog_query){ CY_CATEGORY_METRIC }));
	struct cy_metric_machine machine = {
		.smt = true, .cpus = 8, .cores = 4, .dies = 1, .packages = 1, .tsc_hz = 2e9
	};
	CY_SCOPED(cy_metrics) set = { 0 };
	CY_TRY(cy_metrics_init(&set, context, &machine));
	const struct cy_vendor_metric_vec *metrics;
	CY_TRY(cy_vendor_metrics(list, &metrics));
	CY_FOR_EACH(metric, metrics)
		cy_error_destroy(cy_metrics_choose(&set, metric->name));
	cy_error_destroy(cy_metrics_choose_topdown(&set, 6));
	return NULL;
}

// The parts are a CPU's ID and then these files, which the map may use in either layout.
struct cy_error *fuzz_vendor_list(struct cy_text input, size_t *found)
{
	static const char *const paths[] = {
		"lists/mapfile.csv",	   "lists/model/core.json", "lists/model/metrics.json",
		"lists/model/uncore.json", "lists/standard.json",   "lists/model/metricgroups.json",
	};
	struct cy_text id = fuzz_take_part(&input);
	CY_AUTO_FREE char *cpu = strndup(id.start, id.length);
	CY_TRY_ALLOC(cpu);
	for (size_t i = 0; i < CY_COUNT(paths); i++)
		fuzz_write(paths[i], fuzz_take_part(&input));
	CY_SCOPED(cy_event_context) context = { cpu, &fuzz_warnings };
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(&context, &list));
	if (!list)
		return NULL;
	CY_TRY(use_events(&context, found));
	CY_TRY(use_metrics(&context, list));
	const struct cy_vendor_matrix *matrix;
	return cy_vendor_matrix(list, &matrix);
}
