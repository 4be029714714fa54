// A row's call graph as text, in the forms of perf's -g.
#pragma once

#include "profile/graph.h"

enum cy_graph_form {
	CY_GRAPH_TREE,	 // relative figures too, if the graph was built that way
	CY_GRAPH_FLAT,	 // each whole path, a frame to a line
	CY_GRAPH_FOLDED, // each whole path on one line
};

enum cy_graph_figure {
	CY_GRAPH_PERCENT,
	CY_GRAPH_PERIOD,
	CY_GRAPH_COUNT
};

struct cy_graph_style {
	enum cy_graph_form form;
	enum cy_graph_figure figure;
	size_t limit;	       // of the branches at one place, or of the paths; 0 for none
	bool row_names_first;  // the row has just named the first frame, so a tree need not
	const char *separator; // of folded frames; null for ";"
};

struct cy_error *cy_render_graph(struct cy_out *out, const struct cy_graph *graph,
				 const struct cy_graph_style *style, uint64_t row_weight,
				 uint64_t event_weight);

// The function's name or, without one, the address.
void cy_render_frame(struct cy_out *out, const struct cy_frame *frame);
// As "%*.2f%%" would.
void cy_render_percentage(struct cy_out *out, double percentage, unsigned width);
