#include "render/annotation.h"

#include <inttypes.h>

#include "profile/report.h"

// Percentages from which a row is red, and green.
static const double hot = 5, warm = 0.5;

struct writer {
	struct cy_out *out;
	const struct cy_annotation *annotation;
	const struct cy_annotation_style *style;
	unsigned width; // of the figures
};

double cy_annotation_percent(const struct cy_annotation *annotation, struct cy_cost cost,
			     const struct cy_annotation_style *style)
{
	struct cy_cost whole = style->of_event ? annotation->event_cost : annotation->cost;
	return style->by_samples ? cy_percentage(cost.samples, whole.samples)
				 : cy_percentage(cost.weight, whole.weight);
}

static const char *shown_path(const struct writer *writer, const char *path)
{
	return writer->style->full_paths ? path : cy_base_name(path);
}

static void write_figure(const struct writer *writer, struct cy_cost cost)
{
	struct cy_out *out = writer->out;
	double percent = cy_annotation_percent(writer->annotation, cost, writer->style);
	bool coloured = writer->style->colour && percent >= warm;
	if (coloured)
		cy_out_string(out, percent >= hot ? "\033[31m" : "\033[32m");
	if (writer->style->figure != CY_SHOW_PERCENT)
		cy_out_decimal(
			out, writer->style->figure == CY_SHOW_SAMPLES ? cost.samples : cost.weight,
			writer->width);
	else if (cost.samples)
		cy_out_printf(out, "%8.2f", percent);
	else
		cy_out_string(out, "    0.00"); // most rows, for which printf is too slow
	if (coloured)
		cy_out_string(out, "\033[m");
}

// Starts a row, whose figure is blank without a cost.
static void write_margin(const struct writer *writer, const struct cy_cost *cost)
{
	if (cost)
		write_figure(writer, *cost);
	else
		cy_out_repeat(writer->out, ' ', writer->width);
	cy_out_string(writer->out, " :");
}

static void write_title(const struct writer *writer, const char *kind, const char *name)
{
	write_margin(writer, NULL);
	cy_out_char(writer->out, '\n');
	write_margin(writer, NULL);
	cy_out_printf(writer->out, " %s <%s>:\n", kind, name);
}

static void write_heading(const struct writer *writer)
{
	static const char *const figures[] = { "Percent", "Samples", "Period" };
	const struct cy_annotation *annotation = writer->annotation;
	CY_SCOPED(cy_out) line;
	cy_out_init_memory(&line);
	cy_out_printf(&line,
		      "%*s |\tSource code & Disassembly of %s for %s (%" PRIu64
		      " samples, percent: %s %s)\n",
		      (int)writer->width, figures[writer->style->figure],
		      writer->style->full_paths ? annotation->path : annotation->object,
		      annotation->event, annotation->cost.samples,
		      writer->style->of_event ? "global" : "local",
		      writer->style->by_samples ? "hits" : "period");
	struct cy_text text = cy_out_contents(&line);
	cy_out_text(writer->out, text);
	cy_out_repeat(writer->out, '-', (ptrdiff_t)text.length + 4);
	cy_out_char(writer->out, '\n');
}

static void write_line(const struct writer *writer, const struct cy_annotated_line *line,
		       const struct cy_cost *cost, bool with_file)
{
	write_margin(writer, cost);
	if (with_file || !line->text)
		cy_out_printf(writer->out, " %s:%" PRIu32, shown_path(writer, line->file),
			      line->number);
	else
		cy_out_printf(writer->out, " %-4" PRIu32, line->number);
	if (line->text && line->text[0])
		cy_out_printf(writer->out, " %s", line->text);
	cy_out_char(writer->out, '\n');
}

static void write_source(const struct writer *writer)
{
	const struct cy_annotation *annotation = writer->annotation;
	const struct cy_annotated_line *last = NULL;
	struct cy_cost lineless = { 0 };
	CY_FOR_EACH(line, &annotation->lines) {
		if (!line->text && !line->cost.samples)
			continue;
		if (!last || last->file != line->file) {
			write_title(writer, shown_path(writer, line->file), annotation->function);
		} else if (line->text && last->number + 1 != line->number) {
			write_margin(writer, NULL);
			cy_out_string(writer->out, " ...\n");
		}
		write_line(writer, line, line->cost.samples ? &line->cost : NULL, false);
		last = line;
	}
	CY_FOR_EACH(instruction, &annotation->instructions)
		if (!instruction->line)
			cy_cost_add(&lineless, instruction->cost);
	if (last && lineless.samples) {
		write_margin(writer, &lineless);
		cy_out_string(writer->out, " (no line)\n");
	}
}

