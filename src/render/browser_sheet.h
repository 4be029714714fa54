// A sheet is a list of lines that covers the browser's table for a while: the help, a menu, the
// warnings, a function's code. It owns its texts. Zeroed, it is empty.
#pragma once

#include "base/arena.h"
#include "profile/annotation.h"
#include "render/terminal_pen.h"

struct cy_sheet_line {
	const char *text;
	enum cy_ink ink;
	double percentage;  // if the sheet has a column for them
	int key;	    // in a menu: the one that choosing this line stands for
	size_t target;	    // the line that it jumps to, plus 1
	const char *callee; // the function that it calls, or null
};

CY_DEFINE_VEC(cy_sheet_line_vec, struct cy_sheet_line);

struct cy_sheet {
	const char *title, *hint;
	struct cy_sheet_line_vec lines;
	bool has_percentages;
	size_t cursor, top;
	int shift;
	struct cy_arena arena;
	bool failed; // memory ran out
};

void cy_sheet_deinit(struct cy_sheet *sheet);

// The text is not copied: it is a constant, or in the sheet's arena, or null for lack of memory.
void cy_sheet_add(struct cy_sheet *sheet, struct cy_sheet_line line);
// Copies the text's lines, broken between words so that they fit the width.
void cy_sheet_add_prose(struct cy_sheet *sheet, const char *text, enum cy_ink ink, int width);

enum cy_code_form {
	CY_CODE_MIXED,
	CY_CODE_INSTRUCTIONS,
	CY_CODE_SOURCE,
	CY_CODE_FORMS
};

// Fills an empty sheet, and puts the cursor on the hottest line.
void cy_sheet_of_code(struct cy_sheet *sheet, const struct cy_annotation *annotation,
		      enum cy_code_form form, int width);

void cy_sheet_move(struct cy_sheet *sheet, ptrdiff_t lines);
void cy_sheet_move_to_hottest(struct cy_sheet *sheet);
// To the line that comes after the cursor's in order of heat, or with -1 before it; and round
// again.
void cy_sheet_move_by_heat(struct cy_sheet *sheet, int direction);
// To the next line that has the text, and round again. False if none has.
bool cy_sheet_find(struct cy_sheet *sheet, const char *text);

// Leaves the picture's last line free.
void cy_sheet_paint(struct cy_sheet *sheet, struct cy_pen *pen);
