#include "render/report.h"

#include "render/pieces.h"
#include "render/report_notes.h"

enum {
	PERCENTAGE_WIDTH = 8,
	COUNT_WIDTH = 12,
	PART_WIDTH = 7,
	GAP = 2,

	WIDEST_KEY = 100,
	HIERARCHY_INDENT = 3,

	// In paths of a call graph: what a row costs to write, and what is worth handing to a
	// thread.
	ROW_EFFORT = 8,
	PIECE_EFFORT = 16384
};

struct printer {
	struct cy_out *out;
	const struct cy_report *report;
	const struct cy_report_style *style;
	const struct cy_table *table;
	struct cy_graph graph;
	size_t key_widths[CY_MAX_KEYS];
	size_t owed; // spaces that are written only if something follows them on the line
};

static const struct cy_key *key_of(const struct printer *printer, size_t index)
{
	return printer->report->profile->options.keys[index];
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

// Columns on a terminal, taking each character as one.
static size_t width_of(struct cy_text text)
{
	size_t width = 0;
	for (size_t i = 0; i < text.length; i++)
		width += starts_character(text.start[i]);
	return width;
}

// `digits` holds the text if it has to be worked out.
static struct cy_text text_of(const struct printer *printer, const struct cy_row *row, size_t key,
			      char digits[CY_DIGITS_ROOM])
{
	const struct cy_label *label = &printer->report->profile->labels.items[row->labels[key]];
	if (!(key_of(printer, key)->traits & CY_KEY_SUMMED))
		return label->text;
	const char *end = cy_put_decimal(digits, label->value * row->shares[0].samples, 0, ' ');
	return (struct cy_text){ digits, (size_t)(end - digits) };
}

// Rows were made in another order than they are shown in, so each would be a wait for memory.
// Each step towards the texts needs the one before, and is taken two rows later.
static void fetch_ahead(const struct cy_profile *profile, const struct cy_row_vec *rows,
			struct cy_row *const *at)
{
	if (rows->items + rows->count - at <= 8)
		return;
	__builtin_prefetch(at[8]);
	__builtin_prefetch(at[8]->shares);
	__builtin_prefetch(at[6]->labels);
	__builtin_prefetch(at[6]->labels + at[6]->label_count);
	for (size_t key = 0; key < CY_MIN(at[4]->label_count, at[2]->label_count); key++) {
		__builtin_prefetch(&profile->labels.items[at[4]->labels[key]]);
		__builtin_prefetch(profile->labels.items[at[2]->labels[key]].text.start);
	}
}

// One very long name would push every row's later columns out of sight, so it only pushes its own.
static void measure_keys(struct printer *printer)
{
	char digits[CY_DIGITS_ROOM];
	size_t *widths = printer->key_widths;
	for (size_t key = 0; key < printer->report->profile->options.key_count; key++)
		widths[key] = strlen(key_of(printer, key)->heading);
	// In the order in which they lie in memory.
	CY_FOR_EACH(row, &printer->report->all_rows) {
		if ((*row)->parent != printer->table->top || !(*row)->is_shown)
			continue;
		for (size_t key = 0; key < (*row)->label_count; key++) {
			struct cy_text text = text_of(printer, *row, key, digits);
			if (text.length > widths[key] && text.length <= WIDEST_KEY)
				widths[key] = CY_MAX(widths[key], width_of(text));
		}
	}
}

static const uint64_t *parts_of(const struct cy_row *row, const struct cy_breakdown *breakdown)
{
	return row->parts->of[breakdown - cy_breakdowns];
}

// A part that is empty in every row has no column.
static bool shows_part(const struct printer *printer, const struct cy_breakdown *breakdown,
		       size_t part)
{
	return parts_of(printer->table->top, breakdown)[part];
}

static size_t given_width(const struct printer *printer, const struct cy_column *column)
{
	const struct cy_report_style *style = printer->style;
	return style->separator ? 0 : style->widths[column - style->columns.items];
}

static size_t least_width(const struct cy_figure *figure)
{
	return figure->is_percentage ? PERCENTAGE_WIDTH : COUNT_WIDTH;
}

// Of one event's part of the column. A figure is never cut.
static size_t figure_width(const struct printer *printer, const struct cy_column *column)
{
	return CY_MAX(least_width(column->figure), given_width(printer, column));
}

// The text of a key, cut between characters if the user gave its column a width.
static struct cy_text fitted(const struct printer *printer, const struct cy_column *column,
			     struct cy_text text)
{
	size_t left = given_width(printer, column);
	if (!left)
		return text;
	for (size_t i = 0; i < text.length; i++)
		if (starts_character(text.start[i]) && !left--)
			return (struct cy_text){ text.start, i };
	return text;
}

static size_t column_width(const struct printer *printer, const struct cy_column *column)
{
	size_t parts = 0;
	for (size_t part = 0; column->breakdown && part < CY_MAX_PARTS; part++)
		parts += shows_part(printer, column->breakdown, part);
	if (column->breakdown)
		return parts * PART_WIDTH;
	if (!column->figure)
		return given_width(printer, column) ?: printer->key_widths[column->key];
	return printer->table->event_count * figure_width(printer, column);
}

static void start_cell(struct printer *printer, bool first)
{
	if (printer->style->separator)
		cy_out_string(printer->out, first ? "" : printer->style->separator);
	else
		cy_out_repeat(printer->out, ' ', (ptrdiff_t)printer->owed + GAP);
	printer->owed = 0;
}

// A separator inside a name would shift the columns for whoever splits the line.
static void write_text(struct printer *printer, struct cy_text text, size_t width)
{
	const char *separator = printer->style->separator;
	if (!separator) {
		cy_out_text(printer->out, text);
		printer->owed = width - CY_MIN(width, width_of(text));
		return;
	}
	for (size_t i = 0; i < text.length; i++)
		cy_out_char(printer->out, text.start[i] == separator[0] ? '.' : text.start[i]);
}

static void end_line(struct printer *printer)
{
	cy_out_char(printer->out, '\n');
	printer->owed = 0;
}

static void write_share(const struct printer *printer, double percentage, bool padded)
{
	bool coloured = printer->style->colour && percentage > 0.5;
	if (coloured)
		cy_out_string(printer->out, percentage >= 5 ? "\033[31m" : "\033[32m");
	cy_render_percentage(printer->out, percentage, padded ? PERCENTAGE_WIDTH - 1 : 0);
	if (coloured)
		cy_out_string(printer->out, "\033[m");
}

static void write_figures(struct printer *printer, const struct cy_row *row,
			  const struct cy_column *column)
{
	const struct cy_figure *figure = column->figure;
	bool padded = !printer->style->separator;
	size_t spare = figure_width(printer, column) - least_width(figure);
	for (size_t event = 0; event < printer->table->event_count; event++) {
		uint64_t amount = cy_figure_of(figure, &row->shares[event]);
		if (event && !padded)
			cy_out_char(printer->out, ' ');
		if (spare)
			cy_out_repeat(printer->out, ' ', (ptrdiff_t)spare);
		if (figure->is_percentage)
			write_share(printer,
				    cy_percentage(amount, printer->table->events[event]->weight),
				    padded);
		else
			cy_out_decimal(printer->out, amount, padded ? COUNT_WIDTH : 0);
	}
}

// Without a row, writes the parts' headings.
static void write_parts(struct printer *printer, const struct cy_row *row,
			const struct cy_breakdown *breakdown)
{
	uint64_t whole = 0;
	for (size_t event = 0; event < printer->table->event_count; event++)
		whole += printer->table->events[event]->weight;
	for (size_t part = 0; part < CY_MAX_PARTS; part++) {
		if (!shows_part(printer, breakdown, part))
			continue;
		if (row)
			cy_out_printf(printer->out, "%*.1f%%", PART_WIDTH - 1,
				      cy_percentage(parts_of(row, breakdown)[part], whole));
		else
			cy_out_printf(printer->out, "%*s", PART_WIDTH,
				      breakdown->parts[part].heading);
	}
}

static size_t deepest_indent(const struct printer *printer)
{
	return (printer->report->profile->options.key_count - 1) * HIERARCHY_INDENT;
}

static void write_cells(struct printer *printer, const struct cy_row *row)
{
	const struct cy_columns *columns = &printer->style->columns;
	bool hierarchy = printer->report->options.hierarchy;
	char digits[CY_DIGITS_ROOM];
	printer->owed = hierarchy ? (row->label_count - 1) * HIERARCHY_INDENT : 0;
	CY_FOR_EACH(column, columns) {
		if (hierarchy && cy_column_is_key(column))
			continue;
		start_cell(printer, column == columns->items);
		if (column->figure)
			write_figures(printer, row, column);
		else if (column->breakdown)
			write_parts(printer, row, column->breakdown);
		else
			write_text(
				printer,
				fitted(printer, column, text_of(printer, row, column->key, digits)),
				column_width(printer, column));
	}
	if (hierarchy) {
		printer->owed = deepest_indent(printer);
		start_cell(printer, false);
		write_text(printer, text_of(printer, row, row->label_count - 1, digits), 0);
	}
	end_line(printer);
}

static struct cy_error *write_rows(struct printer *printer, const struct cy_row_vec *rows)
{
	uint64_t event_weight = printer->table->events[0]->weight;
	CY_FOR_EACH(item, rows) {
		struct cy_row *row = *item;
		fetch_ahead(printer->report->profile, rows, item);
		write_cells(printer, row);
		if (row->paths.count) {
			CY_TRY(cy_graph_build(&printer->graph, row->paths, event_weight));
			CY_TRY(cy_render_graph(
				printer->out, &printer->graph, &printer->style->graph,
				cy_row_weight(printer->report, row, 0), event_weight));
		}
		CY_TRY(write_rows(printer, &row->rows));
	}
	return NULL;
}

// Each piece of a table's rows is written by a copy of the printer.
struct row_pieces {
	struct cy_pieces pieces;
	const uint64_t *starts; // of each piece among the rows, and the end of the last
	struct printer copies[CY_MAX_WORKERS];
};

static struct cy_error *write_piece(struct cy_pieces *pieces, size_t piece, size_t worker,
				    struct cy_out *out)
{
	struct row_pieces *all = CY_CONTAINER_OF(pieces, struct row_pieces, pieces);
	struct printer *printer = &all->copies[worker];
	const uint64_t *start = &all->starts[piece];
	printer->out = out;
	return write_rows(printer, &(struct cy_row_vec){ printer->table->top->rows.items + start[0],
							 start[1] - start[0] });
}

static bool divide_rows(const struct cy_row_vec *rows, struct cy_u64_vec *starts)
{
	size_t effort = PIECE_EFFORT;
	for (size_t i = 0; i < rows->count; i++) {
		if (effort >= PIECE_EFFORT && !cy_u64_vec_push(starts, i))
			return false;
		effort = (effort < PIECE_EFFORT ? effort : 0) + ROW_EFFORT +
			 rows->items[i]->paths.count;
	}
	return cy_u64_vec_push(starts, rows->count);
}

static struct cy_error *write_all_rows(struct printer *printer)
{
	CY_SCOPED(cy_u64_vec) starts = { 0 };
	CY_TRY_ALLOC(divide_rows(&printer->table->top->rows, &starts));
	struct row_pieces all = { { starts.count - 1, write_piece }, starts.items };
	for (size_t i = 0; i < CY_MAX_WORKERS; i++)
		all.copies[i] = *printer;
	struct cy_error *err = cy_render_pieces(printer->out, &all.pieces);
	for (size_t i = 0; i < CY_MAX_WORKERS; i++)
		cy_graph_deinit(&all.copies[i].graph);
	return err;
}

static const char *heading_of(const struct printer *printer, const struct cy_column *column)
{
	if (column->breakdown)
		return column->breakdown->heading;
	if (!column->figure)
		return key_of(printer, column->key)->heading;
	bool beside_children = cy_columns_have_children(&printer->style->columns);
	return beside_children && column->figure == cy_figures ? "Self" : column->figure->heading;
}

static void write_heading_line(struct printer *printer, bool dots)
{
	const struct cy_columns *columns = &printer->style->columns;
	bool hierarchy = printer->report->options.hierarchy, after_key = false;
	cy_out_string(printer->out, "# ");
	CY_FOR_EACH(column, columns) {
		const char *heading = heading_of(printer, column);
		size_t width = hierarchy && cy_column_is_key(column)
				       ? strlen(heading)
				       : column_width(printer, column);
		if (hierarchy && cy_column_is_key(column) && !after_key)
			printer->owed = deepest_indent(printer);
		if (hierarchy && after_key)
			cy_out_string(printer->out, dots ? "..." : " / ");
		else if (column != columns->items)
			start_cell(printer, false);
		after_key = cy_column_is_key(column);
		if (dots)
			cy_out_repeat(printer->out, '.', (ptrdiff_t)width);
		else if (column->breakdown)
			write_parts(printer, NULL, column->breakdown);
		else if (column->figure && !printer->style->separator)
			cy_out_printf(printer->out, "%*s", (int)width, heading);
		else
			write_text(printer, fitted(printer, column, cy_text_of(heading)), width);
	}
	end_line(printer);
}

// Above the headings of its parts stands each breakdown's own, between dashes.
static void write_breakdown_line(struct printer *printer)
{
	cy_out_char(printer->out, '#');
	size_t gap = 1;
	CY_FOR_EACH(column, &printer->style->columns) {
		size_t width = column_width(printer, column);
		if (!column->breakdown) {
			gap += width + GAP;
			continue;
		}
		const char *heading = column->breakdown->heading;
		ptrdiff_t spare = (ptrdiff_t)width - (ptrdiff_t)strlen(heading) - 2;
		cy_out_repeat(printer->out, ' ', (ptrdiff_t)gap);
		cy_out_repeat(printer->out, '-', spare / 2);
		cy_out_printf(printer->out, spare < 0 ? " %s" : " %s ", heading);
		cy_out_repeat(printer->out, '-', spare - spare / 2);
		gap = GAP;
	}
	end_line(printer);
}

static struct cy_error *write_table(struct printer *printer)
{
	measure_keys(printer);
	if (printer->style->quiet)
		return write_all_rows(printer);
	cy_render_table_totals(printer->out, printer->report, printer->table);
	if (printer->table->top->parts)
		write_breakdown_line(printer);
	write_heading_line(printer, false);
	if (!printer->style->separator) {
		write_heading_line(printer, true);
		cy_out_string(printer->out, "#\n");
	}
	CY_TRY(write_all_rows(printer));
	cy_out_string(printer->out, "\n\n");
	return NULL;
}

struct cy_error *cy_render_report(struct cy_out *out, const struct cy_report *report,
				  const struct cy_report_style *style)
{
	struct printer printer = { out, report, style,
				   .graph = { report->profile, report->options.graph } };
	if (!style->quiet)
		cy_render_report_preamble(out, report->profile);
	struct cy_error *err = NULL;
	for (size_t i = 0; i < report->tables.count && !err; i++) {
		printer.table = &report->tables.items[i];
		err = write_table(&printer);
	}
	return err;
}
