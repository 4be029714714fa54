// The machine's NUMA nodes: the CPUs and the physical memory of each.
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct cy_node {
	int number;
	const char *cpus; // as in "0-3,8"; empty for a node of memory alone
	uint64_t total_kb, free_kb;
	struct cy_u64_vec blocks; // a bit for each block of physical memory, set if the node has it
};

CY_DEFINE_VEC(cy_node_vec, struct cy_node);

struct cy_nodes {
	struct cy_arena arena;
	struct cy_node_vec all; // a kernel without NUMA has one, with every CPU
	uint64_t block_size;	// in bytes, or 0 if the kernel does not tell of blocks
};

// Needs cy_nodes_deinit() even if it fails.
struct cy_error *cy_nodes_init(struct cy_nodes *nodes);
void cy_nodes_deinit(struct cy_nodes *nodes);
