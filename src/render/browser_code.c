// An annotation as a sheet.
#include <inttypes.h>

#include "profile/report.h"
#include "render/browser_sheet.h"

enum {
	MARGIN = 10
};

static void add_source(struct cy_sheet *sheet, const struct cy_annotated_line *line,
		       double percentage)
{
	const char *text =
		line->text ? cy_arena_printf(&sheet->arena, "%5u  %s", line->number, line->text)
			   : cy_arena_printf(&sheet->arena, "%s:%u", cy_base_name(line->file),
					     line->number);
	cy_sheet_add(sheet, (struct cy_sheet_line){ text, CY_INK_SOURCE, percentage });
}

static void add_lines(struct cy_sheet *sheet, const struct cy_annotation *annotation)
{
	const char *file = "";
	CY_FOR_EACH(line, &annotation->lines) {
		if (strcmp(file, line->file) != 0)
			cy_sheet_add(sheet, (struct cy_sheet_line){
						    cy_arena_strdup(&sheet->arena, line->file),
						    CY_INK_BOLD });
		file = line->file;
		add_source(sheet, line, cy_percentage(line->cost.weight, annotation->cost.weight));
	}
}

static void add_instruction(struct cy_sheet *sheet, const struct cy_annotation *annotation,
			    const struct cy_annotated_instruction *instruction)
{
	struct cy_arena *arena = &sheet->arena;
	const char *text = cy_arena_printf(
		arena, "%c %8" PRIx64 ":  %-*s%s%s", instruction->is_jump_target ? '>' : ' ',
		instruction->address, instruction->inlined ? 40 : 0, instruction->text,
		instruction->inlined ? "  ; in " : "", instruction->inlined ?: "");
	cy_sheet_add(sheet, (struct cy_sheet_line){
				    .text = text,
				    .percentage = cy_percentage(instruction->cost.weight,
								annotation->cost.weight),
				    .callee = instruction->callee
						      ? cy_arena_strdup(arena, instruction->callee)
						      : NULL,
			    });
}

static void add_instructions(struct cy_sheet *sheet, const struct cy_annotation *annotation,
			     bool with_source)
{
	const struct cy_annotated_instruction_vec *all = &annotation->instructions;
	CY_AUTO_FREE size_t *places = calloc(all->count + 1, sizeof(*places));
	sheet->failed |= !places;
	const struct cy_annotated_line *line = NULL;
	for (size_t i = 0; places && i < all->count; i++) {
		if (with_source && all->items[i].line && all->items[i].line != line)
			add_source(sheet, all->items[i].line, 0);
		line = all->items[i].line;
		places[i] = sheet->lines.count;
		add_instruction(sheet, annotation, &all->items[i]);
	}
	for (size_t i = 0; places && !sheet->failed && i < all->count; i++)
		if (all->items[i].jumps_to)
			sheet->lines.items[places[i]].target =
				places[all->items[i].jumps_to - all->items] + 1;
}

void cy_sheet_of_code(struct cy_sheet *sheet, const struct cy_annotation *annotation,
		      enum cy_code_form form, int width)
{
	sheet->has_percentages = true;
	sheet->hint = "Tab next hottest  Enter follow  s source  / search  ? help  q back";
	sheet->title = cy_arena_printf(
		&sheet->arena, "%s  %s  Samples: %" PRIu64 ", %.2f%% of event '%s'",
		annotation->function, annotation->object, annotation->cost.samples,
		cy_percentage(annotation->cost.weight, annotation->event_cost.weight),
		annotation->event);
	width = CY_MAX(width - MARGIN, MARGIN);
	cy_sheet_add_prose(sheet, annotation->problem ?: "", CY_INK_WARNING, width);
	cy_sheet_add_prose(sheet, annotation->warning ?: "", CY_INK_WARNING, width);
	if (form == CY_CODE_SOURCE && annotation->lines.count)
		add_lines(sheet, annotation);
	else
		add_instructions(sheet, annotation, form == CY_CODE_MIXED);
	if (!annotation->problem)
		cy_sheet_move_to_hottest(sheet);
}
