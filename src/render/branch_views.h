// The views of branches, as text or JSON: a table for each event that has any.
#pragma once

#include "profile/blocks.h"
#include "profile/branch_history.h"
#include "profile/branch_summary.h"
#include "render/callgraph.h"

struct cy_branch_style {
	bool json;
	bool quiet;		 // rows only
	double least_percentage; // rows with a smaller share are left out
	struct cy_text architecture;
	bool with_graphs;
	struct cy_graph_options graph_options;
	struct cy_graph_style graph;
};

struct cy_error *cy_render_branch_summary(struct cy_out *out,
					  const struct cy_branch_summary *summary,
					  const struct cy_branch_style *style);
struct cy_error *cy_render_blocks(struct cy_out *out, const struct cy_blocks *blocks,
				  const struct cy_branch_style *style);
// Reorders the paths of the rows.
struct cy_error *cy_render_branch_history(struct cy_out *out, struct cy_branch_history *history,
					  const struct cy_branch_style *style);
