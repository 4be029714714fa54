// stat's output with -x. The fields and their order are perf's; docs/stat.md lists them.
#include <math.h>

#include "render/layout.h"
#include "render/stat_format.h"

static void write_start(struct cy_out *out, const struct cy_stat_table *table,
			const struct cy_row *row)
{
	const struct cy_aggregation *aggregation = &cy_aggregations[table->aggregation];
	const char *separator = table->separator;
	if (table->part == CY_STAT_INTERVAL)
		cy_out_printf(out, "%.9f%s", table->time, separator);
	if (table->part != CY_STAT_INTERVAL && table->label_summary)
		cy_out_printf(out, "summary%s", separator);
	if (table->aggregation == CY_AGGREGATE_THREAD) {
		char id[CY_DIGITS_ROOM + 1] = "-";
		*cy_put_decimal(id + 1, (uint64_t)row->place->numbers[0], 0, ' ') = '\0';
		cy_write_separated(out, row->place->label, id, separator);
	} else if (aggregation->name) {
		cy_out_printf(out, "%s%s", row->place->label, separator);
	}
	if (aggregation->sums_cpus)
		cy_out_printf(out, "%u%s", row->count.counters, separator);
}

static void write_figure(struct cy_out *out, const struct cy_figure *figure, const char *separator)
{
	if (isfinite(figure->value))
		cy_out_printf(out, "%.*f", figure->metric->decimals, figure->value);
	cy_out_string(out, separator);
}

static void write_metric_heading(struct cy_out *out, const struct cy_stat_table *table)
{
	const struct cy_aggregation *aggregation = &cy_aggregations[table->aggregation];
	const char *names[] = { table->part == CY_STAT_INTERVAL ? "time" : NULL, aggregation->name,
				aggregation->sums_cpus ? "ctrs" : NULL };
	for (size_t i = 0; i < CY_COUNT(names); i++)
		if (names[i])
			cy_out_printf(out, "%s%s", names[i], table->separator);
	const struct cy_row *first = table->rows.items;
	for (size_t i = 0; i < first->figure_count; i++)
		cy_write_separated(out, first->figures[i].metric->label, "", table->separator);
	cy_out_char(out, '\n');
}

static void write_metric_row(struct cy_out *out, const struct cy_stat_table *table,
			     const struct cy_row *row)
{
	write_start(out, table, row);
	for (size_t i = 0; i < row->figure_count; i++)
		write_figure(out, &row->figures[i], table->separator);
	cy_out_char(out, '\n');
}

static void write_count(struct cy_out *out, const struct cy_stat_table *table,
			const struct cy_row *row)
{
	const struct cy_count *count = &row->count;
	const char *separator = table->separator;
	if (cy_stat_placeholder(count))
		cy_out_string(out, cy_stat_placeholder(count));
	else
		cy_out_printf(out, "%.*f", row->fractional ? 2 : 0, count->value);
	cy_out_printf(out, "%s%s%s%s%s", separator, row->unit, separator, row->name, separator);
	if (row->cgroup)
		cy_write_separated(out, row->cgroup, "", separator);
	if (table->with_deviation)
		cy_out_printf(out, "%.2f%%%s", cy_stat_percent(count->deviation, count->value),
			      separator);
	cy_out_printf(out, "%.0f%s%.2f%s", count->running, separator,
		      100 * cy_count_coverage(count), separator);
}

static void write_row(struct cy_out *out, const struct cy_stat_table *table,
		      const struct cy_row *row)
{
	write_start(out, table, row);
	write_count(out, table, row);
	if (!row->figure_count)
		cy_out_printf(out, "%s\n", table->separator);
	int count_fields = 5 + !!row->cgroup + table->with_deviation;
	for (size_t i = 0; i < row->figure_count; i++) {
		if (i)
			write_start(out, table, row);
		for (int field = 0; i && field < count_fields; field++)
			cy_out_string(out, table->separator);
		write_figure(out, &row->figures[i], table->separator);
		cy_out_printf(out, "%s\n", row->figures[i].metric->label);
	}
}

void cy_render_stat_csv(struct cy_out *out, const struct cy_stat_table *table)
{
	if (table->metrics_only && !table->number)
		write_metric_heading(out, table);
	CY_FOR_EACH(row, &table->rows)
		(table->metrics_only ? write_metric_row : write_row)(out, table, row);
}
