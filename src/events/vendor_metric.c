#include "events/vendor_entries.h"

// An array of objects, each with an "Alias" and what it stands for.
static struct cy_vendor_aliases read_aliases(struct cy_vendor_entry *entry, const char *key,
					     const char *name_key)
{
	struct json_object *array = cy_entry_value(entry, key);
	if (array && !json_object_is_type(array, json_type_array))
		cy_entry_fail(entry, cy_error_new("%s should be an array", key));
	size_t count = array && !entry->error ? json_object_array_length(array) : 0;
	if (!count)
		return (struct cy_vendor_aliases){ 0 };
	struct cy_vendor_alias *aliases = cy_entry_allocated(
		entry, CY_ARENA_NEW(entry->arena, struct cy_vendor_alias, count));
	for (size_t i = 0; aliases && i < count && !entry->error; i++) {
		struct cy_vendor_entry pair = { .arena = entry->arena };
		cy_entry_add(&pair, json_object_array_get_idx(array, i));
		aliases[i].alias = cy_entry_string(&pair, "Alias");
		aliases[i].name = cy_entry_string(&pair, name_key);
		if (!aliases[i].alias || !aliases[i].name)
			cy_entry_fail(&pair, cy_error_new("expected an Alias and a %s", name_key));
		if (pair.error)
			cy_entry_fail(entry, cy_error_wrap(pair.error, "%s", key));
	}
	return (struct cy_vendor_aliases){ aliases, count };
}

static void read_threshold(struct cy_vendor_entry *entry, struct cy_vendor_metric *metric)
{
	struct json_object *object = cy_entry_value(entry, "Threshold");
	if (!object)
		return;
	struct cy_vendor_entry threshold = { .arena = entry->arena };
	cy_entry_add(&threshold, object);
	metric->threshold = cy_entry_string(&threshold, "Formula");
	metric->threshold_metrics = read_aliases(&threshold, "ThresholdMetrics", "Value");
	if (threshold.error)
		cy_entry_fail(entry, cy_error_wrap(threshold.error, "Threshold"));
}

static void read_perfmon(struct cy_vendor_entry *entry, struct cy_vendor_metric *metric)
{
	metric->language = CY_METRIC_PERFMON;
	metric->formula = cy_entry_string(entry, "Formula");
	metric->legacy_name = cy_entry_string(entry, "LegacyName");
	metric->events = read_aliases(entry, "Events", "Name");
	metric->constants = read_aliases(entry, "Constants", "Name");
	metric->category = cy_entry_string(entry, "Category");
	metric->parent = cy_entry_string(entry, "ParentCategory");
	metric->unit = cy_entry_string(entry, "UnitOfMeasure");
	if (metric->unit && strcasecmp(metric->unit, "percent") == 0)
		metric->unit = "%";
	read_threshold(entry, metric);
	// Every metric claims a level, even those that only stand beside the tree.
	if (metric->category && strcasecmp(metric->category, "TMA") == 0 &&
	    strncasecmp(metric->name, "Info_", 5) != 0 &&
	    strncasecmp(metric->name, "Bottleneck_", 11) != 0)
		metric->level = (unsigned)cy_entry_number(entry, "Level");
}

static void find_place_in_tree(struct cy_vendor_entry *entry, struct cy_vendor_metric *metric)
{
	static const char suffix[] = "_group";
	struct cy_text rest = cy_text_of(metric->groups ?: ""), group, parent = { 0 };
	while (cy_text_take_item(&rest, ';', &group)) {
		struct cy_text tail = group;
		uint64_t level;
		if (cy_text_take_prefix(&tail, "TopdownL") ||
		    cy_text_take_prefix(&tail, "PipelineL")) {
			if (cy_text_to_number(tail, &level))
				metric->level = (unsigned)level;
		} else if (!cy_text_take_prefix(&tail, "tma_L") && group.length > strlen(suffix)) {
			size_t length = group.length - strlen(suffix);
			if (memcmp(group.start + length, suffix, strlen(suffix)) == 0)
				parent = (struct cy_text){ group.start, length };
		}
	}
	if (metric->level > 1 && parent.length)
		metric->parent = cy_entry_allocated(
			entry, cy_arena_copy(entry->arena, parent.start, parent.length));
}

static void read_linux(struct cy_vendor_entry *entry, struct cy_vendor_metric *metric)
{
	metric->language = CY_METRIC_LINUX;
	metric->formula = cy_entry_string(entry, "MetricExpr");
	metric->scale = cy_entry_real(entry, "ScaleUnit", 1, &metric->unit);
	metric->scale_unit = cy_entry_string(entry, "ScaleUnit");
	metric->threshold = cy_entry_string(entry, "MetricThreshold");
	metric->constraint = cy_entry_string(entry, "MetricConstraint");
	metric->default_group = cy_entry_string(entry, "DefaultMetricgroupName");
	find_place_in_tree(entry, metric);
}

bool cy_vendor_read_metric(struct cy_vendor_entry *entry, const struct cy_vendor_source *source,
			   struct cy_vendor_metric *metric)
{
	*metric = (struct cy_vendor_metric){
		.name = cy_entry_string(entry, "MetricName"),
		.scale = 1,
		.is_common = source->is_common,
	};
	if (!metric->name)
		return false;
	const char *pmu = cy_vendor_read_pmu(entry, source);
	metric->pmu = pmu && strcmp(pmu, "cpu") != 0 ? pmu : NULL;
	metric->brief = cy_entry_string(entry, "BriefDescription");
	metric->description = cy_entry_string(entry, "PublicDescription");
	metric->groups = cy_entry_string(entry, "MetricGroup");
	if (cy_entry_value(entry, "MetricExpr"))
		read_linux(entry, metric);
	else
		read_perfmon(entry, metric);
	if (!metric->formula)
		cy_entry_fail(entry, cy_error_new("a metric has neither MetricExpr nor Formula"));
	return !entry->error;
}
