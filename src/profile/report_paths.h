// Finds the paths of one row when they are wanted, in a report that was made without graphs.
// Keeping those of every row would take four times the memory of the stacks.
#pragma once

#include "profile/report.h"

// For each frame, a bit for each block of cells that may have it, so that a light row costs little.
struct cy_path_finder {
	const struct cy_report *report;
	uint64_t *blocks_of_frames;
	size_t words_per_frame;
};

struct cy_error *cy_path_finder_init(struct cy_path_finder *finder, const struct cy_report *report);
void cy_path_finder_deinit(struct cy_path_finder *finder);

// Appends the paths that the row would have got `with_graphs` in this order, however light it is.
struct cy_error *cy_path_finder_find(const struct cy_path_finder *finder,
				     const struct cy_table *table, const struct cy_row *row,
				     enum cy_graph_order order, struct cy_path_vec *paths);
