// A call graph is made only when it is shown, from the stacks that passed through one row, and only
// as far as it is above its threshold. Frames that always follow each other share a node.
#pragma once

#include "profile/profile.h"

enum cy_graph_order {
	CY_CALLEES_FIRST, // from the leaf out to its callers
	CY_CALLERS_FIRST,
};

// The part of a cell's stack that belongs to a row, in the order in which it is shown.
struct cy_path {
	const struct cy_tally *cell;
	uint32_t first; // among its words
	uint32_t length;
};

CY_DEFINE_VEC(cy_path_vec, struct cy_path);

struct cy_paths {
	struct cy_path *items;
	size_t count;
};

static inline struct cy_paths cy_paths_of(const struct cy_path_vec *paths)
{
	return (struct cy_paths){ paths->items, paths->count };
}

struct cy_amount {
	uint64_t weight, samples;
};

struct cy_graph_node {
	const uint32_t *path;	  // the first frame of a path through this node
	uint32_t start, end;	  // the node's own frames on that path
	struct cy_amount total;	  // of the paths through it
	struct cy_amount ended;	  // of those that end with it
	struct cy_paths unsorted; // its paths, until it has branched out
	struct {
		struct cy_graph_node *items; // heaviest first
		size_t count;
	} children;
};

struct cy_graph_options {
	enum cy_graph_order order;
	double threshold; // a percentage of the event's weight
	bool relative;	  // ... or of the weight that goes on from the parent
};

struct cy_graph_bucket {
	struct cy_amount total;
	size_t paths;
	size_t next; // where its next path goes, while they are sorted
};

CY_DEFINE_VEC(cy_graph_bucket_vec, struct cy_graph_bucket);

// Set the first two members, and zero the rest. One graph after another can be built in it.
struct cy_graph {
	const struct cy_profile *profile;
	struct cy_graph_options options;
	struct cy_graph_node root; // has no frames
	uint64_t least_weight;
	struct cy_arena arena;
	struct cy_graph_bucket_vec buckets; // by frame
	struct cy_u32_vec frames_seen;
	struct cy_u32_vec next_frames; // of the paths that are being sorted
	struct cy_path_vec sorted;
};

// Reorders the paths.
struct cy_error *cy_graph_build(struct cy_graph *graph, struct cy_paths paths,
				uint64_t event_weight);
// Or a graph grows only where it is looked at. A root is a zeroed node with `unsorted` paths, and
// many may share one struct cy_graph. This gives a node its children, unless it has had them.
struct cy_error *cy_graph_branch_out(struct cy_graph *graph, struct cy_graph_node *node);
void cy_graph_deinit(struct cy_graph *graph);

static inline uint64_t cy_weight_at_percentage(uint64_t whole, double percentage)
{
	return percentage < 100 ? (uint64_t)((double)whole * (percentage / 100)) : whole;
}

static inline uint32_t cy_path_frame(const uint32_t *first, size_t index, enum cy_graph_order order)
{
	return order == CY_CALLERS_FIRST ? *(first - index) : first[index];
}

static inline const struct cy_frame *cy_graph_frame(const struct cy_graph *graph,
						    const struct cy_graph_node *node, size_t index)
{
	return &graph->profile->frames.all
			.items[cy_path_frame(node->path, index, graph->options.order)];
}
