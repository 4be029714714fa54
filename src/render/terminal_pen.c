#include "render/terminal_pen.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

static const struct {
	const char *in_colour, *without;
} inks[] = {
	[CY_INK_PLAIN] = { "\033[m", "\033[m" },
	[CY_INK_BOLD] = { "\033[0;1m", "\033[0;1m" },
	[CY_INK_BAR] = { "\033[0;7m", "\033[0;7m" },
	[CY_INK_HOT] = { "\033[0;31m", "\033[0;1m" },
	[CY_INK_WARM] = { "\033[0;32m", "\033[m" },
	[CY_INK_SOURCE] = { "\033[0;36m", "\033[m" },
	[CY_INK_WARNING] = { "\033[0;1;33m", "\033[0;1m" },
};

struct glyph {
	struct cy_text bytes;
	int cells;
};

void cy_pen_init(struct cy_pen *pen, bool colour, bool utf8)
{
	*pen = (struct cy_pen){ .colour = colour };
	pen->utf8 = utf8 ? newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) : NULL;
	cy_out_init_memory(&pen->out);
}

void cy_pen_deinit(struct cy_pen *pen)
{
	if (pen->utf8)
		freelocale(pen->utf8);
	cy_out_deinit(&pen->out);
}

void cy_pen_start_picture(struct cy_pen *pen, int width, int height)
{
	cy_out_clear(&pen->out);
	pen->width = width;
	pen->height = height;
	pen->line = 0;
}

void cy_pen_ink(struct cy_pen *pen, enum cy_ink ink)
{
	ink = ink == CY_INK_PLAIN || pen->ground == CY_INK_BAR ? pen->ground : ink;
	cy_out_string(&pen->out, pen->colour ? inks[ink].in_colour : inks[ink].without);
}

void cy_pen_start_line(struct cy_pen *pen, enum cy_ink ground, int shift)
{
	pen->at = -shift;
	pen->ground = ground;
	cy_pen_ink(pen, ground);
}

void cy_pen_end_line(struct cy_pen *pen)
{
	if (pen->ground == CY_INK_BAR)
		cy_pen_spaces(pen, pen->width - pen->at);
	cy_out_string(&pen->out, "\033[m\n");
	pen->line++;
}

void cy_pen_skip_to_line(struct cy_pen *pen, int line)
{
	for (; pen->line < line; pen->line++)
		cy_out_char(&pen->out, '\n');
}

static struct glyph take_glyph(const struct cy_pen *pen, struct cy_text *rest)
{
	size_t length = 1;
	int cells = *rest->start >= ' ' && *rest->start <= '~' ? 1 : -1;
	if (*rest->start & 0x80 && pen->utf8) {
		wchar_t wide;
		locale_t usual = uselocale(pen->utf8);
		size_t decoded = mbrtowc(&wide, rest->start, rest->length, &(mbstate_t){ 0 });
		if (decoded <= rest->length) {
			length = decoded;
			cells = wcwidth(wide);
		}
		uselocale(usual);
	}
	struct glyph glyph = { { rest->start, length }, cells };
	*rest = (struct cy_text){ rest->start + length, rest->length - length };
	return cells < 0 ? (struct glyph){ cy_text_of("?"), 1 } : glyph;
}

int cy_pen_measure(const struct cy_pen *pen, struct cy_text text)
{
	int cells = 0;
	while (text.length)
		cells += take_glyph(pen, &text).cells;
	return cells;
}

void cy_pen_spaces(struct cy_pen *pen, int count)
{
	int end = pen->at + CY_MAX(count, 0);
	cy_out_repeat(&pen->out, ' ', CY_MIN(end, pen->width) - CY_MAX(pen->at, 0));
	pen->at = end;
}

static void write_until(struct cy_pen *pen, struct cy_text text, int end)
{
	while (text.length && pen->at <= pen->width) {
		struct glyph glyph = take_glyph(pen, &text);
		if (pen->at + glyph.cells > end)
			return;
		if (pen->at < 0 || pen->at + glyph.cells > pen->width) {
			cy_pen_spaces(pen, glyph.cells);
		} else {
			cy_out_text(&pen->out, glyph.bytes);
			pen->at += glyph.cells;
		}
	}
}

void cy_pen_text(struct cy_pen *pen, struct cy_text text)
{
	write_until(pen, text, INT_MAX);
}

void cy_pen_cell(struct cy_pen *pen, struct cy_text text, int width)
{
	int end = pen->at + width;
	bool is_cut = cy_pen_measure(pen, text) > width;
	write_until(pen, text, end - is_cut);
	if (is_cut)
		write_until(pen, cy_text_of(pen->utf8 ? "…" : "~"), end);
	cy_pen_spaces(pen, end - pen->at);
}

void cy_pen_printf(struct cy_pen *pen, const char *format, ...)
{
	char text[1024];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	cy_pen_text(pen, cy_text_of(text));
}

void cy_pen_percentage(struct cy_pen *pen, double percentage, int width)
{
	cy_pen_ink(pen, percentage >= 5	   ? CY_INK_HOT
			: percentage > 0.5 ? CY_INK_WARM
					   : CY_INK_PLAIN);
	cy_pen_printf(pen, "%*.2f%%", CY_MAX(width - 1, 0), percentage);
	cy_pen_ink(pen, CY_INK_PLAIN);
}
