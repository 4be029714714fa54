#include "profile/graph.h"

enum {
	LOOKAHEAD = 12
};

static const size_t dropped = SIZE_MAX;

void cy_graph_deinit(struct cy_graph *graph)
{
	cy_arena_deinit(&graph->arena);
	cy_graph_bucket_vec_deinit(&graph->buckets);
	cy_u32_vec_deinit(&graph->frames_seen);
	cy_path_vec_deinit(&graph->sorted);
	cy_u32_vec_deinit(&graph->next_frames);
}

static uint32_t frame_at(const struct cy_graph *graph, const struct cy_path *path, size_t depth)
{
	return cy_path_frame(path->cell->words + path->first, depth, graph->options.order);
}

// How far all the paths, which agree before `depth`, go on together.
static uint32_t common_length(const struct cy_graph *graph, struct cy_paths paths, uint32_t depth)
{
	uint32_t common = paths.items[0].length;
	for (size_t i = 1; i < paths.count && common > depth; i++) {
		if (i + LOOKAHEAD < paths.count)
			__builtin_prefetch(paths.items[i + LOOKAHEAD].cell->words +
					   paths.items[i + LOOKAHEAD].first +
					   (graph->options.order == CY_CALLERS_FIRST
						    ? -(ptrdiff_t)depth
						    : depth));
		uint32_t most = CY_MIN(common, paths.items[i].length);
		common = depth;
		while (common < most && frame_at(graph, &paths.items[i], common) ==
						frame_at(graph, paths.items, common))
			common++;
	}
	return common;
}

static void add_cell(struct cy_amount *amount, const struct cy_tally *cell)
{
	amount->weight += cell->weight;
	amount->samples += cell->samples;
}

// Adds each path to the bucket of its next frame, and returns the weight of all that have one.
static uint64_t fill_buckets(struct cy_graph *graph, struct cy_graph_node *node,
			     struct cy_paths paths)
{
	// Local copies stay in registers, which the members, for all the compiler knows, could not.
	struct cy_graph_bucket *buckets = graph->buckets.items;
	uint32_t *seen = graph->frames_seen.items, *next = graph->next_frames.items;
	uint32_t depth = node->end;
	uint32_t ending = (uint32_t)graph->buckets.count - 1; // the bucket after the frames' own
	ptrdiff_t offset = graph->options.order == CY_CALLERS_FIRST ? -(ptrdiff_t)depth : depth;
	for (size_t i = 0; i < paths.count; i++) {
		const struct cy_path *path = &paths.items[i];
		if (i + LOOKAHEAD < paths.count) {
			__builtin_prefetch(path[LOOKAHEAD].cell);
			__builtin_prefetch(path[LOOKAHEAD].cell->words + path[LOOKAHEAD].first +
					   offset);
		}
		next[i] = path->length == depth ? ending : path->cell->words[path->first + offset];
		struct cy_graph_bucket *bucket = &buckets[next[i]];
		*seen = next[i];
		seen += next[i] != ending && !bucket->paths++;
		add_cell(&bucket->total, path->cell);
	}
	graph->frames_seen.count = (size_t)(seen - graph->frames_seen.items);
	node->ended = buckets[ending].total;
	buckets[ending] = (struct cy_graph_bucket){ .next = dropped };
	uint64_t onward = 0;
	CY_FOR_EACH(frame, &graph->frames_seen)
		onward += buckets[*frame].total.weight;
	return onward;
}

// Gives each bucket that is heavy enough its place among the sorted paths, and counts those.
static size_t choose_buckets(struct cy_graph *graph, uint64_t least_weight)
{
	size_t chosen = 0, place = 0;
	CY_FOR_EACH(frame, &graph->frames_seen) {
		struct cy_graph_bucket *bucket = &graph->buckets.items[*frame];
		bucket->next = dropped;
		if (bucket->total.weight < least_weight)
			continue;
		bucket->next = place;
		place += bucket->paths;
		chosen++;
	}
	return chosen;
}

