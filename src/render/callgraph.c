#include "render/callgraph.h"

#include <inttypes.h>
#include <math.h>

#include "profile/report.h"
#include "render/pieces.h"

enum {
	MARGIN = 12,
	LEVEL_WIDTH = 11,
	PATHS_IN_PIECE = 1024,
	LOOKAHEAD = 4,
};

struct painter {
	struct cy_out *out;
	const struct cy_graph *graph;
	const struct cy_graph_style *style;
	uint64_t event_weight;
	struct cy_out indent; // what each line starts with at the present depth
};

// A whole path, as far as the node at which it ends.
struct end {
	struct cy_amount amount;
	const uint32_t *path;
	size_t length;
};

CY_DEFINE_VEC(end_vec, struct end);

void cy_render_frame(struct cy_out *out, const struct cy_frame *frame)
{
	if (frame->function) {
		cy_out_bytes(out, frame->function, frame->function_length);
		return;
	}
	cy_out_string(out, frame->detail ? "0x" : "");
	cy_out_hex(out, frame->detail, 0);
}

static void write_location(struct cy_out *out, const struct cy_profile *profile,
			   const struct cy_frame *frame)
{
	struct cy_line line = cy_frame_line(&profile->frames, frame);
	if (line.file)
		cy_out_printf(out, " %s:%u", line.file, line.number);
	else if (frame->by_address)
		cy_out_printf(out, " +%" PRIu64, frame->detail);
	else if (frame->function)
		cy_out_string(out, " ??:0");
}

CY_INLINE void write_frame(const struct painter *painter, const uint32_t *path, size_t index)
{
	const struct cy_profile *profile = painter->graph->profile;
	const struct cy_frame *frame =
		&profile->frames.all
			 .items[cy_path_frame(path, index, painter->graph->options.order)];
	if (CY_LIKELY(frame->function)) // which spares a call
		cy_out_bytes(painter->out, frame->function, frame->function_length);
	else
		cy_render_frame(painter->out, frame);
	if (profile->options.graph_key != CY_FRAMES_BY_FUNCTION)
		write_location(painter->out, profile, frame);
	if (frame->inlined)
		cy_out_string(painter->out, " (inlined)");
}

void cy_render_percentage(struct cy_out *out, double percentage, unsigned width)
{
	// Near a tie the product's own rounding could decide, and printf alone is exact.
	double hundredths = percentage * 100, nearest = floor(hundredths + 0.5);
	if (fabs(hundredths - nearest) > 0.4999 || percentage > 1e9) {
		cy_out_printf(out, "%*.2f%%", (int)width, percentage);
		return;
	}
	char *at = cy_out_room(out, 2 * (size_t)CY_DIGITS_ROOM);
	at = cy_put_decimal(at, (uint64_t)nearest / 100, width > 3 ? width - 3 : 0, ' ');
	*at++ = '.';
	at = cy_put_decimal(at, (uint64_t)nearest % 100, 2, '0');
	*at++ = '%';
	out->at = at;
}

static void write_figure(const struct painter *painter, struct cy_amount amount, uint64_t whole)
{
	if (painter->style->figure == CY_GRAPH_PERCENT)
		cy_render_percentage(painter->out, cy_percentage(amount.weight, whole), 0);
	else
		cy_out_decimal(painter->out,
			       painter->style->figure == CY_GRAPH_PERIOD ? amount.weight
									 : amount.samples,
			       0);
}

static size_t within_limit(const struct painter *painter, size_t count)
{
	return painter->style->limit ? CY_MIN(count, painter->style->limit) : count;
}

static void start_line(struct painter *painter, const char *text)
{
	cy_out_text(painter->out, cy_out_contents(&painter->indent));
	cy_out_string(painter->out, text);
}

// The line for the first of the frames has been started.
static void write_frames(struct painter *painter, const struct cy_graph_node *node, size_t first)
{
	for (size_t i = first; i < node->end; i++) {
		if (i > first)
			start_line(painter, "");
		write_frame(painter, node->path, i);
		cy_out_char(painter->out, '\n');
	}
}

static void start_branch(struct painter *painter, bool last, struct cy_amount amount,
			 uint64_t whole)
{
	start_line(painter, last ? " --" : "|--");
	write_figure(painter, amount, whole);
	cy_out_string(painter->out, "--");
}

static struct cy_amount onward_from(const struct cy_graph_node *node)
{
	return (struct cy_amount){ node->total.weight - node->ended.weight,
				   node->total.samples - node->ended.samples };
}

// In a relative graph the branches are shares of `rest`, and what they leave of it is shown too.
static void write_branches(struct painter *painter, const struct cy_graph_node *node,
			   struct cy_amount rest)
{
	bool relative = painter->graph->options.relative;
	uint64_t whole = relative ? rest.weight : painter->event_weight;
	size_t count = within_limit(painter, node->children.count);
	for (size_t i = 0; i < count; i++) {
		const struct cy_graph_node *child = &node->children.items[i];
		rest.weight -= child->total.weight;
		rest.samples -= child->total.samples;
		bool last = i + 1 == count && !(relative && rest.weight);
		start_line(painter, "|\n");
		start_branch(painter, last, child->total, whole);
		size_t indent = cy_out_contents(&painter->indent).length;
		cy_out_char(&painter->indent, last ? ' ' : '|');
		cy_out_repeat(&painter->indent, ' ', LEVEL_WIDTH - 1);
		write_frames(painter, child, child->start);
		write_branches(painter, child, onward_from(child));
		painter->indent.at = painter->indent.start + indent;
	}
	if (relative && rest.weight && count) {
		start_branch(painter, true, rest, whole);
		cy_out_string(painter->out, "[...]\n");
	}
}

