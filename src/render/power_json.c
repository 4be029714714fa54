// turbostat --json: a line for each interval.
#include "render/json_parts.h"
#include "render/power_cells.h"
#include "render/power_view.h"

enum {
	FORMAT_VERSION = 1
};

struct json_view {
	struct cy_power_view view;
	struct cy_out *out;
};

static void write_values(struct cy_json *json, const char *key,
			 const struct cy_power_interval *interval, const struct cy_power_row *row,
			 struct cy_out *scratch)
{
	cy_json_begin_object(json, key);
	for (size_t i = 0; i < interval->column_count; i++) {
		const struct cy_power_column *column = &interval->columns[i];
		const struct cy_power_cell *cell = cy_power_measured(interval, row, i);
		if (!cell)
			continue;
		const char *name = cy_power_unique_name(scratch, interval, i);
		if (column->unit == CY_UNIT_RAW)
			cy_json_hex(json, name, cell->whole);
		else if (column->unit == CY_UNIT_COUNT)
			cy_json_unsigned(json, name, cell->whole);
		else
			cy_json_double(json, name, cell->value, column->decimals);
	}
	cy_json_end_object(json);
}

static struct cy_error *show(struct cy_power_view *view, const struct cy_power_interval *interval)
{
	struct cy_json json = { .out = CY_CONTAINER_OF(view, struct json_view, view)->out };
	CY_SCOPED(cy_out) scratch;
	cy_out_init_memory(&scratch);

	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", FORMAT_VERSION);
	cy_json_double(&json, "time", interval->time_of_day, 6);
	cy_json_double(&json, "seconds", interval->seconds, 6);
	write_values(&json, "summary", interval, &interval->summary, &scratch);
	cy_json_begin_array(&json, "cpus");
	for (size_t i = 0; i < interval->row_count; i++) {
		const struct cy_power_row *row = &interval->rows[i];
		cy_json_begin_object(&json, NULL);
		cy_json_id(&json, "package", row->package);
		cy_json_id(&json, "core", row->core);
		cy_json_id(&json, "cpu", row->cpu);
		write_values(&json, "values", interval, row, &scratch);
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
	cy_json_end_object(&json);
	CY_TRY(cy_out_flush(&scratch));
	return cy_out_flush(json.out);
}

static void destroy(struct cy_power_view *view)
{
	free(CY_CONTAINER_OF(view, struct json_view, view));
}

struct cy_error *cy_power_json_create(struct cy_out *out, struct cy_power_view **ret)
{
	struct json_view *json = malloc(sizeof(*json));
	CY_TRY_ALLOC(json);
	*json = (struct json_view){ { show, destroy }, out };
	*ret = &json->view;
	return NULL;
}
