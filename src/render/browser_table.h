// The browser's main view: a title, the headings, and a window onto an outline.
#pragma once

#include "render/browser_outline.h"
#include "render/report.h"
#include "render/terminal_pen.h"

struct cy_table_view {
	struct cy_report_style style;
	int cursor_line; // where in the window the cursor would like to be
	int shift;	 // cells scrolled to the right
	bool relative;	 // shares are of the rows that pass the zooms
	bool without_headings, with_objects;
};

// Leaves the picture's last line free.
void cy_table_view_paint(struct cy_table_view *view, struct cy_outline *outline,
			 struct cy_pen *pen);
