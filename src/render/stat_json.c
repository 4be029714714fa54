// stat's output with -j. Programs match perf's lines by pattern as often as they parse them, so the
// blanks are perf's too, and so is the choice of which numbers are strings.
#include <math.h>

#include "base/json.h"
#include "render/stat_format.h"

struct line {
	struct cy_out *out;
	bool has_members;
};

static void write_string(struct cy_out *out, const char *text)
{
	// Deeper than the outermost value, which the writer would follow with a newline.
	cy_json_string(&(struct cy_json){ .out = out, .depth = 1 }, NULL, text);
}

// Returns where to write the value.
static struct cy_out *member(struct line *line, const char *key)
{
	cy_out_string(line->out, line->has_members ? ", " : "");
	line->has_members = true;
	write_string(line->out, key);
	cy_out_string(line->out, " : ");
	return line->out;
}

static void write_thread(struct cy_out *out, const struct cy_place *thread)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_out_printf(&name, "%s-%d", thread->label, thread->numbers[0]);
	write_string(out, cy_out_contents(&name).start);
}

static struct line start_line(struct cy_out *out, const struct cy_stat_table *table,
			      const struct cy_row *row)
{
	const struct cy_aggregation *aggregation = &cy_aggregations[table->aggregation];
	struct line line = { out };
	cy_out_char(out, '{');
	if (table->part == CY_STAT_INTERVAL)
		cy_out_printf(member(&line, "interval"), "%.9f", table->time);
	if (table->aggregation == CY_AGGREGATE_THREAD)
		write_thread(member(&line, aggregation->name), row->place);
	else if (table->aggregation == CY_AGGREGATE_CPU)
		cy_out_printf(member(&line, aggregation->name), "\"%d\"", row->place->numbers[0]);
	else if (aggregation->name)
		write_string(member(&line, aggregation->name), row->place->label);
	if (aggregation->sums_cpus)
		cy_out_printf(member(&line, "counters"), "%u", row->count.counters);
	return line;
}

static void write_metric_row(struct line *line, const struct cy_row *row)
{
	for (const struct cy_figure *figure = row->figures;
	     figure < row->figures + row->figure_count; figure++) {
		struct cy_out *out = member(line, figure->metric->label);
		if (isnan(figure->value))
			write_string(out, "none");
		else
			cy_out_printf(out, "\"%.*f\"", figure->metric->decimals, figure->value);
	}
}

static void write_count(struct line *line, const struct cy_stat_table *table,
			const struct cy_row *row)
{
	const struct cy_count *count = &row->count;
	if (cy_stat_placeholder(count))
		write_string(member(line, "counter-value"), cy_stat_placeholder(count));
	else
		cy_out_printf(member(line, "counter-value"), "\"%f\"", count->value);
	write_string(member(line, "unit"), row->unit);
	write_string(member(line, "event"), row->name);
	if (row->cgroup)
		write_string(member(line, "cgroup"), row->cgroup);
	if (table->with_deviation)
		cy_out_printf(member(line, "variance"), "%.2f",
			      cy_stat_percent(count->deviation, count->value));
	cy_out_printf(member(line, "event-runtime"), "%.0f", count->running);
	cy_out_printf(member(line, "pcnt-running"), "%.2f", 100 * cy_count_coverage(count));
}

static void write_figure(struct line *line, const struct cy_figure *figure)
{
	cy_out_printf(member(line, "metric-value"), "\"%f\"",
		      isnan(figure->value) ? NAN : figure->value);
	write_string(member(line, "metric-unit"), figure->metric->label);
	if (figure->verdict != CY_METRIC_UNJUDGED)
		write_string(member(line, "metric-threshold"),
			     figure->verdict == CY_METRIC_GOOD ? "good" : "bad");
}

static void write_row(struct line *line, const struct cy_stat_table *table,
		      const struct cy_row *row)
{
	write_count(line, table, row);
	for (size_t i = 0; i < row->figure_count; i++) {
		if (i) {
			cy_out_string(line->out, "}\n");
			*line = start_line(line->out, table, row);
		}
		write_figure(line, &row->figures[i]);
	}
}

void cy_render_stat_json(struct cy_out *out, const struct cy_stat_table *table)
{
	CY_FOR_EACH(row, &table->rows) {
		struct line line = start_line(out, table, row);
		if (table->metrics_only)
			write_metric_row(&line, row);
		else
			write_row(&line, table, row);
		cy_out_string(out, "}\n");
	}
}