// Which paths go on is hard to predict, so the others are written too, to a spare place at the end.
static void sort_into_buckets(struct cy_graph *graph, struct cy_paths paths, struct cy_path *sorted)
{
	struct cy_graph_bucket *buckets = graph->buckets.items;
	const uint32_t *next = graph->next_frames.items;
	size_t kept = 0;
	for (size_t i = 0; i < paths.count; i++) {
		size_t *place = &buckets[next[i]].next, goes_on = *place != dropped;
		sorted[CY_MIN(*place, paths.count)] = paths.items[i];
		*place += goes_on;
		kept += goes_on;
	}
	memcpy(paths.items, sorted, kept * sizeof(*paths.items));
}

// Turns the chosen buckets into children, notes how many paths each has, and empties all.
static void empty_buckets(struct cy_graph *graph, struct cy_graph_node *node)
{
	CY_FOR_EACH(frame, &graph->frames_seen) {
		struct cy_graph_bucket *bucket = &graph->buckets.items[*frame];
		if (bucket->next != dropped)
			node->children.items[node->children.count++] =
				(struct cy_graph_node){ .total = bucket->total,
							.unsorted.count = bucket->paths };
		*bucket = (struct cy_graph_bucket){ 0 };
	}
	graph->frames_seen.count = 0;
}

static int heavier_first(const void *left, const void *right, void *context)
{
	const struct cy_graph_node *a = left, *b = right;
	enum cy_graph_order order = ((const struct cy_graph *)context)->options.order;
	return CY_COMPARE(b->total.weight, a->total.weight)
		       ?: CY_COMPARE(cy_path_frame(a->path, a->start, order),
				     cy_path_frame(b->path, b->start, order));
}

static bool make_room(struct cy_graph *graph, size_t path_count)
{
	size_t frame_count = graph->profile->frames.all.count;
	return cy_graph_bucket_vec_reach(&graph->buckets, frame_count) &&
	       cy_u32_vec_reserve(&graph->frames_seen, frame_count + 1) &&
	       cy_u32_vec_reserve(&graph->next_frames, path_count) &&
	       cy_path_vec_reserve(&graph->sorted, path_count + 1);
}

struct cy_error *cy_graph_branch_out(struct cy_graph *graph, struct cy_graph_node *node)
{
	struct cy_paths paths = node->unsorted;
	if (!paths.count)
		return NULL;
	CY_TRY_ALLOC(make_room(graph, paths.count));
	node->unsorted.count = 0;
	uint64_t onward = fill_buckets(graph, node, paths);
	if (!graph->frames_seen.count)
		return NULL;
	size_t count = choose_buckets(
		graph, graph->options.relative
			       ? cy_weight_at_percentage(onward, graph->options.threshold)
			       : graph->least_weight);
	CY_TRY_ALLOC(node->children.items =
			     CY_ARENA_NEW(&graph->arena, struct cy_graph_node, count));
	if (count)
		sort_into_buckets(graph, paths, graph->sorted.items);
	empty_buckets(graph, node);

	CY_FOR_EACH(child, &node->children) {
		child->unsorted.items = paths.items;
		child->path = paths.items->cell->words + paths.items->first;
		child->start = node->end;
		child->end = common_length(graph, child->unsorted, node->end + 1);
		paths.items += child->unsorted.count;
	}
	qsort_r(node->children.items, count, sizeof(*node), heavier_first, graph);
	return NULL;
}

// Recurses no deeper than the longest stack has frames.
static struct cy_error *grow(struct cy_graph *graph, struct cy_graph_node *node)
{
	CY_TRY(cy_graph_branch_out(graph, node));
	CY_FOR_EACH(child, &node->children)
		CY_TRY(grow(graph, child));
	return NULL;
}

struct cy_error *cy_graph_build(struct cy_graph *graph, struct cy_paths paths,
				uint64_t event_weight)
{
	cy_arena_deinit(&graph->arena);
	graph->root = (struct cy_graph_node){ .unsorted = paths };
	graph->least_weight = cy_weight_at_percentage(event_weight, graph->options.threshold);
	return grow(graph, &graph->root);
}
