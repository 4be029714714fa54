// Brings built-in metrics and those of the vendor's list into one form.
#include "events/metric_compiler.h"

static struct cy_metric_definition define_builtin(const struct cy_builtin_metric *row,
						  struct cy_pmu *core, bool hybrid)
{
	struct cy_vendor_metric text = {
		.name = row->name,
		.pmu = hybrid ? core->name : NULL,
		.brief = row->description,
		.language = CY_METRIC_LINUX,
		.formula = row->formula,
		.groups = row->groups,
		.scale = row->scale,
		.unit = row->unit,
		.threshold = row->threshold,
		.level = strcmp(row->groups, "TopdownL1") == 0,
	};
	return (struct cy_metric_definition){ text, .builtin = true, .core = core };
}

// Each is defined once for each kind of core.
struct cy_error *cy_metric_load_builtin(struct cy_metric_compiler *compiler)
{
	struct cy_metric_definitions *all = &compiler->builtin;
	if (all->items)
		return NULL;
	struct cy_pmu_vec *pmus;
	CY_TRY(cy_event_context_pmus(compiler->context, &pmus));
	size_t cores = 0, rows = 0;
	while (cores < pmus->count && pmus->items[cores].is_core)
		cores++;
	while (cy_builtin_metric_at(rows))
		rows++;

	size_t kinds = CY_MAX(cores, 1);
	all->items = CY_ARENA_NEW(&compiler->arena, struct cy_metric_definition, rows * kinds);
	CY_TRY_ALLOC(all->items);
	for (size_t kind = 0; kind < kinds; kind++)
		for (size_t row = 0; row < rows; row++)
			all->items[all->count++] =
				define_builtin(cy_builtin_metric_at(row),
					       cores ? &pmus->items[kind] : NULL, cores > 1);
	return NULL;
}

struct cy_error *cy_metric_load_listed(struct cy_metric_compiler *compiler)
{
	struct cy_metric_definitions *all = &compiler->listed;
	if (all->items)
		return NULL;
	struct cy_vendor_list *list;
	const struct cy_vendor_metric_vec *metrics;
	CY_TRY(cy_event_context_vendor_list(compiler->context, &list));
	CY_TRY(cy_vendor_metrics(list, &metrics));
	all->items =
		CY_ARENA_NEW(&compiler->arena, struct cy_metric_definition, metrics->count + 1);
	CY_TRY_ALLOC(all->items);
	CY_FOR_EACH(metric, metrics)
		if (!metric->is_common || !cy_is_builtin_metric(metric->name))
			all->items[all->count++].text = *metric;
	return NULL;
}

const char *cy_metric_hybrid_pmu(const struct cy_metric_definition *definition)
{
	const char *pmu = definition->text.pmu;
	return pmu && (definition->builtin || cy_starts_with(pmu, "cpu_")) ? pmu : NULL;
}
