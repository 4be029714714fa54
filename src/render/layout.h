// Text from outside, laid out in columns, fields and paragraphs. It is written as
// cy_out_printable() does.
#pragma once

#include "base/out.h"

// As "%*s": a negative width pads on the right.
void cy_write_padded(struct cy_out *out, const char *text, int width);

// A field of -x, of the text and the suffix, and the separator after it. The text can neither add a
// field nor become a spreadsheet's formula.
void cy_write_separated(struct cy_out *out, const char *text, const char *suffix,
			const char *separator);

struct cy_paragraph {
	struct cy_out *out;
	size_t column; // how much the line holds
	size_t indent; // of further lines
	size_t width;
};

// Writes a blank and the word, on a new line if they do not fit and that would help.
void cy_paragraph_add(struct cy_paragraph *paragraph, struct cy_text word);
