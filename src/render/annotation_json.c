#include "profile/report.h"
#include "render/annotation.h"

static void write_cost(struct cy_json *json, struct cy_cost cost, double percent)
{
	cy_json_unsigned(json, "samples", cost.samples);
	cy_json_unsigned(json, "period", cost.weight);
	cy_json_double(json, "percent", percent, 2);
}

static void write_place(struct cy_json *json, const char *file, uint32_t line)
{
	cy_json_string(json, "file", file);
	cy_json_unsigned(json, "line", line);
}

static void write_bytes(struct cy_json *json, struct cy_text bytes)
{
	CY_SCOPED(cy_out) hex;
	cy_out_init_memory(&hex);
	for (size_t i = 0; i < bytes.length; i++)
		hex.at = cy_put_hex(cy_out_room(&hex, CY_DIGITS_ROOM), (uint8_t)bytes.start[i], 2,
				    '0');
	cy_json_text(json, "bytes", cy_out_contents(&hex));
}

static void write_instruction(struct cy_json *json,
			      const struct cy_annotated_instruction *instruction, double percent)
{
	cy_json_begin_object(json, NULL);
	cy_json_hex(json, "address", instruction->address);
	cy_json_string(json, "text", instruction->text[0] ? instruction->text : NULL);
	write_bytes(json, instruction->bytes);
	write_cost(json, instruction->cost, percent);
	cy_json_bool(json, "jump_target", instruction->is_jump_target);
	if (instruction->jumps_to)
		cy_json_hex(json, "jumps_to", instruction->jumps_to->address);
	if (instruction->callee)
		cy_json_string(json, "calls", instruction->callee);
	if (instruction->line)
		write_place(json, instruction->line->file, instruction->line->number);
	if (instruction->inlined) {
		cy_json_begin_object(json, "inlined");
		cy_json_string(json, "symbol", instruction->inlined);
		write_place(json, instruction->inlined_file, instruction->inlined_line);
		cy_json_end_object(json);
	}
	cy_json_end_object(json);
}

void cy_annotation_write_json(struct cy_json *json, const struct cy_annotation *annotation,
			      const struct cy_annotation_style *style)
{
	struct cy_build_id_text id = cy_build_id_text(&annotation->build_id);
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "symbol", annotation->function);
	cy_json_string(json, "dso", annotation->object);
	cy_json_string(json, "path", annotation->path);
	cy_json_string(json, "build_id", annotation->build_id.size ? id.hex : NULL);
	cy_json_string(json, "event", annotation->event);
	write_cost(json, annotation->cost,
		   cy_percentage(annotation->cost.weight, annotation->event_cost.weight));
	cy_json_string(json, "problem", annotation->problem);
	cy_json_string(json, "warning", annotation->warning);
	cy_json_begin_array(json, "lines");
	CY_FOR_EACH(line, &annotation->lines) {
		cy_json_begin_object(json, NULL);
		write_place(json, line->file, line->number);
		cy_json_string(json, "text", line->text);
		write_cost(json, line->cost, cy_annotation_percent(annotation, line->cost, style));
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	cy_json_begin_array(json, "instructions");
	CY_FOR_EACH(instruction, &annotation->instructions)
		write_instruction(json, instruction,
				  cy_annotation_percent(annotation, instruction->cost, style));
	cy_json_end_array(json);
	cy_json_end_object(json);
}
