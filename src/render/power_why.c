#include "render/power_why.h"

#include "power/description.h"
#include "render/layout.h"

enum {
	STATUS_WIDTH = sizeof("missing  ") - 1
};

static bool repeats_source(const struct cy_power_column *column, size_t need)
{
	for (size_t i = 0; i < need; i++)
		if (column->needs[i]->source &&
		    strcmp(column->needs[i]->source, column->needs[need]->source) == 0)
			return true;
	return false;
}

static void print_sources(struct cy_out *out, const struct cy_power_column *column)
{
	const char *separator = "";
	cy_out_printf(out, "%-*s", STATUS_WIDTH, "from");
	for (size_t i = 0; i < column->need_count; i++) {
		if (!column->needs[i]->source || repeats_source(column, i))
			continue;
		cy_out_string(out, separator);
		cy_out_printable(out, cy_text_of(column->needs[i]->source));
		separator = ", ";
	}
	if (!*separator)
		cy_out_string(out, column->unit == CY_UNIT_PLACE ? "the topology" : "the clock");
}

static void print_lack(struct cy_out *out, const struct cy_power_column *column, int indent)
{
	const char *reason = column->lacks ? column->lacks->reason : column->absence;
	cy_out_printf(out, "%-*s", STATUS_WIDTH, "missing");
	cy_out_printable(out, cy_text_of(reason ? reason : "no source offers it"));
	if (column->lacks && column->lacks->remedy) {
		cy_out_printf(out, "\n%*s%-*s", indent, "", STATUS_WIDTH, "remedy");
		cy_out_printable(out, cy_text_of(column->lacks->remedy));
	}
}

void cy_render_power_why(struct cy_out *out, const struct cy_power_column_vec *columns)
{
	int width = 0;
	CY_FOR_EACH(column, columns)
		width = CY_MAX(width, (int)strlen(column->name) + 2);
	CY_FOR_EACH(column, columns) {
		cy_write_padded(out, column->name, -width);
		if (column->present)
			print_sources(out, column);
		else
			print_lack(out, column, width);
		cy_out_char(out, '\n');
	}
}
