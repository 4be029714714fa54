#include "render/topdown.h"

#include <math.h>

#include "render/layout.h"

enum {
	BAR_WIDTH = 25,
	INDENT = 2,
	LINE_WIDTH = 78
};

// The nodes that are about one kind of core.
struct tree {
	struct cy_out *out;
	const struct cy_metric_vec *metrics;
	const char *pmu;
	size_t name_width;
	const struct cy_metric *bottleneck;
};

static bool is_node(const struct tree *tree, const struct cy_metric *metric)
{
	return metric->level && strcmp(metric->pmu ? metric->pmu : "", tree->pmu) == 0;
}

// Null for a root, and for a node whose parent was not chosen. Levels fall, so there is no cycle.
static const struct cy_metric *parent_of(const struct tree *tree, const struct cy_metric *node)
{
	CY_FOR_EACH(other, tree->metrics)
		if (node->parent && is_node(tree, other) && other->level < node->level &&
		    strcasecmp(other->name, node->parent) == 0)
			return other;
	return NULL;
}

static bool is_child(const struct tree *tree, const struct cy_metric *node,
		     const struct cy_metric *parent)
{
	return is_node(tree, node) && parent_of(tree, node) == parent;
}

// Follows the largest share that is past its threshold, as deep as there is one.
static const struct cy_metric *find_bottleneck(const struct tree *tree,
					       const struct cy_metric *parent)
{
	const struct cy_metric *largest = NULL;
	CY_FOR_EACH(node, tree->metrics)
		if (node->verdict == CY_METRIC_BAD && is_child(tree, node, parent) &&
		    (!largest || node->value > largest->value))
			largest = node;
	return largest ? find_bottleneck(tree, largest) : parent;
}

static void draw_share(const struct tree *tree, const struct cy_metric *node)
{
	struct cy_out *out = tree->out;
	int filled = (int)lround(fmax(0, fmin(node->value, 100)) * BAR_WIDTH / 100);
	cy_out_printf(out, "%7.1f%%  ", node->value);
	cy_out_repeat(out, '#', filled);
	cy_out_repeat(out, '.', BAR_WIDTH - filled);
	if (node == tree->bottleneck)
		cy_out_string(out, "  <== bottleneck");
	else if (node->verdict == CY_METRIC_BAD)
		cy_out_string(out, "  high");
}

static void draw_children(const struct tree *tree, const struct cy_metric *parent, size_t indent)
{
	CY_FOR_EACH(node, tree->metrics) {
		if (!is_child(tree, node, parent))
			continue;
		cy_out_repeat(tree->out, ' ', (ptrdiff_t)indent);
		cy_write_padded(tree->out, node->name,
				CY_MIN((int)indent - (int)tree->name_width, 0));
		if (isnan(node->value))
			cy_out_string(tree->out, "       ?  not measured");
		else
			draw_share(tree, node);
		cy_out_char(tree->out, '\n');
		draw_children(tree, node, indent + INDENT);
	}
}

// The first sentence of the vendor's description, in lines that fit a terminal.
static void explain(struct cy_out *out, const struct cy_metric *node)
{
	cy_out_string(out, "\n ");
	cy_out_printable(out, cy_text_of(node->name));
	cy_out_char(out, ':');
	struct cy_paragraph sentence = { out, strlen(node->name) + 2, .width = LINE_WIDTH };
	struct cy_text rest = cy_text_of(node->description), word;
	while (cy_text_take_word(&rest, &word)) {
		cy_paragraph_add(&sentence, word);
		if (word.start[word.length - 1] == '.' && !memchr(word.start, '.', word.length - 1))
			break;
	}
	cy_out_char(out, '\n');
}

static void draw_tree(struct tree *tree)
{
	CY_FOR_EACH(node, tree->metrics)
		if (is_node(tree, node))
			tree->name_width = CY_MAX(tree->name_width,
						  1 + strlen(node->name) +
							  (size_t)CY_MIN(node->level, 16) * INDENT);
	tree->bottleneck = find_bottleneck(tree, NULL);
	cy_out_printf(tree->out, " Top-down%s%s:\n\n", *tree->pmu ? " on " : "", tree->pmu);
	draw_children(tree, NULL, 1 + INDENT);
	if (tree->bottleneck && *tree->bottleneck->description)
		explain(tree->out, tree->bottleneck);
	cy_out_char(tree->out, '\n');
}

void cy_render_topdown(struct cy_out *out, const struct cy_metrics *set)
{
	CY_FOR_EACH(metric, &set->chosen) {
		if (!metric->level)
			continue;
		struct tree tree = { out, &set->chosen, metric->pmu ? metric->pmu : "" };
		const struct cy_metric *first = set->chosen.items;
		while (!is_node(&tree, first))
			first++;
		if (first == metric)
			draw_tree(&tree);
	}
}
