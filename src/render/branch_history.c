// `report --branch-history`: call graphs whose frames are steps.
#include <inttypes.h>

#include "render/branch_tables.h"

struct view {
	struct cy_branch_tables tables;
	struct cy_branch_history *history;
	struct cy_profile steps; // for the graph: a frame for each step, named by the step's line
	struct cy_graph graph;
};

static void view_deinit(struct view *view)
{
	cy_graph_deinit(&view->graph);
	cy_frames_deinit(&view->steps.frames);
	cy_arena_deinit(&view->steps.arena);
}

static void write_remarks(struct cy_out *out, const struct cy_branch_counts *counts)
{
	const char *before = " (";
	if (counts->mispredicted) {
		cy_out_printf(out, "%spredicted:%.1f%%", before,
			      100 - cy_percentage(counts->mispredicted, counts->judged));
		before = " ";
	}
	if (counts->not_taken) {
		cy_out_printf(out, "%snot_taken:%.1f%%", before,
			      cy_percentage(counts->not_taken, counts->seen));
		before = " ";
	}
	if (counts->aborted) {
		cy_out_printf(out, "%sabort:%" PRIu64, before, counts->aborted);
		before = " ";
	}
	if (counts->timed)
		cy_out_printf(out, "%scycles:%" PRIu64, before, counts->cycles / counts->timed);
	if (counts->mispredicted || counts->not_taken || counts->aborted || counts->timed)
		cy_out_char(out, ')');
}

static void write_step(struct cy_branch_tables *tables, const struct cy_step *step)
{
	struct cy_out *draft = &tables->draft;
	cy_out_string(draft, step->to ? "" : "called from ");
	const struct cy_frame *source = cy_branch_tables_frame(tables, step->from);
	// SPE gives the target of the branch before, but not its source.
	if (source->object || source->offset)
		cy_write_instruction(draft, source);
	else
		cy_out_char(draft, '?');
	if (!step->to)
		return;
	cy_out_string(draft, " -> ");
	cy_write_instruction(draft, cy_branch_tables_frame(tables, step->to));
	write_remarks(draft, &step->counts);
}

// Only the steps that a graph shows get a name. Recurses no deeper than a history has steps.
static struct cy_error *name_steps(struct view *view, const struct cy_graph_node *node)
{
	for (size_t i = node->start; i < node->end; i++) {
		uint32_t number = cy_path_frame(node->path, i, view->history->order);
		struct cy_frame *frame = &view->steps.frames.all.items[number];
		if (frame->function)
			continue;
		cy_out_clear(&view->tables.draft);
		write_step(&view->tables, &view->history->steps.items[number]);
		struct cy_text name = cy_out_contents(&view->tables.draft);
		frame->function = cy_arena_copy(&view->steps.arena, name.start, name.length);
		frame->function_length = (uint32_t)name.length;
		CY_TRY_ALLOC(frame->function);
	}
	CY_FOR_EACH(child, &node->children)
		CY_TRY(name_steps(view, child));
	return NULL;
}

static bool is_shown(const struct view *view, const struct cy_history_row *row,
		     const struct cy_branch_event *totals)
{
	return row->event == totals->event->index &&
	       cy_branch_tables_show(&view->tables, row->total.weight, totals->period);
}

static struct cy_error *write_row(struct view *view, struct cy_history_row *row, uint64_t period,
				  int object_width)
{
	struct cy_out *out = view->tables.out;
	const struct cy_frame *frame = cy_branch_tables_frame(&view->tables, row->frame);
	cy_render_percentage(out, cy_percentage(row->total.weight, period), 9);
	cy_out_decimal(out, row->total.samples, 12);
	cy_out_printf(out, "  %-*s  ", object_width, cy_object_name_of(frame));
	cy_write_mode_mark(out, frame);
	if (frame->function)
		cy_render_frame(out, frame);
	else
		cy_write_instruction(out, frame);
	cy_out_char(out, '\n');
	if (!view->tables.style->with_graphs)
		return NULL;
	CY_TRY(cy_graph_build(&view->graph, cy_paths_of(&row->paths), period));
	CY_TRY(name_steps(view, &view->graph.root));
	return cy_render_graph(out, &view->graph, &view->tables.style->graph, row->total.weight,
			       period);
}

