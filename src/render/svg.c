// Only presentation attributes are used, because trackers strip style sheets along with scripts.
#include "render/svg.h"

#include <inttypes.h>

#include "profile/report.h"
#include "render/frame_looks.h"
#include "render/svg_flames.h"

// Lengths are in pixels.
enum {
	WIDTH = 1200,
	MARGIN = 16,
	GRAPH_WIDTH = WIDTH - 2 * MARGIN,
	TITLE_HEIGHT = 44,
	HEADING_HEIGHT = 36,
	FOOT_HEIGHT = 44,
	ROW_HEIGHT = 17,
	LABEL_PADDING = 3,

	MOST_GRAPHS = 16,
	MOST_FLAMES = 4000, // of all graphs together
	DEEPEST = 256,
	LONGEST_NAME = 200, // characters
	LONGEST_HEADING = 90,
	SHORTEST_LABEL = 3,
	SPIRE_ROWS = 8,
};

static const double label_character_width = 6.7; // of a monospaced font of 11 pixels

enum kind {
	APPLICATION,
	LIBRARY,
	KERNEL,
	INLINED,
	OFF_CPU,
	OTHER,
	KINDS
};

// The hues are the page's. A name always gets the same shade, which sets it off from its
// neighbours.
static const struct {
	const char *name, *shades[4];
} kinds[KINDS] = {
	[APPLICATION] = { "program", { "#f9b872", "#f7a95e", "#fbc78b", "#f5b07f" } },
	[LIBRARY] = { "library", { "#f6e08a", "#f2d774", "#f9e9a6", "#eedd93" } },
	[KERNEL] = { "kernel", { "#88d3ba", "#79cbb0", "#9ddbc6", "#8fd3ae" } },
	[INLINED] = { "inlined", { "#fabcb2", "#f8b0a8", "#fbc8bf", "#f7b8b8" } },
	[OFF_CPU] = { "off CPU", { "#9cc3f0", "#89b6ec", "#b1d0f4", "#a3bdf0" } },
	[OTHER] = { "command, or unknown", { "#d5d9e0", "#cbd0d9", "#dee1e7", "#d0d5dd" } },
};

struct graph {
	const struct cy_profile_event *event;
	struct cy_flame_vec flames;
	unsigned rows;
};

struct picture {
	struct graph items[MOST_GRAPHS];
	size_t count;
	size_t left_out;
	bool has_kind[KINDS];
};

static void picture_deinit(struct picture *picture)
{
	CY_FOR_EACH(graph, picture)
		cy_flame_vec_deinit(&graph->flames);
}

// The length of the first character, or 0 if it is not printable or XML has no place for it.
static size_t character_length(struct cy_text text)
{
	uint8_t lead = (uint8_t)text.start[0];
	size_t length = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
	struct cy_text character = { text.start, CY_MIN(length, text.length) };
	if (cy_text_is(character, "\xef\xbf\xbe") || cy_text_is(character, "\xef\xbf\xbf"))
		return 0;
	return cy_printable_length(character) == length ? length : 0;
}

// Cuts the text to so many columns. Characters from U+3000 on are taken to need two.
static void write_text(struct cy_out *out, struct cy_text text, size_t columns)
{
	for (size_t used = 0; text.length;) {
		size_t length = character_length(text);
		used += length && (uint8_t)text.start[0] >= 0xe3 ? 2 : 1;
		if (used + (text.length > (length ?: 1)) > columns) {
			cy_out_string(out, "…");
			return;
		}
		if (!length)
			cy_out_string(out, "\xef\xbf\xbd");
		else if (strchr("<>&", text.start[0]))
			cy_out_printf(out, "&#%d;", text.start[0]);
		else
			cy_out_bytes(out, text.start, length);
		length = length ?: 1;
		text = (struct cy_text){ text.start + length, text.length - length };
	}
}

// With two decimals, whatever the locale.
static void write_fixed(struct cy_out *out, const char *before, double value, const char *after)
{
	uint64_t hundredths = (uint64_t)(value * 100 + 0.5);
	cy_out_printf(out, "%s%" PRIu64 ".%02" PRIu64 "%s", before, hundredths / 100,
		      hundredths % 100, after);
}

