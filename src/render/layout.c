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

void cy_write_separated(struct cy_out *out, const char *text, const char *suffix,
			const char *separator)
{
	bool quoted = strstr(text, separator) || strchr(text, '"');
	cy_out_string(out, quoted ? "\"" : "");
	cy_out_string(out, *text && strchr("=+-@", *text) ? "'" : "");
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		cy_out_printable(out, (struct cy_text){ text, (size_t)(quote - text) });
		cy_out_string(out, "\"\"");
	}
	cy_out_printable(out, cy_text_of(text));
	cy_out_printf(out, "%s%s%s", suffix, quoted ? "\"" : "", separator);
}
