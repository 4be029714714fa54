#include "render/browser_sheet.h"

enum {
	PERCENTAGE_WIDTH = 7
};

void cy_sheet_deinit(struct cy_sheet *sheet)
{
	cy_sheet_line_vec_deinit(&sheet->lines);
	cy_arena_deinit(&sheet->arena);
	*sheet = (struct cy_sheet){ 0 };
}

void cy_sheet_add(struct cy_sheet *sheet, struct cy_sheet_line line)
{
	sheet->failed |= !line.text || !cy_sheet_line_vec_push(&sheet->lines, line);
}

void cy_sheet_add_prose(struct cy_sheet *sheet, const char *text, enum cy_ink ink, int width)
{
	while (*text) {
		size_t length = strcspn(text, "\n");
		const char *gap = length > (size_t)width ? memrchr(text, ' ', (size_t)width) : NULL;
		length = gap ? (size_t)(gap - text) : length;
		cy_sheet_add(sheet, (struct cy_sheet_line){
					    cy_arena_copy(&sheet->arena, text, length), ink });
		text += length + (text[length] != '\0');
	}
}

void cy_sheet_move(struct cy_sheet *sheet, ptrdiff_t lines)
{
	ptrdiff_t wanted =
		CY_MIN((ptrdiff_t)sheet->cursor + lines, (ptrdiff_t)sheet->lines.count - 1);
	sheet->cursor = (size_t)CY_MAX(wanted, 0);
}

// Negative if line `a` comes first in order of heat.
static int compare_heat(const struct cy_sheet *sheet, size_t a, size_t b)
{
	return CY_COMPARE(sheet->lines.items[b].percentage, sheet->lines.items[a].percentage)
		       ?: CY_COMPARE(a, b);
}

// The first warm line in that direction of heat, of all or of those past the cursor.
static bool move_to_first(struct cy_sheet *sheet, int direction, bool past_cursor)
{
	size_t best = SIZE_MAX;
	for (size_t i = 0; i < sheet->lines.count; i++)
		if (sheet->lines.items[i].percentage > 0 &&
		    (!past_cursor || compare_heat(sheet, i, sheet->cursor) == direction) &&
		    (best == SIZE_MAX || compare_heat(sheet, best, i) == direction))
			best = i;
	if (best != SIZE_MAX)
		sheet->cursor = best;
	return best != SIZE_MAX;
}

void cy_sheet_move_to_hottest(struct cy_sheet *sheet)
{
	move_to_first(sheet, 1, false);
}

void cy_sheet_move_by_heat(struct cy_sheet *sheet, int direction)
{
	if (!move_to_first(sheet, direction, true))
		move_to_first(sheet, direction, false);
}

bool cy_sheet_find(struct cy_sheet *sheet, const char *text)
{
	for (size_t i = 1; i <= sheet->lines.count; i++) {
		size_t at = (sheet->cursor + i) % sheet->lines.count;
		if (strcasestr(sheet->lines.items[at].text, text)) {
			sheet->cursor = at;
			return true;
		}
	}
	return false;
}

// A step off the edge scrolls by a line; after a leap the cursor is in the middle.
static void follow_cursor(struct cy_sheet *sheet, size_t height)
{
	if (sheet->cursor + 1 == sheet->top)
		sheet->top--;
	else if (sheet->cursor == sheet->top + height)
		sheet->top++;
	else if (sheet->cursor < sheet->top || sheet->cursor > sheet->top + height)
		sheet->top = sheet->cursor - CY_MIN(sheet->cursor, height / 2);
	sheet->top = CY_MIN(sheet->top, sheet->lines.count - CY_MIN(sheet->lines.count, height));
}

// In the margin, the cursor's jump is drawn to its target.
static char jump_mark(const struct cy_sheet *sheet, size_t line)
{
	size_t from = sheet->cursor, target = sheet->lines.items[from].target;
	if (!target || line < CY_MIN(from, target - 1) || line > CY_MAX(from, target - 1))
		return ' ';
	return line == target - 1 ? '>' : '|';
}

void cy_sheet_paint(struct cy_sheet *sheet, struct cy_pen *pen)
{
	size_t height = (size_t)CY_MAX(pen->height - 2, 1);
	follow_cursor(sheet, height);
	cy_pen_start_line(pen, CY_INK_BAR, 0);
	cy_pen_text(pen, cy_text_of(sheet->title ?: ""));
	cy_pen_end_line(pen);
	for (size_t i = sheet->top; i < CY_MIN(sheet->top + height, sheet->lines.count); i++) {
		const struct cy_sheet_line *line = &sheet->lines.items[i];
		cy_pen_start_line(pen, i == sheet->cursor ? CY_INK_BAR : CY_INK_PLAIN,
				  sheet->shift);
		if (line->percentage > 0)
			cy_pen_percentage(pen, line->percentage, PERCENTAGE_WIDTH);
		else if (sheet->has_percentages)
			cy_pen_spaces(pen, PERCENTAGE_WIDTH);
		cy_pen_printf(pen, " %c", jump_mark(sheet, i));
		cy_pen_ink(pen, line->ink);
		cy_pen_text(pen, cy_text_of(line->text));
		cy_pen_end_line(pen);
	}
}
