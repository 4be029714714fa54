#include "render/browser_table.h"

#include <inttypes.h>

enum {
	PERCENTAGE_WIDTH = 8,
	COUNT_WIDTH = 12,
	PART_WIDTH = 7,
	GAP = 2,
	INDENT = 3,
	NARROWEST_KEY = 7,
	WIDEST_KEY = 100,
	ROOM_FOR_LAST_KEY = 32
};

struct painter {
	struct cy_table_view *view;
	struct cy_outline *outline;
	struct cy_pen *pen;
	const struct cy_profile *profile;
	const struct cy_table *table;
	int key_widths[CY_MAX_KEYS];
};

static uint64_t whole_of(const struct painter *painter, size_t event)
{
	return painter->view->relative && !event ? painter->outline->shown.self
						 : painter->table->events[event]->weight;
}

static struct cy_text text_of(const struct painter *painter, const struct cy_row *row, size_t key,
			      char digits[CY_DIGITS_ROOM])
{
	const struct cy_key *its = painter->profile->options.keys[key];
	if (!row)
		return cy_text_of(its->heading);
	const struct cy_label *label = &painter->profile->labels.items[row->labels[key]];
	if (!(its->traits & CY_KEY_SUMMED))
		return label->text;
	const char *end = cy_put_decimal(digits, label->value * row->shares[0].samples, 0, ' ');
	return (struct cy_text){ digits, (size_t)(end - digits) };
}

static int measure_key(const struct painter *painter, size_t key)
{
	char digits[CY_DIGITS_ROOM];
	int width = (int)text_of(painter, NULL, key, digits).length;
	CY_FOR_EACH(entry, &painter->outline->entries) {
		struct cy_text text = text_of(painter, entry->row, key, digits);
		if (text.length > (size_t)width && width < WIDEST_KEY)
			width = CY_MAX(width, cy_pen_measure(painter->pen, text));
	}
	return CY_MIN(width, WIDEST_KEY);
}

static int figure_width(const struct cy_figure *figure)
{
	return figure->is_percentage ? PERCENTAGE_WIDTH : COUNT_WIDTH;
}

// The last column is what one reads a row for, so in a narrow window the widest keys make room for
// it. Scrolling sideways shows them whole.
static void lay_out(struct painter *painter)
{
	const struct cy_columns *columns = &painter->view->style.columns;
	int *widths = painter->key_widths, needed = GAP + ROOM_FOR_LAST_KEY;
	CY_FOR_EACH(column, columns) {
		if (column->figure)
			needed += GAP +
				  figure_width(column->figure) * (int)painter->table->event_count;
		else if (cy_column_is_key(column) && column + 1 < columns->items + columns->count)
			needed += GAP + (widths[column->key] = measure_key(painter, column->key));
	}
	for (; needed > painter->pen->width && !painter->view->shift; needed--) {
		int *widest = widths;
		for (size_t key = 0; key < painter->profile->options.key_count; key++)
			widest = widths[key] > *widest ? &widths[key] : widest;
		if (*widest <= NARROWEST_KEY)
			return;
		--*widest;
	}
}

// Here and below, no row stands for the headings.
static void paint_figures(const struct painter *painter, const struct cy_row *row,
			  const struct cy_figure *figure)
{
	int width = figure_width(figure);
	if (!row) {
		bool is_self = figure == cy_figures && painter->outline->options.with_children;
		cy_pen_printf(painter->pen, "%*s", width * (int)painter->table->event_count,
			      is_self ? "Self" : figure->heading);
		return;
	}
	for (size_t event = 0; event < painter->table->event_count; event++) {
		uint64_t amount = cy_figure_of(figure, &row->shares[event]);
		if (figure->is_percentage)
			cy_pen_percentage(painter->pen,
					  cy_percentage(amount, whole_of(painter, event)), width);
		else
			cy_pen_printf(painter->pen, "%*" PRIu64, width, amount);
	}
}

