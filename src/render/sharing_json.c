// c2c's report as one JSON document.
#include "render/json_parts.h"
#include "render/sharing.h"

static void write_counts(struct cy_json *json, const char *key,
			 const struct cy_access_counts *counts)
{
	cy_json_begin_object(json, key);
	for (enum cy_access_counter counter = 0; counter < CY_ACCESS_COUNTERS; counter++)
		cy_json_unsigned(json, cy_access_counter_name(counter), counts->of[counter]);
	cy_json_end_object(json);
}

static void write_numbers(struct cy_json *json, const char *key, struct cy_numbers numbers)
{
	cy_json_begin_array(json, key);
	CY_FOR_EACH(number, &numbers)
		cy_json_signed(json, NULL, *number);
	cy_json_end_array(json);
}

static void write_homes(struct cy_json *json, const struct cy_homes *homes)
{
	cy_json_unsigned(json, "physical_addresses", homes->addresses);
	write_numbers(json, "memory_nodes", homes->nodes);
}

static void write_row_keys(struct cy_json *json, const struct cy_sharing_row *row, unsigned by)
{
	cy_json_unsigned(json, "offset", row->offset);
	if (by & CY_BY_PID)
		cy_json_signed(json, "pid", row->pid);
	if (by & CY_BY_TID) {
		cy_json_signed(json, "tid", row->tid);
		cy_json_string(json, "comm", row->comm);
	}
	if (by & (CY_BY_CODE | CY_BY_OBJECT))
		cy_json_string(json, "object", row->object);
	if (by & CY_BY_CODE) {
		cy_json_hex(json, "code_address", row->ip);
		cy_json_hex(json, "object_offset", row->object_offset);
		cy_json_string(json, "symbol", row->function);
	}
}

static void write_row(struct cy_json *json, const struct cy_sharing_row *row, unsigned by)
{
	cy_json_begin_object(json, NULL);
	write_row_keys(json, row, by);
	write_counts(json, "counts", &row->counts);
	cy_json_begin_object(json, "mean_cycles");
	cy_json_unsigned(json, "remote", row->remote_cycles);
	cy_json_unsigned(json, "local", row->local_cycles);
	cy_json_unsigned(json, "uncontended", row->other_cycles);
	cy_json_end_object(json);
	write_homes(json, &row->homes);
	cy_json_begin_array(json, "nodes");
	CY_FOR_EACH(share, &row->nodes) {
		cy_json_begin_object(json, NULL);
		cy_json_id(json, "node", share->node);
		write_numbers(json, "cpus", share->cpus);
		cy_json_unsigned(json, "ranked_loads", share->ranked);
		cy_json_unsigned(json, "stores", share->stores);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static void write_field(struct cy_json *json, const struct cy_sharing_field *field)
{
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "offset", field->offset);
	cy_json_string(json, "variable", field->variable);
	cy_json_count_if(json, "variable_offset", field->variable, field->into_variable);
	write_numbers(json, "readers", field->readers);
	write_numbers(json, "writers", field->writers);
	cy_json_unsigned(json, "contended_loads", field->contended);
	cy_json_end_object(json);
}

static void write_line(struct cy_json *json, const struct cy_sharing *sharing,
		       const struct cy_shared_line *line)
{
	cy_json_begin_object(json, NULL);
	cy_json_hex(json, "address", line->is.address);
	cy_json_string(json, "object", line->is.object);
	cy_json_id(json, "pid", line->is.place.is_private ? (int32_t)line->is.place.owner : -1);
	cy_json_double(json, "percent", cy_shared_line_percent(sharing, line), 2);
	cy_json_string(json, "sharing", cy_sharing_verdict_name(line->verdict));
	write_counts(json, "counts", &line->counts);
	write_homes(json, &line->homes);
	cy_json_string(json, "users", line->users_are_cpus ? "cpus" : "threads");
	cy_json_begin_array(json, "offsets");
	CY_FOR_EACH(field, &line->fields)
		write_field(json, field);
	cy_json_end_array(json);
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(row, &line->rows)
		write_row(json, row, sharing->options.coalescing);
	cy_json_end_array(json);
	cy_json_end_object(json);
}

void cy_render_sharing_json(struct cy_out *out, const struct cy_sharing *sharing)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	cy_json_strings(&json, "events", &sharing->events);
	cy_json_string(&json, "ranked_by", sharing->options.ranking->name);
	cy_json_unsigned(&json, "line_size", sharing->line_size);
	write_counts(&json, "totals", &sharing->totals);
	cy_json_unsigned(&json, "shared_lines", sharing->shared_line_count);
	write_counts(&json, "on_shared_lines", &sharing->on_shared_lines);
	if (!sharing->options.only_totals) {
		cy_json_begin_array(&json, "lines");
		CY_FOR_EACH(line, &sharing->lines)
			write_line(&json, sharing, line);
		cy_json_end_array(&json);
	}
	cy_json_end_object(&json);
}
