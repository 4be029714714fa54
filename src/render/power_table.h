// turbostat's table: a header, the summary and a row for each CPU, with a tab between cells.
#pragma once

#include "power/columns.h"
#include "render/power_view.h"

struct cy_power_table_style {
	bool summary_only;     // the header then comes once, and again only as the next field asks
	uint64_t header_every; // intervals, or 0
	bool with_elapsed;     // "3.000000 sec" comes first, as after a command
};

// `out` stays the caller's, and must outlive the view.
struct cy_error *cy_power_table_create(struct cy_out *out, struct cy_power_table_style style,
				       struct cy_power_view **ret);

// The columns' names on one line.
void cy_power_write_names(struct cy_out *out, const struct cy_power_column *columns, size_t count,
			  char separator);