static void paint_parts(const struct painter *painter, const struct cy_row *row,
			const struct cy_breakdown *breakdown)
{
	size_t index = (size_t)(breakdown - cy_breakdowns);
	uint64_t whole = 0;
	for (size_t event = 0; event < painter->table->event_count; event++)
		whole += whole_of(painter, event);
	for (size_t part = 0; part < CY_MAX_PARTS; part++) {
		if (!painter->table->top->parts->of[index][part])
			continue;
		if (row)
			cy_pen_printf(painter->pen, "%*.1f%%", PART_WIDTH - 1,
				      cy_percentage(row->parts->of[index][part], whole));
		else
			cy_pen_printf(painter->pen, "%*s", PART_WIDTH,
				      breakdown->parts[part].heading);
	}
}

static void paint_level(const struct painter *painter, const struct cy_row *row)
{
	char digits[CY_DIGITS_ROOM];
	size_t first = row ? row->label_count - 1 : 0;
	size_t end = row ? row->label_count : painter->profile->options.key_count;
	for (size_t key = first; key < end; key++) {
		cy_pen_text(painter->pen, cy_text_of(key > first ? " / " : ""));
		cy_pen_text(painter->pen, cy_text_trim(text_of(painter, row, key, digits)));
	}
}

static void paint_row(const struct painter *painter, const struct cy_row *row)
{
	struct cy_pen *pen = painter->pen;
	bool hierarchy = painter->outline->options.hierarchy;
	char digits[CY_DIGITS_ROOM];
	cy_pen_spaces(pen, row && hierarchy ? (int)(row->label_count - 1) * INDENT : 0);
	cy_pen_printf(pen, "%c ", row ? cy_outline_sign(painter->outline, row) : ' ');
	CY_FOR_EACH(column, &painter->view->style.columns) {
		if (column->figure)
			paint_figures(painter, row, column->figure);
		else if (column->breakdown)
			paint_parts(painter, row, column->breakdown);
		else if (hierarchy)
			continue;
		else if (painter->key_widths[column->key])
			cy_pen_cell(pen, text_of(painter, row, column->key, digits),
				    painter->key_widths[column->key]);
		else
			cy_pen_text(pen, text_of(painter, row, column->key, digits));
		cy_pen_spaces(pen, GAP);
	}
	if (hierarchy)
		paint_level(painter, row);
}

static void paint_amount(const struct painter *painter, const struct cy_outline_line *line)
{
	enum cy_graph_figure figure = painter->view->style.graph.figure;
	uint64_t whole = painter->outline->options.graph.relative ? line->parent_weight
								  : whole_of(painter, 0);
	if (figure == CY_GRAPH_PERCENT)
		cy_pen_percentage(painter->pen, cy_percentage(line->amount.weight, whole), 0);
	else
		cy_pen_printf(painter->pen, "%" PRIu64,
			      figure == CY_GRAPH_COUNT ? line->amount.samples
						       : line->amount.weight);
	cy_pen_spaces(painter->pen, 1);
}

static void paint_frame(const struct painter *painter, const struct cy_row *row,
			const struct cy_outline_line *line)
{
	struct cy_pen *pen = painter->pen;
	const struct cy_frame *frame = line->frame;
	int levels =
		line->depth + (painter->outline->options.hierarchy ? (int)row->label_count - 1 : 0);
	cy_pen_spaces(pen, levels * INDENT);
	cy_pen_printf(pen, "%c ", line->is_first ? line->sign : ' ');
	if (line->is_first)
		paint_amount(painter, line);
	if (frame->function)
		cy_pen_text(pen, (struct cy_text){ frame->function, frame->function_length });
	else
		cy_pen_printf(pen, "%#" PRIx64, frame->detail);
	struct cy_line source = cy_frame_line(&painter->profile->frames, frame);
	if (source.file)
		cy_pen_printf(pen, " %s:%u", source.file, source.number);
	else if (frame->by_address)
		cy_pen_printf(pen, " +%" PRIu64, frame->detail);
	if (frame->inlined)
		cy_pen_printf(pen, " (inlined)");
	if (painter->view->with_objects)
		cy_pen_printf(pen, "  %s", frame->object ?: "[unknown]");
}

