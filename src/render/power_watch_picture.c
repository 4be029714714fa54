// Lays the picture out. As the window shrinks, the cores' bars lose their figures, then each core
// becomes one character, and at last a character stands for the busiest of several cores.
#include "render/power_watch_picture.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum {
	GAP = 2, // between two bars
	NARROWEST_BAR = 5,
	WIDEST_BAR = 50,
	FIGURE_WIDTH = 5,
	TREND_HEAD_WIDTH = 17,
	TREND_RANGE_WIDTH = 18,
	LEVELS = 8
};

static const char plain[] = "", bold[] = "1", faint[] = "2";
static const char red[] = "31", green[] = "32", yellow[] = "33", cyan[] = "36";

// What is written past its edges is dropped.
struct canvas {
	const struct cy_watch_picture *picture;
	struct cy_out *out;
	int width, column;
	int lines_left;
};

static void put(struct canvas *canvas, const char *style, const char *text)
{
	bool is_seen = canvas->lines_left > 0;
	bool styled = is_seen && canvas->picture->colour && *style;
	if (styled)
		cy_out_printf(canvas->out, "\033[%sm", style);
	for (; *text; text++) {
		bool starts_character = (*text & 0xc0) != 0x80;
		canvas->column += starts_character;
		if (!is_seen || canvas->column > canvas->width)
			continue;
		if (canvas->picture->utf8 || !(*text & 0x80))
			cy_out_char(canvas->out, *text);
		else if (starts_character)
			cy_out_char(canvas->out, '?');
	}
	if (styled)
		cy_out_string(canvas->out, "\033[m");
}

CY_PRINTF(3, 4) static void print(struct canvas *canvas, const char *style, const char *format, ...)
{
	char text[128];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(canvas, style, text);
}

static void move_to(struct canvas *canvas, int column)
{
	for (int blanks = column - canvas->column; blanks > 0; blanks--)
		put(canvas, plain, " ");
}

static void end_line(struct canvas *canvas)
{
	if (canvas->lines_left-- > 0)
		cy_out_char(canvas->out, '\n');
	canvas->column = 0;
}

static int divide_up(int total, int parts)
{
	return (total + parts - 1) / parts;
}

// One of `steps` + 1 levels, from 0, for a share that may lie outside 0 to 1.
static int level_of(double share, int steps)
{
	return (int)lround(fmin(fmax(share, 0), 1) * steps);
}