static void write_samples(struct cy_out *out, uint64_t samples)
{
	cy_out_printf(out, "%" PRIu64 " sample%s", samples, samples == 1 ? "" : "s");
}

static enum kind kind_of(const struct graph *graph, const struct cy_frame *frame)
{
	if (!frame || (!frame->object && !frame->function))
		return OTHER;
	if (cy_is_off_cpu_time(graph->event->name))
		return OFF_CPU;
	if (frame->inlined)
		return INLINED;
	static const enum kind by_place[] = {
		[CY_IN_PROGRAM] = APPLICATION, [CY_IN_LIBRARY] = LIBRARY, [CY_IN_KERNEL] = KERNEL
	};
	return by_place[cy_frame_place(frame)];
}

static void write_tooltip(struct cy_out *out, const struct cy_flame *flame, uint64_t whole)
{
	const struct cy_frame *frame = flame->frame;
	cy_out_string(out, "<title>");
	write_text(out, cy_flame_name(flame), LONGEST_NAME);
	if (frame && frame->function && frame->object) {
		cy_out_string(out, frame->inlined ? ", inlined in " : " in ");
		write_text(out, cy_text_of(frame->object), LONGEST_NAME);
	}
	write_fixed(out, " (", cy_percentage(flame->weight, whole), "%, ");
	write_samples(out, flame->samples);
	cy_out_string(out, ")</title>");
}

static double pixels(const struct graph *graph, uint64_t weight)
{
	return GRAPH_WIDTH * (double)weight / (double)graph->flames.items[0].weight;
}

static double label_columns(const struct graph *graph, const struct cy_flame *flame)
{
	return (pixels(graph, flame->weight) - 2 * LABEL_PADDING) / label_character_width;
}

static void write_flame(struct cy_out *out, const struct graph *graph, const struct cy_flame *flame,
			unsigned bottom)
{
	double x = MARGIN + pixels(graph, flame->start), width = pixels(graph, flame->weight);
	unsigned y = bottom - (flame->depth + 1) * ROW_HEIGHT;
	struct cy_text name = cy_flame_name(flame);
	const char *const *shades = kinds[kind_of(graph, flame->frame)].shades;
	cy_out_string(out, "<g>");
	write_tooltip(out, flame, graph->flames.items[0].weight);
	write_fixed(out, "<rect x=\"", x, "\"");
	// The gap between neighbours must not swallow a thin frame.
	write_fixed(out, " width=\"", width - CY_MIN(width / 4, 0.75), "\"");
	cy_out_printf(out, " y=\"%u\" height=\"%d\" rx=\"2\" fill=\"%s\"/>", y, ROW_HEIGHT - 1,
		      shades[cy_hash_text(name) % CY_COUNT(kinds[0].shades)]);
	double columns = label_columns(graph, flame);
	if (columns >= SHORTEST_LABEL) {
		write_fixed(out, "<text x=\"", x + LABEL_PADDING, "\"");
		cy_out_printf(out, " y=\"%u\">", y + ROW_HEIGHT - 5);
		write_text(out, name, (size_t)columns);
		cy_out_string(out, "</text>");
	}
	cy_out_string(out, "</g>\n");
}

static unsigned height_of(const struct graph *graph)
{
	return HEADING_HEIGHT + graph->rows * ROW_HEIGHT;
}

static void write_graph(struct cy_out *out, const struct graph *graph, unsigned top)
{
	cy_out_printf(out, "<text x=\"%d\" y=\"%u\" font-size=\"13\"><tspan font-weight=\"600\">",
		      MARGIN, top + HEADING_HEIGHT - 12);
	write_text(out, cy_text_of(graph->event->name), LONGEST_HEADING);
	cy_out_string(out, "</tspan><tspan dx=\"10\" fill=\"#667085\">");
	write_samples(out, graph->flames.items[0].samples);
	cy_out_string(out, "</tspan></text>\n<g font-size=\"11\" font-family=\"Menlo,Consolas,"
			   "'DejaVu Sans Mono',monospace\">\n");
	CY_FOR_EACH(flame, &graph->flames)
		write_flame(out, graph, flame, top + height_of(graph));
	cy_out_string(out, "</g>\n");
}

