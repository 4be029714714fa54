// A set of metrics: its life, and its values. Choosing is in metric_choice.c.
#include <math.h>

#include "events/metric_compiler.h"

struct cy_error *cy_metrics_init(struct cy_metrics *set, struct cy_event_context *context,
				 const struct cy_metric_machine *machine)
{
	*set = (struct cy_metrics){ .compiler = calloc(1, sizeof(*set->compiler)) };
	CY_TRY_ALLOC(set->compiler);
	set->compiler->context = context;
	set->compiler->machine = *machine;
	return NULL;
}

void cy_metric_deinit(struct cy_metric *metric)
{
	cy_u32_vec_deinit(&metric->events);
	if (!metric->program)
		return;
	cy_u32_vec_deinit(&metric->program->value);
	cy_u32_vec_deinit(&metric->program->threshold);
	cy_u32_vec_deinit(&metric->program->needs);
}

void cy_metrics_deinit(struct cy_metrics *set)
{
	CY_FOR_EACH(metric, &set->chosen)
		cy_metric_deinit(metric);
	cy_metric_vec_deinit(&set->chosen);
	cy_string_vec_deinit(&set->left_out);
	CY_AUTO_FREE struct cy_metric_compiler *compiler = CY_STEAL(set->compiler);
	if (!compiler)
		return;
	cy_metric_event_vec_deinit(&compiler->events);
	cy_program_deinit(&compiler->program);
	cy_event_list_deinit(&compiler->parsed);
	cy_arena_deinit(&compiler->arena);
}

// The same event may be in several groups, and each metric takes the count from its own.
static void take_counts(struct cy_metric_compiler *compiler, const struct cy_metric *metric,
			const double *counts)
{
	for (size_t i = 0; i < metric->events.count; i++)
		compiler->inputs[CY_INPUT_FIRST_EVENT + metric->program->needs.items[i]] =
			counts[metric->events.items[i]];
}

int cy_metric_decimals(const struct cy_metric *metric)
{
	int decimals = *metric->unit ? 1 : 2;
	if (metric->program->definition->builtin || metric->unit[0] == '%' || metric->value == 0)
		return decimals;
	// Misses for each instruction, and the like, keep two digits.
	while (decimals < 6 && fabs(metric->value) < pow(10, 1 - decimals))
		decimals++;
	return decimals;
}

void cy_metrics_evaluate(struct cy_metrics *set, const double *counts, double seconds)
{
	struct cy_metric_compiler *compiler = set->compiler;
	if (!compiler || !compiler->inputs)
		return;
	compiler->inputs[CY_INPUT_SECONDS] = seconds;
	// No event is counted for a threshold's sake, but it may use those of any metric.
	CY_FOR_EACH(metric, &set->chosen)
		take_counts(compiler, metric, counts);
	CY_FOR_EACH(metric, &set->chosen) {
		const struct cy_metric_program *own = metric->program;
		take_counts(compiler, metric, counts);
		metric->value = cy_program_run(&compiler->program, &own->value, compiler->inputs) *
				own->definition->text.scale;
		metric->decimals = cy_metric_decimals(metric);
		double passed =
			cy_program_run(&compiler->program, &own->threshold, compiler->inputs);
		if (isnan(passed) || isnan(metric->value))
			metric->verdict = CY_METRIC_UNJUDGED;
		else
			metric->verdict = passed != 0 ? CY_METRIC_BAD : CY_METRIC_GOOD;
	}
}
