#include "base/out.h"
#include "events/catalog.h"
#include "events/metrics.h"
#include "events/vendor.h"

struct gathering {
	struct cy_catalog *catalog;
	const struct cy_catalog_query *query;
	struct cy_vendor_list *list;
};

static struct cy_error *add_to_group(struct gathering *gathering, struct cy_catalog_metric metric,
				     struct cy_text group)
{
	struct cy_catalog *catalog = gathering->catalog;
	CY_TRY_ALLOC(metric.group = cy_arena_copy(&catalog->arena, group.start, group.length));
	if (!cy_catalog_wants(gathering->query, CY_CATEGORY_METRIC, metric.name) &&
	    !cy_catalog_wants(gathering->query, CY_CATEGORY_METRIC, metric.group))
		return NULL;
	CY_TRY(cy_vendor_describe_group(gathering->list, group, &metric.group_description));
	CY_TRY_ALLOC(cy_catalog_metric_vec_push(&catalog->metrics, metric));
	return NULL;
}

static struct cy_error *add(struct gathering *gathering, struct cy_catalog_metric metric,
			    const char *groups)
{
	const char *pmu = gathering->query->pmu;
	if (pmu && !cy_pmu_is_called(&(struct cy_pmu){ metric.pmu ?: "cpu" }, pmu))
		return NULL;
	struct cy_text rest = cy_text_of(groups ?: ""), group;
	if (!cy_text_take_item(&rest, ';', &group))
		return add_to_group(gathering, metric, cy_text_of(""));
	do
		CY_TRY(add_to_group(gathering, metric, group));
	while (cy_text_take_item(&rest, ';', &group));
	return NULL;
}

static struct cy_error *spell_aliases(struct cy_arena *arena, const struct cy_vendor_metric *metric,
				      const char **ret)
{
	CY_SCOPED(cy_out) text;
	cy_out_init_memory(&text);
	CY_FOR_EACH(event, &metric->events)
		cy_out_printf(&text, ", %s = %s", event->alias, event->name);
	CY_FOR_EACH(constant, &metric->constants)
		cy_out_printf(&text, ", %s = %s", constant->alias, constant->name);
	CY_TRY(cy_out_flush(&text));
	struct cy_text all = cy_out_contents(&text);
	if (cy_text_take_prefix(&all, ", "))
		CY_TRY_ALLOC(*ret = cy_arena_strdup(arena, all.start));
	return NULL;
}

static struct cy_error *add_listed(struct gathering *gathering,
				   const struct cy_vendor_metric *listed)
{
	struct cy_arena *arena = &gathering->catalog->arena;
	struct cy_catalog_metric metric = {
		.name = listed->name,
		.pmu = listed->pmu,
		.brief = listed->brief,
		.description = listed->description,
		.formula = listed->formula,
		.threshold = listed->threshold,
		.scale_unit = listed->scale_unit,
	};
	if (!metric.scale_unit && listed->unit)
		CY_TRY_ALLOC(metric.scale_unit = cy_arena_printf(arena, "1%s", listed->unit));
	CY_TRY(spell_aliases(arena, listed, &metric.aliases));
	return add(gathering, metric, listed->groups);
}

static struct cy_error *add_builtin(struct gathering *gathering,
				    const struct cy_builtin_metric *builtin)
{
	struct cy_catalog_metric metric = {
		.name = builtin->name,
		.brief = builtin->description,
		.formula = builtin->formula,
		.threshold = builtin->threshold,
	};
	if (builtin->unit && *builtin->unit)
		CY_TRY_ALLOC(metric.scale_unit = cy_arena_printf(&gathering->catalog->arena, "%g%s",
								 builtin->scale, builtin->unit));
	return add(gathering, metric, builtin->groups);
}

// Of two metrics with one name, the built-in one is meant, except in the top-down tree.
static bool is_in_tree(const struct cy_vendor_metric_vec *metrics, const char *name)
{
	CY_FOR_EACH(metric, metrics)
		if (metric->level && strcasecmp(metric->name, name) == 0)
			return true;
	return false;
}

static int compare_metrics(const void *left, const void *right)
{
	const struct cy_catalog_metric *a = left, *b = right;
	return strcmp(a->group, b->group) ?: strcmp(a->name, b->name) ?: strcmp(a->pmu ?: "", b->pmu ?: "");
}

struct cy_error *cy_catalog_add_metrics(struct cy_catalog *catalog,
					struct cy_event_context *context,
					const struct cy_catalog_query *query)
{
	if (!cy_catalog_searches(query, CY_CATEGORY_METRIC))
		return NULL;
	struct gathering gathering = { catalog, query };
	CY_TRY(cy_event_context_vendor_list(context, &gathering.list));
	const struct cy_vendor_metric_vec *listed;
	CY_TRY(cy_vendor_metrics(gathering.list, &listed));
	CY_FOR_EACH(metric, listed)
		if (metric->level || !cy_is_builtin_metric(metric->name))
			CY_TRY(add_listed(&gathering, metric));
	const struct cy_builtin_metric *builtin;
	for (size_t i = 0; (builtin = cy_builtin_metric_at(i)); i++)
		if (!is_in_tree(listed, builtin->name))
			CY_TRY(add_builtin(&gathering, builtin));
	cy_catalog_metric_vec_sort(&catalog->metrics, compare_metrics);
	return NULL;
}
