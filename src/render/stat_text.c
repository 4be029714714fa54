// stat's table for people. Numbers follow the calling thread's locale.
#include <math.h>

#include "render/layout.h"
#include "render/stat_format.h"

enum {
	TIME_WIDTH = 16,
	COUNT_WIDTH = 18,
	LEAST_UNIT_WIDTH = 4,
	NAME_WIDTH = 32,
	CGROUP_WIDTH = 16,
	THREAD_NAME_WIDTH = 16,
	THREAD_ID_WIDTH = 7,
	FIGURE_WIDTH = 8,
	LABEL_WIDTH = 26,
	LEAST_COLUMN_WIDTH = 20,
	TABLES_PER_HEADING = 26,
};

static void write_thread(struct cy_out *out, const char *name)
{
	cy_write_padded(out, name, THREAD_NAME_WIDTH);
	cy_out_char(out, '-');
}

static void write_start(struct cy_out *out, const struct cy_stat_table *table,
			const struct cy_row *row)
{
	const struct cy_aggregation *aggregation = &cy_aggregations[table->aggregation];
	if (table->part == CY_STAT_INTERVAL)
		cy_out_printf(out, "%*.9f ", TIME_WIDTH, table->time);
	if (table->aggregation == CY_AGGREGATE_THREAD) {
		write_thread(out, row->place->label);
		cy_out_printf(out, "%-*d ", THREAD_ID_WIDTH, row->place->numbers[0]);
	} else if (aggregation->name) {
		cy_out_printf(out, "%-*s ", aggregation->width, row->place->label);
	}
	if (aggregation->sums_cpus)
		cy_out_printf(out, "%4u ", row->count.counters);
}

static void write_start_heading(struct cy_out *out, const struct cy_stat_table *table)
{
	const struct cy_aggregation *aggregation = &cy_aggregations[table->aggregation];
	if (table->part != CY_STAT_INTERVAL) {
		cy_out_repeat(out, ' ', aggregation->width + 1 + (aggregation->sums_cpus ? 5 : 0));
		return;
	}
	cy_out_printf(out, "#%*s ", TIME_WIDTH - 1, "time");
	if (table->aggregation == CY_AGGREGATE_THREAD) {
		write_thread(out, "comm");
		cy_out_printf(out, "%-*s ", THREAD_ID_WIDTH, "pid");
	} else if (aggregation->name) {
		cy_out_printf(out, "%-*s ", aggregation->width, aggregation->name);
	}
	if (aggregation->sums_cpus)
		cy_out_string(out, "ctrs ");
}

static void write_figure(struct cy_out *out, const struct cy_figure *figure, int width)
{
	cy_out_printf(out, "%*.*f", width, figure->metric->decimals,
		      isnan(figure->value) ? NAN : figure->value); // never "-nan"
}

static int column_width(const struct cy_figure *figure)
{
	return CY_MAX((int)strlen(figure->metric->label), LEAST_COLUMN_WIDTH);
}

static void write_metric_table(struct cy_out *out, const struct cy_stat_table *table, bool heading)
{
	const struct cy_row *first = table->rows.items;
	if (heading) {
		write_start_heading(out, table);
		for (size_t i = 0; i < first->figure_count; i++) {
			cy_write_padded(out, first->figures[i].metric->label,
					column_width(&first->figures[i]));
			cy_out_char(out, ' ');
		}
		cy_out_char(out, '\n');
	}
	CY_FOR_EACH(row, &table->rows) {
		write_start(out, table, row);
		bool bare =
			table->aggregation == CY_AGGREGATE_ALL && table->part != CY_STAT_INTERVAL;
		for (size_t i = 0; i < row->figure_count; i++)
			write_figure(out, &row->figures[i],
				     column_width(&row->figures[i]) + (i || bare));
		cy_out_char(out, '\n');
	}
}

static void write_count(struct cy_out *out, const struct cy_stat_table *table,
			const struct cy_row *row)
{
	const char *placeholder = cy_stat_placeholder(&row->count);
	if (placeholder)
		cy_write_padded(out, placeholder, COUNT_WIDTH);
	else
		cy_out_printf(out, table->big_numbers ? "%'*.*f" : "%*.*f", COUNT_WIDTH,
			      row->fractional ? 2 : 0, row->count.value);
}

// The first goes beside the count, and each further one on a line of its own.
static void write_figures(struct cy_out *out, const struct cy_stat_table *table,
			  const struct cy_row *row, int indent)
{
	if (!row->figure_count)
		cy_out_repeat(out, ' ', 3 + FIGURE_WIDTH + 1 + LABEL_WIDTH);
	for (size_t i = 0; i < row->figure_count; i++) {
		if (i) {
			cy_out_char(out, '\n');
			write_start(out, table, row);
			cy_out_repeat(out, ' ', indent);
		}
		cy_out_string(out, " # ");
		write_figure(out, &row->figures[i], FIGURE_WIDTH);
		cy_out_char(out, ' ');
		cy_write_padded(out, row->figures[i].metric->label, -LABEL_WIDTH);
	}
}

static void write_row(struct cy_out *out, const struct cy_stat_table *table,
		      const struct cy_row *row, int unit_width)
{
	write_start(out, table, row);
	write_count(out, table, row);
	cy_out_char(out, ' ');
	cy_write_padded(out, row->unit, -(unit_width + 1));
	cy_write_padded(out, row->name, -NAME_WIDTH);
	if (row->cgroup) {
		cy_out_char(out, ' ');
		cy_write_padded(out, row->cgroup, -CGROUP_WIDTH);
	}
	write_figures(out, table, row,
		      COUNT_WIDTH + unit_width + 2 + NAME_WIDTH +
			      (row->cgroup ? CGROUP_WIDTH + 1 : 0));
	const struct cy_count *count = &row->count;
	if (table->with_deviation && table->aggregation == CY_AGGREGATE_ALL &&
	    count->deviation != 0)
		cy_out_printf(out, "  ( +-%6.2f%% )",
			      cy_stat_percent(count->deviation, count->value));
	if (cy_count_coverage(count) < 1)
		cy_out_printf(out, "  (%.2f%%)", 100 * cy_count_coverage(count));
	cy_out_char(out, '\n');
}

void cy_render_stat_text(struct cy_out *out, const struct cy_stat_table *table)
{
	bool interval_heading =
		table->part == CY_STAT_INTERVAL && table->number % TABLES_PER_HEADING == 0;
	if (table->part == CY_STAT_WHOLE && table->rows.count)
		cy_out_char(out, '\n');
	if (table->metrics_only) {
		write_metric_table(out, table, interval_heading || table->part == CY_STAT_WHOLE);
		return;
	}
	int unit_width = LEAST_UNIT_WIDTH;
	CY_FOR_EACH(row, &table->rows)
		unit_width = CY_MAX(unit_width, (int)strlen(row->unit));
	if (interval_heading) {
		write_start_heading(out, table);
		cy_out_printf(out, "%*s %*s events\n", COUNT_WIDTH, "counts", unit_width, "unit");
	}
	CY_FOR_EACH(row, &table->rows)
		write_row(out, table, row, unit_width);
}
