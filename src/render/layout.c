#include "render/layout.h"

void cy_write_padded(struct cy_out *out, const char *text, int width)
{
	ptrdiff_t length = (ptrdiff_t)strlen(text);
	cy_out_repeat(out, ' ', width - length);
	cy_out_printable(out, cy_text_of(text));
	cy_out_repeat(out, ' ', -width - length);
}

void cy_paragraph_add(struct cy_paragraph *paragraph, struct cy_text word)
{
	struct cy_out *out = paragraph->out;
	if (paragraph->column > paragraph->indent &&
	    paragraph->column + 1 + word.length > paragraph->width) {
		cy_out_char(out, '\n');
		cy_out_repeat(out, ' ', (ptrdiff_t)paragraph->indent);
		paragraph->column = paragraph->indent;
	}
	cy_out_char(out, ' ');
	cy_out_printable(out, word);
	paragraph->column += 1 + word.length;
}
