// turbostat --csv: one header, then a record for the summary and for each row of each interval.
#include <ctype.h>
#include <inttypes.h>

#include "render/power_cells.h"
#include "render/power_view.h"

struct csv_view {
	struct cy_power_view view;
	struct cy_out *out;
	char *header; // the last one written
};

// Every record starts with these places, whether they were chosen or not.
static bool is_in_every_record(const struct cy_power_column *column)
{
	return column->unit == CY_UNIT_PLACE &&
	       (strcmp(column->name, "Package") == 0 || strcmp(column->name, "Core") == 0 ||
		strcmp(column->name, "CPU") == 0);
}

// A spreadsheet may take what does not start with a letter for a formula, a number or a date, even
// between quotes. An apostrophe marks it as text.
static void write_name(struct cy_out *out, const char *name)
{
	bool quoted = strpbrk(name, "\",;");
	cy_out_repeat(out, '"', quoted);
	cy_out_repeat(out, '\'', isascii(*name) && !isalpha(*name));
	for (; *name; name++)
		cy_out_repeat(out, *name, *name == '"' ? 2 : 1);
	cy_out_repeat(out, '"', quoted);
}

// CPUs that come and go can bring a column or take one away. Only then is there another header.
static struct cy_error *write_header_if_new(struct csv_view *csv,
					    const struct cy_power_interval *interval)
{
	CY_SCOPED(cy_out) header;
	cy_out_init_memory(&header);
	CY_SCOPED(cy_out) scratch;
	cy_out_init_memory(&scratch);
	cy_out_string(&header, "Time,Seconds,Package,Core,CPU");
	for (size_t i = 0; i < interval->column_count; i++) {
		if (is_in_every_record(&interval->columns[i]))
			continue;
		cy_out_char(&header, ',');
		write_name(&header, cy_power_unique_name(&scratch, interval, i));
	}
	CY_TRY(cy_out_flush(&scratch));
	CY_TRY(cy_out_flush(&header));

	const char *text = cy_out_contents(&header).start;
	if (csv->header && strcmp(csv->header, text) == 0)
		return NULL;
	cy_out_printf(csv->out, "%s\n", text);
	free(csv->header);
	csv->header = strdup(text);
	return csv->header ? NULL : &cy_error_no_memory;
}

static void write_cell(struct cy_out *out, const struct cy_power_column *column,
		       const struct cy_power_cell *cell)
{
	if (column->unit == CY_UNIT_RAW)
		cy_out_printf(out, "0x%0*" PRIx64, column->hex_digits, cell->whole);
	else if (column->unit == CY_UNIT_COUNT)
		cy_out_decimal(out, cell->whole, 0);
	else
		cy_out_printf(out, "%.*f", column->decimals, cell->value);
}

static void write_record(struct cy_out *out, const struct cy_power_interval *interval,
			 const struct cy_power_row *row)
{
	cy_out_printf(out, "%.6f,%.6f", interval->time_of_day, interval->seconds);
	const int places[] = { row->package, row->core, row->cpu };
	for (size_t i = 0; i < CY_COUNT(places); i++) {
		cy_out_char(out, ',');
		if (places[i] >= 0)
			cy_out_signed(out, places[i], 0);
	}
	for (size_t i = 0; i < interval->column_count; i++) {
		if (is_in_every_record(&interval->columns[i]))
			continue;
		cy_out_char(out, ',');
		const struct cy_power_cell *cell = cy_power_measured(interval, row, i);
		if (cell)
			write_cell(out, &interval->columns[i], cell);
	}
	cy_out_char(out, '\n');
}

static struct cy_error *show(struct cy_power_view *view, const struct cy_power_interval *interval)
{
	struct csv_view *csv = CY_CONTAINER_OF(view, struct csv_view, view);
	CY_TRY(write_header_if_new(csv, interval));
	write_record(csv->out, interval, &interval->summary);
	for (size_t i = 0; i < interval->row_count; i++)
		write_record(csv->out, interval, &interval->rows[i]);
	return cy_out_flush(csv->out);
}

static void destroy(struct cy_power_view *view)
{
	struct csv_view *csv = CY_CONTAINER_OF(view, struct csv_view, view);
	free(csv->header);
	free(csv);
}

struct cy_error *cy_power_csv_create(struct cy_out *out, struct cy_power_view **ret)
{
	struct csv_view *csv = malloc(sizeof(*csv));
	CY_TRY_ALLOC(csv);
	*csv = (struct csv_view){ { show, destroy }, out };
	*ret = &csv->view;
	return NULL;
}
