#include "render/power_table.h"

#include <inttypes.h>

#include "power/interval.h"

struct table {
	struct cy_power_view view;
	struct cy_out *out;
	struct cy_power_table_style style;
	uint64_t shown;	      // intervals
	struct cy_out header; // the last one printed
};

void cy_power_write_names(struct cy_out *out, const struct cy_power_column *columns, size_t count,
			  char separator)
{
	for (size_t i = 0; i < count; i++) {
		if (i)
			cy_out_char(out, separator);
		cy_out_printable(out, cy_text_of(columns[i].name));
	}
	cy_out_char(out, '\n');
}

// A header is also due when the columns have changed, as they may when a package goes offline.
static void write_header_if_due(struct table *table, const struct cy_power_interval *interval)
{
	CY_SCOPED(cy_out) names;
	cy_out_init_memory(&names);
	cy_power_write_names(&names, interval->columns, interval->column_count, '\t');
	struct cy_text header = cy_out_contents(&names);
	uint64_t every = table->style.header_every;
	bool due = !table->style.summary_only || (every && table->shown % every == 0);
	if (!due && cy_text_equal(header, cy_out_contents(&table->header)))
		return;
	cy_out_text(table->out, header);
	cy_out_clear(&table->header);
	cy_out_text(&table->header, header);
}

static void write_cell(struct cy_out *out, const struct cy_power_column *column,
		       const struct cy_power_cell *cell)
{
	if (!cell->present)
		cy_out_string(out, column->unit == CY_UNIT_PLACE ? "-" : "");
	else if (column->hex_digits == 1)
		cy_out_printf(out, "0x%" PRIx64, cell->whole);
	else if (column->hex_digits)
		cy_out_printf(out, "%0*" PRIx64, column->hex_digits, cell->whole);
	else if (column->decimals || cell->value < 0)
		cy_out_printf(out, "%.*f", column->decimals, cell->value);
	else
		cy_out_decimal(out, cell->whole, 0);
}

// A row stops after the last column that it carries, and one with none is dropped.
static void write_row(struct cy_out *out, const struct cy_power_interval *interval,
		      const struct cy_power_row *row)
{
	size_t count = interval->column_count;
	while (count && !row->cells[count - 1].present &&
	       interval->columns[count - 1].unit != CY_UNIT_PLACE)
		count--;
	for (size_t i = 0; i < count; i++) {
		write_cell(out, &interval->columns[i], &row->cells[i]);
		cy_out_char(out, i + 1 < count ? '\t' : '\n');
	}
}

static struct cy_error *show(struct cy_power_view *view, const struct cy_power_interval *interval)
{
	struct table *table = CY_CONTAINER_OF(view, struct table, view);
	if (table->style.with_elapsed)
		cy_out_printf(table->out, "%.6f sec\n", interval->seconds);
	write_header_if_due(table, interval);
	write_row(table->out, interval, &interval->summary);
	for (size_t i = 0; i < interval->row_count; i++)
		write_row(table->out, interval, &interval->rows[i]);
	table->shown++;
	return cy_out_flush(table->out);
}

static void destroy(struct cy_power_view *view)
{
	struct table *table = CY_CONTAINER_OF(view, struct table, view);
	cy_out_deinit(&table->header);
	free(table);
}

struct cy_error *cy_power_table_create(struct cy_out *out, struct cy_power_table_style style,
				       struct cy_power_view **ret)
{
	struct table *table = malloc(sizeof(*table));
	CY_TRY_ALLOC(table);
	*table = (struct table){ .view = { show, destroy }, .out = out, .style = style };
	cy_out_init_memory(&table->header);
	*ret = &table->view;
	return NULL;
}
