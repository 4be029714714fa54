#include "render/branch_tables.h"

#include <inttypes.h>

#include "render/json_parts.h"

void cy_write_mode_mark(struct cy_out *out, const struct cy_frame *frame)
{
	static const char marks[] = "?k.Hgu??";
	cy_out_printf(out, "[%c] ", marks[frame->mode]);
}

void cy_write_instruction(struct cy_out *out, const struct cy_frame *frame)
{
	if (frame->function) {
		cy_out_bytes(out, frame->function, frame->function_length);
		cy_out_char(out, '+');
	}
	cy_out_string(out, "0x");
	cy_out_hex(out, frame->function ? frame->detail : frame->offset, 0);
}

void cy_json_instruction(struct cy_json *json, const char *key, const struct cy_frame *frame)
{
	cy_json_begin_object(json, key);
	cy_json_string(json, "dso", frame->object);
	cy_json_hex(json, "dso_offset", frame->offset + frame->detail);
	cy_json_string(json, "symbol", frame->function);
	if (frame->function)
		cy_json_hex(json, "symbol_offset", frame->detail);
	cy_json_bool(json, "kernel", frame->mode == CY_MODE_KERNEL);
	cy_json_end_object(json);
}

void cy_json_branch_counts(struct cy_json *json, const struct cy_branch_counts *counts,
			   const struct cy_branch_event *totals)
{
	cy_json_unsigned(json, "seen", counts->seen);
	cy_json_unsigned(json, "taken", counts->seen - counts->not_taken);
	cy_json_count_if(json, "not_taken", totals->knows_not_taken, counts->not_taken);
	cy_json_count_if(json, "predicted", counts->judged, counts->judged - counts->mispredicted);
	cy_json_count_if(json, "mispredicted", counts->judged, counts->mispredicted);
	cy_json_unsigned(json, "aborted", counts->aborted);
	if (counts->timed)
		cy_json_double(json, "mean_cycles", (double)counts->cycles / (double)counts->timed,
			       2);
	else
		cy_json_null(json, "mean_cycles");
}

static struct cy_error *write_text(struct cy_branch_tables *tables)
{
	const char *gap = "";
	CY_FOR_EACH(totals, &tables->walk->events) {
		if (!totals->event)
			continue;
		cy_out_string(tables->out, gap);
		gap = "\n";
		if (!tables->style->quiet)
			cy_out_printf(tables->out,
				      "# Samples: %" PRIu64 " of event '%s', with %" PRIu64
				      " branches\n",
				      totals->samples, totals->event->name, totals->branches);
		CY_TRY(tables->write_text(tables, totals));
	}
	return NULL;
}

static struct cy_error *write_json(struct cy_branch_tables *tables)
{
	struct cy_json *json = &tables->json;
	json->out = tables->out;
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "version", 1);
	cy_json_begin_array(json, "events");
	CY_FOR_EACH(totals, &tables->walk->events) {
		if (!totals->event)
			continue;
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", totals->event->name);
		cy_json_unsigned(json, "samples", totals->samples);
		cy_json_unsigned(json, "period", totals->period);
		cy_json_unsigned(json, "branches", totals->branches);
		cy_json_count_if(json, "mispredicted", totals->knows_prediction,
				 totals->mispredicted);
		cy_json_count_if(json, "cycles", totals->cycles, totals->cycles);
		cy_json_bool(json, "taken_only", !totals->knows_not_taken);
		CY_TRY(tables->write_json(tables, totals));
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

struct cy_error *cy_branch_tables_write(struct cy_branch_tables *tables)
{
	cy_out_init_memory(&tables->draft);
	struct cy_error *err = tables->style->json ? write_json(tables) : write_text(tables);
	err = cy_error_first(err, cy_out_flush(&tables->draft));
	cy_out_deinit(&tables->draft);
	return err;
}
