// Text from outside, laid out in columns and paragraphs. It is written as cy_out_printable() does.
#pragma once

#include "base/out.h"

// As "%*s": a negative width pads on the right.
void cy_write_padded(struct cy_out *out, const char *text, int width);

struct cy_paragraph {
	struct cy_out *out;
	size_t column; // how much the line holds
	size_t indent; // of further lines
	size_t width;
};

// Writes a blank and the word, on a new line if they do not fit and that would help.
void cy_paragraph_add(struct cy_paragraph *paragraph, struct cy_text word);