static struct cy_error *write_text(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct view *view = CY_CONTAINER_OF(tables, struct view, tables);
	size_t width = strlen("Shared Object");
	CY_FOR_EACH(row, &view->history->rows) {
		size_t length =
			strlen(cy_object_name_of(cy_branch_tables_frame(tables, row->frame)));
		width = is_shown(view, row, totals) ? CY_MAX(width, length) : width;
	}
	if (!tables->style->quiet)
		cy_out_printf(tables->out, "#\n# Overhead     Samples  %-*s  Symbol\n#\n",
			      (int)width, "Shared Object");
	CY_FOR_EACH(row, &view->history->rows)
		if (is_shown(view, row, totals))
			CY_TRY(write_row(view, row, totals->period, (int)width));
	return NULL;
}

static void write_json_step(struct cy_branch_tables *tables, const struct cy_step *step,
			    const struct cy_branch_event *totals)
{
	struct cy_json *json = &tables->json;
	cy_json_begin_object(json, NULL);
	cy_json_instruction(json, step->to ? "from" : "caller",
			    cy_branch_tables_frame(tables, step->from));
	if (step->to) {
		cy_json_instruction(json, "to", cy_branch_tables_frame(tables, step->to));
		cy_json_branch_counts(json, &step->counts, totals);
	}
	cy_json_end_object(json);
}

static void write_json_paths(struct view *view, const struct cy_graph_node *node,
			     const struct cy_branch_event *totals)
{
	struct cy_json *json = &view->tables.json;
	size_t limit = view->tables.style->graph.limit ?: SIZE_MAX;
	cy_json_begin_array(json, "paths");
	for (size_t n = 0; n < CY_MIN(node->children.count, limit); n++) {
		const struct cy_graph_node *child = &node->children.items[n];
		cy_json_begin_object(json, NULL);
		cy_json_unsigned(json, "samples", child->total.samples);
		cy_json_unsigned(json, "period", child->total.weight);
		cy_json_begin_array(json, "steps");
		for (size_t i = child->start; i < child->end; i++) {
			uint32_t number = cy_path_frame(child->path, i, view->history->order);
			write_json_step(&view->tables, &view->history->steps.items[number], totals);
		}
		cy_json_end_array(json);
		write_json_paths(view, child, totals);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static struct cy_error *write_json(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct view *view = CY_CONTAINER_OF(tables, struct view, tables);
	struct cy_json *json = &tables->json;
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(row, &view->history->rows) {
		if (!is_shown(view, row, totals))
			continue;
		cy_json_begin_object(json, NULL);
		cy_json_instruction(json, "function", cy_branch_tables_frame(tables, row->frame));
		cy_json_unsigned(json, "samples", row->total.samples);
		cy_json_unsigned(json, "period", row->total.weight);
		if (tables->style->with_graphs) {
			CY_TRY(cy_graph_build(&view->graph, cy_paths_of(&row->paths),
					      totals->period));
			write_json_paths(view, &view->graph.root, totals);
		}
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	return NULL;
}

struct cy_error *cy_render_branch_history(struct cy_out *out, struct cy_branch_history *history,
					  const struct cy_branch_style *style)
{
	CY_SCOPED(view) view = { { out, &history->walk, style, write_text, write_json }, history };
	view.graph = (struct cy_graph){ &view.steps, style->graph_options };
	CY_TRY_ALLOC(cy_frame_vec_reach(&view.steps.frames.all, history->steps.count));
	return cy_branch_tables_write(&view.tables);
}
