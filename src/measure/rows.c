#include "measure/rows.h"

#include <math.h>

#include "events/modifiers.h"

struct builder {
	struct cy_rows *rows;
	struct cy_roster *roster;
	const struct cy_places *places;
	const struct cy_counts *counts;
	const struct cy_row_options *options;
	struct cy_figure *figures; // for each place, all metrics in the order of their events
};

static bool is_cycles(const struct cy_event_spec *spec)
{
	return spec->attr.type == PERF_TYPE_HARDWARE &&
	       (uint32_t)spec->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

bool cy_roster_shows(const struct cy_roster *roster, size_t event)
{
	if (event < roster->written)
		return true;
	// As in perf, the line of cycles stays to tell of all the hardware events that are missing.
	bool hopeless =
		roster->fates[event].unsupported && !is_cycles(&roster->list.specs.items[event]);
	bool serves_default = false;
	CY_FOR_EACH(metric, &roster->metrics.chosen) {
		if (metric->shown_on == event && (!metric->by_default || !hopeless))
			return true;
		CY_FOR_EACH(used, &metric->events) {
			if (*used == event && !metric->by_default)
				return true;
			serves_default |= *used == event;
		}
	}
	return !serves_default && !roster->list.specs.items[event].implied;
}

struct cy_error *cy_roster_evaluate(struct cy_roster *roster, const struct cy_counts *counts,
				    size_t place)
{
	CY_AUTO_FREE double *values = calloc(counts->events + 1, sizeof(*values));
	CY_TRY_ALLOC(values);
	for (size_t event = 0; event < counts->events; event++) {
		// The same time passes in every place, though only the first shows it.
		bool is_clock = roster->list.specs.items[event].tool == CY_TOOL_DURATION_TIME;
		const struct cy_count *count = cy_counts_at(counts, event, is_clock ? 0 : place);
		values[event] = count->state == CY_COUNT_TAKEN ? count->value : NAN;
	}
	cy_metrics_evaluate(&roster->metrics, values, counts->seconds.mean);
	return NULL;
}

static int compare_figures(const void *left, const void *right)
{
	const struct cy_figure *a = left, *b = right;
	return CY_COMPARE(a->metric->shown_on, b->metric->shown_on)
		       ?: CY_COMPARE(a->metric, b->metric);
}

static struct cy_error *compute_figures(struct builder *builder)
{
	const struct cy_metric_vec *metrics = &builder->roster->metrics.chosen;
	struct cy_figure *next = CY_ARENA_NEW(&builder->rows->arena, struct cy_figure,
					      metrics->count * builder->counts->places + 1);
	CY_TRY_ALLOC(builder->figures = next);
	for (size_t place = 0; metrics->count && place < builder->counts->places; place++) {
		CY_TRY(cy_roster_evaluate(builder->roster, builder->counts, place));
		CY_FOR_EACH(metric, metrics)
			*next++ = (struct cy_figure){ metric, metric->value, metric->verdict };
		qsort(next - metrics->count, metrics->count, sizeof(*next), compare_figures);
	}
	return NULL;
}

static struct cy_row row_with_figures(const struct builder *builder, size_t place)
{
	size_t count = builder->roster->metrics.chosen.count;
	return (struct cy_row){ .place = &builder->places->all.items[place],
				.figures = builder->figures + place * count,
				.figure_count = count };
}

static void keep_figures_of(struct cy_row *row, size_t event)
{
	for (; row->figure_count && row->figures->metric->shown_on < event; row->figure_count--)
		row->figures++;
	while (row->figure_count && row->figures[row->figure_count - 1].metric->shown_on > event)
		row->figure_count--;
}

// The event on whose row this one is counted: the boxes of an uncore unit share one.
static size_t owner_of(const struct builder *builder, size_t event)
{
	const struct cy_event_spec *spec = &builder->roster->list.specs.items[event];
	if (builder->places->kind == CY_AGGREGATE_CPU ||
	    (spec->pmu->is_core && !builder->options->merge_hybrid))
		return event;
	CY_FOR_EACH(metric, &builder->roster->metrics.chosen)
		if (metric->shown_on == event)
			return event;
	return spec->item;
}

// "PMU/name/", whichever PMU or pattern the name had.
static const char *name_with_pmu(struct cy_arena *arena, const struct cy_event_spec *spec)
{
	const char *slash = strchr(spec->name, '/');
	if (slash &&
	    cy_pmu_is_called(spec->pmu,
			     cy_arena_copy(arena, spec->name, (size_t)(slash - spec->name)) ?: ""))
		return cy_arena_printf(arena, "%s%s", spec->pmu->name, slash);
	return slash ? spec->name : cy_arena_printf(arena, "%s/%s/", spec->pmu->name, spec->name);
}

static const char *name_of(const struct builder *builder, size_t event)
{
	const struct cy_event_spec *spec = &builder->roster->list.specs.items[event];
	struct cy_arena *arena = &builder->rows->arena;
	const char *name = spec->name;
	if (builder->places->kind != CY_AGGREGATE_CPU)
		name = spec->pmu->is_core && builder->options->merge_hybrid && !spec->renamed
			       ? spec->written
			       : name;
	else if (!spec->renamed && (spec->tool || cy_event_is_uncore(spec)))
		name = name_with_pmu(arena, spec);
	if (!name || !builder->roster->fates[event].denied_kernel ||
	    builder->roster->fates[event].failure)
		return name;
	return cy_name_for_user_only(arena, name);
}

static struct cy_count merged_count(const struct builder *builder, size_t event, size_t place)
{
	const struct cy_event_spec *specs = builder->roster->list.specs.items;
	struct cy_count sum = { 0 };
	for (size_t i = event; i < builder->counts->events; i++) {
		if (i != event && (specs[i].item != event || owner_of(builder, i) != event))
			continue;
		struct cy_count part = *cy_counts_at(builder->counts, i, place);
		part.value *= specs[i].scale;
		part.deviation *= specs[i].scale;
		cy_count_add(&sum, &part);
	}
	return sum;
}

static struct cy_error *add_event(struct builder *builder, size_t event)
{
	const struct cy_event_spec *spec = &builder->roster->list.specs.items[event];
	const char *name = name_of(builder, event);
	CY_TRY_ALLOC(name);
	for (size_t place = 0; place < builder->counts->places; place++) {
		struct cy_row row = row_with_figures(builder, place);
		keep_figures_of(&row, event);
		row.name = name;
		row.unit = spec->tool ? "" : spec->unit; // perf gives their nanoseconds no unit
		row.cgroup =
			builder->roster->cgroups ? builder->roster->cgroups[event] ?: "" : NULL;
		row.fractional = floor(spec->scale) != spec->scale;
		row.count = merged_count(builder, event, place);
		if (row.count.state != CY_COUNT_ELSEWHERE &&
		    (row.count.value != 0 || !builder->options->hide_zeros))
			CY_TRY_ALLOC(cy_row_vec_push(&builder->rows->all, row));
	}
	return NULL;
}

static struct cy_error *add_figures(struct builder *builder, size_t place)
{
	struct cy_row row = row_with_figures(builder, place);
	for (size_t event = 0; event < builder->counts->events; event++)
		row.count.counters = CY_MAX(row.count.counters,
					    cy_counts_at(builder->counts, event, place)->counters);
	CY_TRY_ALLOC(cy_row_vec_push(&builder->rows->all, row));
	return NULL;
}

static struct cy_error *order_by_place(struct cy_rows *rows, const struct cy_places *places)
{
	CY_SCOPED(cy_row_vec) by_event = rows->all;
	rows->all = (struct cy_row_vec){ 0 };
	CY_FOR_EACH(place, &places->all)
		CY_FOR_EACH(row, &by_event)
			if (row->place == place)
				CY_TRY_ALLOC(cy_row_vec_push(&rows->all, *row));
	return NULL;
}

struct cy_error *cy_rows_fill(struct cy_rows *rows, struct cy_roster *roster,
			      const struct cy_places *places, const struct cy_counts *counts,
			      const struct cy_row_options *options)
{
	struct builder builder = { rows, roster, places, counts, options };
	CY_TRY(compute_figures(&builder));
	if (options->metrics_only) {
		for (size_t place = 0; place < counts->places; place++)
			CY_TRY(add_figures(&builder, place));
		return NULL;
	}
	for (size_t event = 0; event < counts->events; event++)
		if (owner_of(&builder, event) == event && cy_roster_shows(roster, event))
			CY_TRY(add_event(&builder, event));
	return cy_aggregations[places->kind].sums_cpus ? order_by_place(rows, places) : NULL;
}

void cy_rows_deinit(struct cy_rows *rows)
{
	cy_row_vec_deinit(&rows->all);
	cy_arena_deinit(&rows->arena);
}