// A trunk that carries the row's whole weight needs no figure.
static void write_tree(struct painter *painter, uint64_t row_weight)
{
	const struct cy_graph_node *node = &painter->graph->root;
	struct cy_amount rest = { .weight = row_weight };
	CY_FOR_EACH(child, &node->children)
		rest.samples += child->total.samples;
	cy_out_repeat(&painter->indent, ' ', MARGIN);
	if (node->children.count == 1 && node->children.items->total.weight == row_weight) {
		node = node->children.items;
		rest = onward_from(node);
		size_t first = painter->style->row_names_first &&
			       !cy_graph_frame(painter->graph, node, 0)->inlined;
		if (first < node->end) {
			start_line(painter, "|\n");
			start_line(painter, "---");
			cy_out_string(&painter->indent, "   ");
			write_frames(painter, node, first);
		}
	}
	write_branches(painter, node, rest);
	cy_out_char(painter->out, '\n');
}

static bool collect_ends(const struct cy_graph *graph, const struct cy_graph_node *node,
			 struct end_vec *ends)
{
	CY_FOR_EACH(child, &node->children) {
		bool shown = child->ended.samples && child->ended.weight >= graph->least_weight;
		struct end end = { child->ended, child->path, child->end };
		if ((shown && !end_vec_push(ends, end)) || !collect_ends(graph, child, ends))
			return false;
	}
	return true;
}

static int heavier_end_first(const void *left, const void *right)
{
	const struct end *a = left, *b = right;
	return CY_COMPARE(b->amount.weight, a->amount.weight);
}

static void write_path(const struct painter *painter, const struct end *end)
{
	struct cy_out *out = painter->out;
	bool folded = painter->style->form == CY_GRAPH_FOLDED;
	struct cy_text between =
		cy_text_of(folded ? painter->style->separator ?: ";" : "\n                ");
	cy_out_repeat(out, ' ', folded ? 0 : MARGIN - 1);
	write_figure(painter, end->amount, painter->event_weight);
	for (size_t i = 0; i < end->length; i++) {
		if (folded && (!i || between.length == 1))
			cy_out_char(out, i ? between.start[0] : ' ');
		else
			cy_out_text(out, between);
		write_frame(painter, end->path, i);
	}
	cy_out_string(out, folded ? "\n" : "\n\n");
}

struct path_pieces {
	struct cy_pieces pieces;
	const struct painter *painter;
	const struct end_vec *ends;
};

static void expect_path(const struct end *end, enum cy_graph_order order)
{
	__builtin_prefetch(end->path);
	__builtin_prefetch(order == CY_CALLERS_FIRST ? end->path - end->length / 2
						     : end->path + end->length / 2);
	__builtin_prefetch(order == CY_CALLERS_FIRST ? end->path - end->length
						     : end->path + end->length);
}

static struct cy_error *write_piece(struct cy_pieces *pieces, size_t piece, size_t worker,
				    struct cy_out *out)
{
	const struct path_pieces *all = CY_CONTAINER_OF(pieces, struct path_pieces, pieces);
	struct painter painter = *all->painter;
	painter.out = out;
	size_t last = CY_MIN((piece + 1) * PATHS_IN_PIECE, all->ends->count) - 1;
	for (size_t i = piece * PATHS_IN_PIECE; i <= last; i++) {
		expect_path(&all->ends->items[CY_MIN(i + LOOKAHEAD, last)],
			    painter.graph->options.order);
		write_path(&painter, &all->ends->items[i]);
	}
	return NULL;
}

static struct cy_error *write_paths(const struct painter *painter)
{
	CY_SCOPED(end_vec) ends = { 0 };
	CY_TRY_ALLOC(collect_ends(painter->graph, &painter->graph->root, &ends));
	end_vec_sort(&ends, heavier_end_first);
	ends.count = within_limit(painter, ends.count);
	size_t count = (ends.count + PATHS_IN_PIECE - 1) / PATHS_IN_PIECE;
	struct path_pieces all = { { count, write_piece }, painter, &ends };
	return cy_render_pieces(painter->out, &all.pieces);
}

struct cy_error *cy_render_graph(struct cy_out *out, const struct cy_graph *graph,
				 const struct cy_graph_style *style, uint64_t row_weight,
				 uint64_t event_weight)
{
	struct painter painter = { out, graph, style, event_weight };
	if (style->form != CY_GRAPH_TREE)
		return write_paths(&painter);
	if (!graph->root.children.count)
		return NULL;
	cy_out_init_memory(&painter.indent);
	write_tree(&painter, row_weight);
	struct cy_error *err = cy_out_flush(&painter.indent);
	cy_out_deinit(&painter.indent);
	return err;
}
