// Turns a definition into an entry of a set: its steps, the events that they need, and its words.
#include <math.h>

#include "events/metric_compiler.h"

static struct cy_error *need(struct cy_u32_vec *needs, uint32_t event)
{
	CY_FOR_EACH(known, needs)
		if (*known == event)
			return NULL;
	CY_TRY_ALLOC(cy_u32_vec_push(needs, event));
	return NULL;
}

// Walks the operands from the left, so that the first event is the first that the formula names.
static struct cy_error *find_events(const struct cy_metric_compiler *compiler, uint32_t result,
				    struct cy_u32_vec *needs, bool *uses_time)
{
	CY_AUTO_FREE bool *seen = calloc((size_t)result + 1, sizeof(*seen));
	CY_SCOPED(cy_u32_vec) stack = { 0 };
	CY_TRY_ALLOC(seen && cy_u32_vec_push(&stack, result));
	while (stack.count) {
		uint32_t index = stack.items[--stack.count];
		const struct cy_step *step = &compiler->program.steps.items[index];
		if (seen[index])
			continue;
		seen[index] = true;
		if (step->operation == CY_OP_NAME && step->operands[0] == CY_INPUT_SECONDS)
			*uses_time = true;
		else if (step->operation == CY_OP_NAME)
			CY_TRY(need(needs, step->operands[0] - CY_INPUT_FIRST_EVENT));
		for (unsigned i = cy_step_operand_count(step); i > 0; i--)
			CY_TRY_ALLOC(cy_u32_vec_push(&stack, step->operands[i - 1]));
	}
	return NULL;
}

static struct cy_error *find_needs(struct cy_metric_compiler *compiler, struct cy_metric *metric,
				   uint32_t result)
{
	struct cy_u32_vec *needs = &metric->program->needs;
	bool uses_time = false;
	CY_TRY(find_events(compiler, result, needs, &uses_time));
	for (size_t i = 0; i < needs->count; i++)
		CY_TRY(need(needs, compiler->events.items[needs->items[i]].leader));
	// perf shows the time as an event, which also gives a metric of constants a line to be on.
	if (needs->count && (!uses_time || metric->by_default))
		return NULL;
	uint32_t duration;
	CY_TRY(cy_metric_duration_event(compiler, &duration));
	return need(needs, duration);
}

static struct cy_error *compile(struct cy_metric_compiler *compiler, struct cy_metric *metric,
				struct cy_metric_definition *definition)
{
	struct cy_metric_program *own = metric->program;
	uint32_t result;
	CY_TRY(cy_metric_compile(compiler, definition, &result));
	const struct cy_step *step = &compiler->program.steps.items[result];
	if (definition->builtin && step->operation == CY_OP_NUMBER)
		return cy_error_usage("the kernel offers no events for it on this CPU");
	CY_TRY(cy_program_trace(&compiler->program, result, &own->value));
	CY_TRY(find_needs(compiler, metric, result));
	if (!definition->text.threshold || !*definition->text.threshold)
		return NULL;

	CY_AUTO(cy_error) *err = cy_metric_compile_threshold(compiler, definition, &result);
	if (!err)
		return cy_program_trace(&compiler->program, result, &own->threshold);
	CY_TRY_ALLOC(err != &cy_error_no_memory);
	cy_warn(compiler->context->warnings, "the threshold of %s is not used: %s", metric->name,
		err->message);
	return NULL;
}

bool cy_metric_uses_a_core(const struct cy_metric_compiler *compiler,
			   const struct cy_metric *metric)
{
	CY_FOR_EACH(event, &metric->program->needs)
		if (compiler->events.items[*event].spec.pmu->is_core)
			return true;
	return false;
}

static struct cy_error *describe(struct cy_metric_compiler *compiler, struct cy_metric *metric)
{
	const struct cy_metric_definition *definition = metric->program->definition;
	const struct cy_vendor_metric *text = &definition->text;
	metric->unit = text->unit ? text->unit : "";
	metric->description = text->brief ? text->brief : "";
	metric->level = text->level;
	metric->parent = text->parent;
	metric->decimals = cy_metric_decimals(metric);
	metric->pmu =
		cy_metric_uses_a_core(compiler, metric) ? cy_metric_hybrid_pmu(definition) : NULL;
	metric->label = cy_arena_printf(&compiler->arena, "%s%s%s", metric->unit,
					*metric->unit ? "  " : "", metric->name);
	if (metric->label && metric->pmu)
		metric->label =
			cy_arena_printf(&compiler->arena, "%s [%s]", metric->label, metric->pmu);
	CY_TRY_ALLOC(metric->label);
	return NULL;
}

struct cy_error *cy_metrics_add(struct cy_metrics *set, struct cy_metric_definition *definition,
				bool by_default)
{
	struct cy_metric_compiler *compiler = set->compiler;
	CY_SCOPED(cy_metric) metric = {
		.name = definition->text.name,
		.by_default = by_default,
		.value = NAN,
		.program = CY_ARENA_NEW(&compiler->arena, struct cy_metric_program, 1),
	};
	CY_TRY_ALLOC(metric.program);
	metric.program->definition = definition;
	CY_TRY(compile(compiler, &metric, definition));
	CY_TRY(describe(compiler, &metric));
	CY_FOR_EACH(other, &set->chosen)
		if (strcmp(other->label, metric.label) == 0)
			return NULL;
	CY_TRY_ALLOC(cy_metric_vec_push(&set->chosen, metric));
	metric.program = NULL;
	return NULL;
}