static void write_bytes(struct cy_out *out, struct cy_text bytes)
{
	enum {
		USUAL_MOST = 8
	};
	for (size_t i = 0; i < bytes.length; i++)
		cy_out_printf(out, "%02x ", (unsigned char)bytes.start[i]);
	cy_out_repeat(out, ' ', 3 * (USUAL_MOST - (ptrdiff_t)bytes.length));
}

static void write_instruction(const struct writer *writer,
			      const struct cy_annotated_instruction *instruction)
{
	enum {
		TEXT_WIDTH = 40
	};
	struct cy_out *out = writer->out;
	write_margin(writer, &instruction->cost);
	cy_out_string(out, "   ");
	cy_out_hex(out, instruction->address, 0);
	cy_out_string(out, instruction->is_jump_target ? ": > " : ":   ");
	if (writer->style->with_bytes)
		write_bytes(out, instruction->bytes);
	cy_out_string(out, instruction->text);
	if (instruction->inlined && !writer->style->without_source) {
		cy_out_repeat(out, ' ', TEXT_WIDTH - (ptrdiff_t)strlen(instruction->text));
		cy_out_string(out, " // ");
		cy_out_string(out, instruction->inlined);
		if (instruction->inlined_line) {
			cy_out_char(out, ' ');
			cy_out_string(out, shown_path(writer, instruction->inlined_file));
			cy_out_char(out, ':');
			cy_out_decimal(out, instruction->inlined_line, 0);
		}
	}
	cy_out_char(out, '\n');
}

static void write_code(const struct writer *writer)
{
	const struct cy_annotation *annotation = writer->annotation;
	char address[CY_DIGITS_ROOM] = "sampled addresses of";
	if (!annotation->problem && annotation->instructions.count)
		*cy_put_hex(address, annotation->instructions.items->address, 16, '0') = 0;
	write_title(writer, address, annotation->function);
	const struct cy_annotated_line *last = NULL;
	CY_FOR_EACH(instruction, &annotation->instructions) {
		const struct cy_annotated_line *line = instruction->line;
		if (line && line != last && !writer->style->without_source)
			write_line(writer, line, NULL, line->file != annotation->lines.items->file);
		last = line ?: last;
		write_instruction(writer, instruction);
	}
}

static int compare_lines(const void *first, const void *second)
{
	const struct cy_annotated_line *a = first, *b = second;
	return CY_COMPARE(b->cost.weight, a->cost.weight) ?: CY_COMPARE(a->number, b->number);
}

static struct cy_error *write_summary(const struct writer *writer)
{
	CY_SCOPED(cy_annotated_line_vec) lines = { 0 };
	CY_FOR_EACH(line, &writer->annotation->lines)
		if (cy_annotation_percent(writer->annotation, line->cost, writer->style) > warm)
			CY_TRY_ALLOC(cy_annotated_line_vec_push(&lines, *line));
	cy_annotated_line_vec_sort(&lines, compare_lines);
	cy_out_printf(writer->out, "\nSorted summary for file %s\n", writer->annotation->path);
	cy_out_string(writer->out, "----------------------------------------------\n\n");
	CY_FOR_EACH(line, &lines) {
		write_figure(writer, line->cost);
		cy_out_printf(writer->out, " %s:%" PRIu32 "\n", shown_path(writer, line->file),
			      line->number);
	}
	return NULL;
}

struct cy_error *cy_annotation_write(struct cy_out *out, const struct cy_annotation *annotation,
				     const struct cy_annotation_style *style)
{
	struct writer writer = { out, annotation, style, style->figure == CY_SHOW_PERIOD ? 12 : 8 };
	if (style->with_summary)
		CY_TRY(write_summary(&writer));
	write_heading(&writer);
	if (!style->without_source)
		write_source(&writer);
	write_code(&writer);
	return NULL;
}