static void put_level(struct canvas *canvas, const char *style, double share)
{
	static const char *const blocks[LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	int level = level_of(share, LEVELS - 1);
	if (isnan(share))
		put(canvas, faint, "?");
	else if (canvas->picture->utf8)
		put(canvas, style, blocks[level]);
	else
		print(canvas, style, "%c", "_.:-=+*#"[level]);
}

static const char *load_style(double busy)
{
	if (busy >= 90)
		return red;
	return busy >= 60 ? yellow : green;
}

static void put_bar(struct canvas *canvas, double busy, int width)
{
	static const char *const eighths[] = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	bool utf8 = canvas->picture->utf8;
	int left = level_of(busy / 100, width * LEVELS);
	for (int i = 0; i < width; i++, left -= LEVELS) {
		if (isnan(busy))
			put(canvas, faint, i ? " " : "?");
		else if (left >= (utf8 ? 1 : LEVELS / 2))
			put(canvas, load_style(busy),
			    utf8 ? eighths[CY_MIN(left, LEVELS) - 1] : "#");
		else
			put(canvas, faint, utf8 ? "·" : ".");
	}
}

static void put_figure(struct canvas *canvas, const char *style, double value, int width,
		       int decimals, const char *unit)
{
	if (isnan(value))
		print(canvas, faint, "%*s", width, "-");
	else
		print(canvas, style, "%*.*f%s", width - (int)strlen(unit), decimals, value, unit);
}

static void paint_title(struct canvas *canvas)
{
	const struct cy_watch_picture *picture = canvas->picture;
	put(canvas, bold, "cyclops turbostat");
	struct tm local;
	time_t now = (time_t)fmin(fmax(picture->time_of_day, 0), 1e11);
	if (!picture->intervals)
		put(canvas, plain, "  measuring the first interval");
	else if (localtime_r(&now, &local))
		print(canvas, plain, "  %02d:%02d:%02d  over %.3g s", local.tm_hour, local.tm_min,
		      local.tm_sec, picture->seconds);
	put(canvas, faint, "  Ctrl-C ends");
	end_line(canvas);
}

// A sparkline starts from zero, so that noise does not look like change.
static void paint_trend(struct canvas *canvas, enum cy_watch_trend_kind kind)
{
	const struct cy_watch_trend *trend = &canvas->picture->trends[kind];
	int decimals = kind == CY_WATCH_FREQUENCY ? 0 : 1;
	print(canvas, plain, "%-8s", trend->name);
	put_figure(canvas, bold, trend->values[0], 8, decimals, "");

	int room = canvas->width - TREND_HEAD_WIDTH;
	bool has_range = room >= 2 * TREND_RANGE_WIDTH;
	room = CY_MIN(room - (has_range ? TREND_RANGE_WIDTH : 0), CY_WATCH_HISTORY);
	int shown = room > 0 ? (int)CY_MIN((size_t)room, canvas->picture->intervals) : 0;
	double least = NAN, most = NAN;
	for (int age = 0; age < shown; age++) {
		least = fmin(least, trend->values[age]);
		most = fmax(most, trend->values[age]);
	}
	double top = kind == CY_WATCH_BUSY ? 100 : fmax(most, 1e-9);
	move_to(canvas, TREND_HEAD_WIDTH + room - shown);
	while (shown--)
		put_level(canvas, cyan, trend->values[shown] / top);
	if (has_range && !isnan(most))
		print(canvas, faint, "  %.*f to %.*f", decimals, least, decimals, most);
	end_line(canvas);
}

static void paint_trends(struct canvas *canvas, bool is_roomy)
{
	static const char *const subjects[] = { "load", "frequency", "power" };
	for (enum cy_watch_trend_kind kind = 0; kind < CY_WATCH_TRENDS; kind++) {
		if (canvas->picture->trends[kind].name) {
			paint_trend(canvas, kind);
		} else if (is_roomy) {
			print(canvas, faint, "no column for %s: see --why", subjects[kind]);
			end_line(canvas);
		}
	}
}

struct grid {
	int package_digits; // 0 if there is one package
	int core_digits;
	bool has_mhz, has_celsius;
	int columns, rows, pitch;
	int figures; // how many of busy, frequency and temperature there is room for
	int bar_width;
};

static int label_width(const struct grid *grid)
{
	return (grid->package_digits ? grid->package_digits + 1 : 0) + grid->core_digits + 1;
}

static void put_label(struct canvas *canvas, const struct grid *grid,
		      const struct cy_watch_core *core)
{
	if (grid->package_digits)
		print(canvas, faint, "%*d:", grid->package_digits, core->package);
	print(canvas, plain, "%*d ", grid->package_digits ? -grid->core_digits : grid->core_digits,
	      core->core);
}

// The fewest columns that fit the height. The bars may then be too narrow to draw.
static struct grid plan_grid(const struct cy_watch_core_vec *cores, int width, int height)
{
	struct grid grid = { 0 };
	CY_FOR_EACH(core, cores) {
		grid.core_digits = CY_MAX(grid.core_digits, snprintf(NULL, 0, "%d", core->core));
		if (core->package != cores->items[0].package)
			grid.package_digits = snprintf(NULL, 0, "%d", core->package);
		grid.has_mhz |= !isnan(core->mhz);
		grid.has_celsius |= !isnan(core->celsius);
	}
	grid.columns = divide_up((int)cores->count, height);
	grid.rows = divide_up((int)cores->count, grid.columns);
	int room = (width + GAP) / grid.columns - GAP - label_width(&grid);
	grid.figures = 1 + grid.has_mhz + grid.has_celsius;
	while (grid.figures && room - grid.figures * FIGURE_WIDTH < NARROWEST_BAR)
		grid.figures--;
	grid.bar_width = CY_MIN(room - grid.figures * FIGURE_WIDTH, WIDEST_BAR);
	grid.pitch = label_width(&grid) + grid.bar_width + grid.figures * FIGURE_WIDTH + GAP;
	return grid;
}

static bool shows_mhz(const struct grid *grid)
{
	return grid->has_mhz && grid->figures > 1;
}

static void put_core(struct canvas *canvas, const struct grid *grid,
		     const struct cy_watch_core *core)
{
	put_label(canvas, grid, core);
	put_bar(canvas, core->busy, grid->bar_width);
	if (grid->figures)
		put_figure(canvas, plain, core->busy, FIGURE_WIDTH, 0, "%");
	if (shows_mhz(grid))
		put_figure(canvas, cyan, core->mhz, FIGURE_WIDTH, 0, "");
	if (grid->has_celsius && grid->figures > 1 + grid->has_mhz)
		put_figure(canvas, plain, core->celsius, FIGURE_WIDTH, 0, "C");
}

static void paint_bars(struct canvas *canvas, const struct grid *grid)
{
	const struct cy_watch_core_vec *cores = &canvas->picture->cores;
	for (int row = 0; row < grid->rows; row++) {
		for (int i = row; i < (int)cores->count; i += grid->rows) {
			move_to(canvas, i / grid->rows * grid->pitch);
			put_core(canvas, grid, &cores->items[i]);
		}
		end_line(canvas);
	}
}

// Each line starts with the label of its first core.
static void paint_strip(struct canvas *canvas, const struct grid *grid, int height)
{
	const struct cy_watch_core_vec *cores = &canvas->picture->cores;
	int count = (int)cores->count;
	int room = CY_MAX(canvas->width - label_width(grid), 1);
	int group = divide_up(count, room * height);
	int per_line = divide_up(count, divide_up(count, room * group));
	for (int first = 0; first < count; first += per_line) {
		int end = CY_MIN(first + per_line, count);
		put_label(canvas, grid, &cores->items[first]);
		for (int i = first; i < end; i += group) {
			double busy = NAN;
			for (int j = i; j < CY_MIN(i + group, end); j++)
				busy = fmax(busy, cores->items[j].busy);
			put_level(canvas, load_style(busy), busy / 100);
		}
		end_line(canvas);
	}
}

static void paint_cores(struct canvas *canvas, bool is_roomy)
{
	const struct cy_watch_core_vec *cores = &canvas->picture->cores;
	int height = canvas->lines_left - 2 * is_roomy;
	if (!cores->count || height < 1)
		return;
	struct grid grid = plan_grid(cores, canvas->width, height);
	bool has_bars = grid.bar_width >= NARROWEST_BAR;
	if (is_roomy) {
		end_line(canvas);
		print(canvas, faint, "%zu %s%s, by busiest thread%s", cores->count,
		      cores->count == 1 ? "core" : "cores",
		      grid.package_digits ? " (package:core)" : "",
		      has_bars && shows_mhz(&grid) ? ", with its MHz" : "");
		end_line(canvas);
	}
	if (has_bars)
		paint_bars(canvas, &grid);
	else
		paint_strip(canvas, &grid, height);
}

// A figure is shown whole or not at all.
static void paint_figures(struct canvas *canvas)
{
	struct cy_text rest = cy_text_of(canvas->picture->figures ?: "");
	for (struct cy_text figure; cy_text_take_item(&rest, '\t', &figure);) {
		const char *value = memrchr(figure.start, ' ', figure.length);
		if (!value || figure.length > (size_t)canvas->width)
			continue;
		if (canvas->column)
			move_to(canvas, canvas->column + GAP);
		if (canvas->column + (int)figure.length > canvas->width)
			end_line(canvas);
		print(canvas, faint, "%.*s", (int)(value - figure.start), figure.start);
		print(canvas, plain, "%.*s", (int)(figure.start + figure.length - value), value);
	}
	end_line(canvas);
}

// A canvas without lines draws nothing, but still counts them.
static int lines_for_figures(const struct canvas *canvas)
{
	struct canvas trial = { canvas->picture, .width = canvas->width };
	paint_figures(&trial);
	return -trial.lines_left;
}

void cy_watch_paint(void *picture, struct cy_out *out, int width, int height)
{
	// The last column stays empty: terminals disagree on what writing there does.
	struct canvas canvas = { picture, out, CY_MAX(width - 1, 1), .lines_left = height };
	bool is_roomy = height >= 12;
	if (height >= 6 || !canvas.picture->intervals)
		paint_title(&canvas);
	if (!canvas.picture->intervals)
		return;
	paint_trends(&canvas, is_roomy);

	int kept = is_roomy ? CY_MIN(lines_for_figures(&canvas) + 1, canvas.lines_left / 4) : 0;
	canvas.lines_left -= kept;
	paint_cores(&canvas, is_roomy);
	canvas.lines_left += kept;
	end_line(&canvas);
	paint_figures(&canvas);
}