static void write_foot(struct cy_out *out, const struct picture *picture, unsigned y)
{
	cy_out_printf(out, "<g font-size=\"12\" fill=\"#667085\"><text x=\"%d\" y=\"%u\">", MARGIN,
		      y);
	for (enum kind kind = 0; kind < KINDS; kind++)
		if (picture->has_kind[kind])
			cy_out_printf(out, "<tspan fill=\"%s\">■</tspan> %s&#8195;",
				      kinds[kind].shades[1], kinds[kind].name);
	cy_out_printf(out, "%s</text><text x=\"%d\" y=\"%u\" text-anchor=\"end\">",
		      picture->count ? "" : "No samples", WIDTH - MARGIN, y);
	if (picture->left_out)
		cy_out_printf(out, "Events not drawn: %zu · ", picture->left_out);
	cy_out_string(out, "Thin frames and spires are left out · cyclops</text></g>\n");
}

// Chooses the events that have a sample which the filters show.
static struct cy_error *choose_events(struct picture *picture, const struct cy_profile *profile)
{
	CY_SCOPED(cy_u32_vec) seen = { 0 };
	CY_TRY_ALLOC(cy_u32_vec_reach(&seen, profile->events.count));
	CY_FOR_EACH(cell, &profile->cells.all)
		seen.items[(*cell)->words[CY_CELL_EVENT]] |= (*cell)->samples > 0;
	for (size_t i = 0; i < profile->events.count; i++) {
		if (seen.items[i] && picture->count < MOST_GRAPHS)
			picture->items[picture->count++].event = &profile->events.items[i];
		else
			picture->left_out += seen.items[i];
	}
	return NULL;
}

// Thin spires would push all that can be read off the first screen.
static void cut_spires(struct graph *graph)
{
	uint32_t highest_label = 0;
	CY_FOR_EACH(flame, &graph->flames)
		if (label_columns(graph, flame) >= SHORTEST_LABEL)
			highest_label = CY_MAX(highest_label, flame->depth);
	size_t kept = 0;
	CY_FOR_EACH(flame, &graph->flames)
		if (flame->depth <= highest_label + SPIRE_ROWS)
			graph->flames.items[kept++] = *flame;
	graph->flames.count = kept;
}

static struct cy_error *lay_out(struct picture *picture, const struct cy_profile *profile)
{
	CY_TRY(choose_events(picture, profile));
	CY_FOR_EACH(graph, picture) {
		struct cy_flame_limits limits = { (uint64_t)2 * GRAPH_WIDTH,
						  MOST_FLAMES / picture->count, DEEPEST };
		CY_TRY(cy_flames_of(profile, (uint32_t)(graph->event - profile->events.items),
				    &limits, &graph->flames));
		cut_spires(graph);
		CY_FOR_EACH(flame, &graph->flames) {
			graph->rows = CY_MAX(graph->rows, flame->depth + 1);
			picture->has_kind[kind_of(graph, flame->frame)] = true;
		}
	}
	return NULL;
}

struct cy_error *cy_render_svg(struct cy_out *out, const struct cy_profile *profile,
			       const char *title)
{
	CY_SCOPED(picture) picture = { 0 };
	CY_TRY(lay_out(&picture, profile));
	unsigned top = TITLE_HEIGHT, height = TITLE_HEIGHT + FOOT_HEIGHT;
	CY_FOR_EACH(graph, &picture)
		height += height_of(graph);
	cy_out_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		"viewBox=\"0 0 %d %u\" font-family=\"system-ui,sans-serif\" fill=\"#1a1f2b\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text x=\"%d\" y=\"32\" font-size=\"18\" font-weight=\"600\">",
		WIDTH, height, WIDTH, height, MARGIN);
	write_text(out, cy_text_of(title ?: "Flame graph"), LONGEST_HEADING);
	cy_out_string(out, "</text>\n");
	CY_FOR_EACH(graph, &picture) {
		write_graph(out, graph, top);
		top += height_of(graph);
	}
	write_foot(out, &picture, height - MARGIN);
	cy_out_string(out, "</svg>\n");
	return NULL;
}
