// turbostat --prometheus: the last interval, as a file for node_exporter's textfile collector.
// The summary has metrics of its own, so that a sum over the rows' metric counts nothing twice.
#include "base/replace.h"
#include "render/power_cells.h"
#include "render/power_prometheus_names.h"
#include "render/power_view.h"

enum {
	READABLE_BY_ALL = 0644 // node_exporter runs as a user of its own
};

struct prometheus_view {
	struct cy_power_view view;
	const char *path;
};

// One metric while it is being written.
struct family {
	struct cy_out *out;
	struct cy_out *scratch;
	const struct cy_power_interval *interval;
	const char *prefix;
	struct cy_power_metric metric;
	bool is_introduced;
};

static void write_name(const struct family *family, const char *before)
{
	cy_out_printf(family->out, "%s%s%s%s", before, family->prefix, family->metric.stem,
		      family->metric.unit);
}

static void introduce(struct family *family)
{
	write_name(family, "# HELP ");
	cy_out_printf(family->out, " %s%s\n", family->metric.help,
		      family->metric.is_rate ? ", per second" : "");
	write_name(family, "# TYPE ");
	cy_out_string(family->out, " gauge\n");
	family->is_introduced = true;
}

static void write_label_value(const struct family *family, size_t index)
{
	const char *text = cy_power_unique_label(family->scratch, family->interval, index);
	for (; *text; text++) {
		cy_out_repeat(family->out, '\\', *text == '"' || *text == '\\');
		cy_out_char(family->out, *text);
	}
}

// A series names what shares the counter, and not the CPU that happened to read it.
static void write_labels(const struct family *family, const struct cy_power_row *row, size_t index)
{
	enum cy_column_scope scope = family->interval->columns[index].scope;
	// Unless the core's number does not tell it from others: each die may count from 0.
	if (scope == CY_COLUMN_CORE && (row->core < 0 || family->interval->description->has_dies))
		scope = CY_COLUMN_CPU;
	const struct {
		const char *name;
		int number;
	} places[] = {
		{ "package", row->package },
		{ "core", scope <= CY_COLUMN_CORE ? row->core : -1 },
		{ "cpu", scope == CY_COLUMN_CPU ? row->cpu : -1 },
	};
	char separator = '{';
	for (size_t i = 0; i < CY_COUNT(places); i++) {
		if (places[i].number < 0)
			continue;
		cy_out_printf(family->out, "%c%s=\"%d\"", separator, places[i].name,
			      places[i].number);
		separator = ',';
	}
	if (family->metric.label) {
		cy_out_printf(family->out, "%c%s=\"", separator, family->metric.label);
		write_label_value(family, index);
		cy_out_char(family->out, '"');
		separator = ',';
	}
	cy_out_repeat(family->out, '}', separator == ',');
}

static void write_sample(struct family *family, const struct cy_power_row *row, size_t index)
{
	const struct cy_power_cell *cell = cy_power_measured(family->interval, row, index);
	if (!cell)
		return;
	if (!family->is_introduced)
		introduce(family);
	write_name(family, "");
	write_labels(family, row, index);
	double value = cell->value * family->metric.scale;
	if (family->metric.is_rate)
		value /= family->interval->seconds;
	bool is_register = family->interval->columns[index].unit == CY_UNIT_RAW;
	cy_out_printf(family->out, " %.*g\n", is_register ? 17 : 10, value);
}

static bool belongs_to(const struct family *family, size_t index)
{
	struct cy_power_metric metric;
	return cy_power_metric_of(&family->interval->columns[index], &metric) &&
	       strcmp(metric.stem, family->metric.stem) == 0 &&
	       strcmp(metric.unit, family->metric.unit) == 0;
}

// The samples of a metric must stand together, so all are written with its first column.
static void write_family(struct family family, size_t first, const struct cy_power_row *rows,
			 size_t row_count)
{
	for (size_t index = 0; index < family.interval->column_count; index++) {
		if (!belongs_to(&family, index))
			continue;
		if (index < first)
			return;
		for (size_t i = 0; i < row_count; i++)
			write_sample(&family, &rows[i], index);
	}
}

static void write_time(struct cy_out *out, const char *name, const char *help, double seconds)
{
	cy_out_printf(out, "# HELP %s %s\n# TYPE %s gauge\n%s %.6f\n", name, help, name, name,
		      seconds);
}

static struct cy_error *show(struct cy_power_view *view, const struct cy_power_interval *interval)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_SCOPED(cy_out) scratch;
	cy_out_init_memory(&scratch);

	write_time(&out, "cyclops_interval_end_timestamp_seconds", "When the interval ended",
		   interval->time_of_day);
	write_time(&out, "cyclops_interval_seconds", "The interval's length", interval->seconds);
	for (size_t i = 0; i < interval->column_count; i++) {
		struct family family = { &out, &scratch, interval, "cyclops_overall_" };
		if (!cy_power_metric_of(&interval->columns[i], &family.metric))
			continue;
		write_family(family, i, &interval->summary, 1);
		family.prefix = "cyclops_";
		write_family(family, i, interval->rows, interval->row_count);
	}
	CY_TRY(cy_out_flush(&scratch));
	CY_TRY(cy_out_flush(&out));
	return cy_replace_file(CY_CONTAINER_OF(view, struct prometheus_view, view)->path,
			       cy_out_contents(&out), READABLE_BY_ALL);
}

static void destroy(struct cy_power_view *view)
{
	free(CY_CONTAINER_OF(view, struct prometheus_view, view));
}

struct cy_error *cy_power_prometheus_create(const char *path, struct cy_power_view **ret)
{
	CY_TRY(cy_check_replaceable(path));
	struct prometheus_view *prometheus = malloc(sizeof(*prometheus));
	CY_TRY_ALLOC(prometheus);
	*prometheus = (struct prometheus_view){ { show, destroy }, path };
	*ret = &prometheus->view;
	return NULL;
}
