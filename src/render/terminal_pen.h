// A pen writes a picture line by line, and counts cells, not bytes: it cuts what does not fit,
// never within a wide character, and shows as '?' what the terminal could not or should not be
// sent.
#pragma once

#include <locale.h>

#include "base/out.h"

enum cy_ink {
	CY_INK_PLAIN,
	CY_INK_BOLD,
	CY_INK_BAR, // of a title, or of the cursor; it spans the line, and other inks leave it
		    // alone
	CY_INK_HOT,
	CY_INK_WARM,
	CY_INK_SOURCE,
	CY_INK_WARNING,
};

struct cy_pen {
	struct cy_out out;
	int width, height;
	bool colour;
	locale_t utf8; // null where there is only ASCII
	int line;
	int at; // the next cell; below 0 while a shifted line is still out of sight
	enum cy_ink ground;
};

void cy_pen_init(struct cy_pen *pen, bool colour, bool utf8);
void cy_pen_deinit(struct cy_pen *pen);
void cy_pen_start_picture(struct cy_pen *pen, int width, int height);

// The first `shift` cells of the line are left out.
void cy_pen_start_line(struct cy_pen *pen, enum cy_ink ground, int shift);
void cy_pen_end_line(struct cy_pen *pen);
void cy_pen_skip_to_line(struct cy_pen *pen, int line);
void cy_pen_ink(struct cy_pen *pen, enum cy_ink ink);

int cy_pen_measure(const struct cy_pen *pen, struct cy_text text);
void cy_pen_text(struct cy_pen *pen, struct cy_text text);
// Pads the text to the width, or cuts it and marks the cut.
void cy_pen_cell(struct cy_pen *pen, struct cy_text text, int width);
void cy_pen_spaces(struct cy_pen *pen, int count);
CY_PRINTF(2, 3) void cy_pen_printf(struct cy_pen *pen, const char *format, ...);
// With two decimals, and in the ink that its size deserves.
void cy_pen_percentage(struct cy_pen *pen, double percentage, int width);
