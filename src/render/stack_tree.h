// Stacks as a tree, in which those that start alike share their first nodes. Node 0 is the root,
// and a parent comes before its children. The caller chooses what the numbers of frames mean.
#pragma once

#include "profile/frames.h"

struct cy_stack_node {
	uint32_t parent, frame;
};

CY_DEFINE_VEC(cy_stack_node_vec, struct cy_stack_node);

// Zero it, and add the root.
struct cy_stack_tree {
	struct cy_stack_node_vec nodes;
	struct cy_number_map children; // by parent and frame
};

CY_MUST_USE static inline bool cy_stack_tree_add_root(struct cy_stack_tree *tree)
{
	return cy_stack_node_vec_extend(&tree->nodes, 1);
}

static inline void cy_stack_tree_deinit(struct cy_stack_tree *tree)
{
	cy_stack_node_vec_deinit(&tree->nodes);
	cy_number_map_deinit(&tree->children);
}

// Moves *node to its child for the frame; false if memory runs out. A new stack's nodes are made in
// a row, so most are found just after their parent, and only the others need the map.
CY_MUST_USE CY_INLINE bool cy_stack_tree_descend(struct cy_stack_tree *tree, uint32_t frame,
						 uint32_t *node)
{
	struct cy_stack_node wanted = { (*node)++, frame };
	uint32_t count = (uint32_t)tree->nodes.count;
	if (*node == count)
		return cy_stack_node_vec_push(&tree->nodes, wanted);
	const struct cy_stack_node *next = &tree->nodes.items[*node];
	if (next->frame == frame && next->parent == wanted.parent)
		return true;
	uint32_t *child = cy_number_map_at(&tree->children, (uint64_t)wanted.parent << 32 | frame);
	if (!child)
		return false;
	*node = *child = *child ?: count;
	return *node < count || cy_stack_node_vec_push(&tree->nodes, wanted);
}
