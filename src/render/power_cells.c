#include "render/power_cells.h"

static const char *made_unique(struct cy_out *scratch, const char *text,
			       const struct cy_power_interval *interval, size_t index)
{
	const struct cy_power_column *column = &interval->columns[index];
	unsigned namesakes = 0;
	for (size_t i = 0; column->family != CY_COLUMN_FIXED && i < interval->column_count; i++) {
		const struct cy_power_column *other = &interval->columns[i];
		bool is_added = column->family == CY_COLUMN_ADDED;
		bool comes_first =
			is_added == (other->family == CY_COLUMN_ADDED) ? i < index : is_added;
		namesakes += comes_first && strcmp(other->name, column->name) == 0;
	}

	cy_out_clear(scratch);
	cy_out_printable(scratch, cy_text_of(text));
	if (namesakes)
		cy_out_printf(scratch, "#%u", namesakes + 1);
	return cy_out_contents(scratch).start;
}

const char *cy_power_unique_name(struct cy_out *scratch, const struct cy_power_interval *interval,
				 size_t index)
{
	return made_unique(scratch, interval->columns[index].name, interval, index);
}

const char *cy_power_unique_label(struct cy_out *scratch, const struct cy_power_interval *interval,
				  size_t index)
{
	const struct cy_power_column *column = &interval->columns[index];
	return made_unique(scratch, column->state ?: column->name, interval, index);
}

const struct cy_power_cell *cy_power_measured(const struct cy_power_interval *interval,
					      const struct cy_power_row *row, size_t index)
{
	if (row == &interval->summary && interval->columns[index].unit == CY_UNIT_RAW)
		return NULL;
	return row->cells[index].present ? &row->cells[index] : NULL;
}