static void paint_zooms(const struct painter *painter)
{
	struct cy_pen *pen = painter->pen;
	const struct cy_zoom *zoom = &painter->outline->zoom;
	if (zoom->task)
		cy_pen_printf(pen, ", Thread: %s", zoom->task);
	if (zoom->object || zoom->kernel)
		cy_pen_printf(pen, ", DSO: %s", zoom->object ?: "the kernel");
	if (zoom->search)
		cy_pen_printf(pen, ", Search: %s", zoom->search);
	if (zoom->least_percentage > 0)
		cy_pen_printf(pen, ", Limit: %g%%", zoom->least_percentage);
}

// The zooms come before perf's event count, which a narrow window can better do without.
static void paint_title(const struct painter *painter)
{
	struct cy_pen *pen = painter->pen;
	const struct cy_outline *outline = painter->outline;
	const struct cy_table *table = painter->table;
	uint64_t samples = outline->shown.samples;
	const char *const units[] = { "", "K", "M", "G" };
	size_t unit = 0;
	for (; samples > 1000 && unit + 1 < CY_COUNT(units); samples /= 1000)
		unit++;
	cy_pen_start_line(pen, CY_INK_BAR, 0);
	cy_pen_printf(pen, "Samples: %" PRIu64 "%s of event%s '", samples, units[unit],
		      table->event_count > 1 ? "s" : "");
	for (size_t event = 0; event < table->event_count; event++)
		cy_pen_printf(pen, "%s%s", event ? ", " : "", table->events[event]->name);
	cy_pen_printf(pen, "'");
	if (outline->report.tables.count > 1)
		cy_pen_printf(pen, " (%td of %zu)", table - outline->report.tables.items + 1,
			      outline->report.tables.count);
	paint_zooms(painter);
	cy_pen_printf(pen, ", Event count (approx.): %" PRIu64, outline->shown.self);
	cy_pen_end_line(pen);
}

static void paint_window(const struct painter *painter, int height)
{
	struct cy_table_view *view = painter->view;
	struct cy_outline *outline = painter->outline;
	struct cy_outline_place place = outline->cursor, last = place;
	int wanted = CY_MAX(CY_MIN(view->cursor_line, height - 1), 0);
	int below = cy_outline_step(outline, &last, height - 1 - wanted);
	view->cursor_line = -cy_outline_step(outline, &place, below + 1 - height);
	for (int i = 0; i < height; i++) {
		const struct cy_row *row = outline->entries.items[place.entry].row;
		const struct cy_outline_line *line = cy_outline_line(outline, place);
		cy_pen_start_line(painter->pen, i == view->cursor_line ? CY_INK_BAR : CY_INK_PLAIN,
				  view->shift);
		if (line)
			paint_frame(painter, row, line);
		else
			paint_row(painter, row);
		cy_pen_end_line(painter->pen);
		if (i + 1 == height || !cy_outline_step(outline, &place, 1))
			return;
	}
}

void cy_table_view_paint(struct cy_table_view *view, struct cy_outline *outline, struct cy_pen *pen)
{
	struct painter painter = { view, outline, pen, outline->report.profile,
				   cy_outline_table(outline) };
	if (painter.table) {
		paint_title(&painter);
		if (!outline->options.hierarchy)
			lay_out(&painter);
	}
	if (painter.table && !view->without_headings) {
		cy_pen_start_line(pen, CY_INK_BOLD, view->shift);
		paint_row(&painter, NULL);
		cy_pen_end_line(pen);
	}
	if (outline->entries.count) {
		paint_window(&painter, CY_MAX(pen->height - pen->line - 1, 1));
		return;
	}
	cy_pen_start_line(pen, CY_INK_PLAIN, 0);
	cy_pen_printf(pen, painter.table ? "  No rows match. Esc zooms out." : "  No samples yet.");
	cy_pen_end_line(pen);
}
