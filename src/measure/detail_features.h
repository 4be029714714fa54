// What readers of memory samples and branch stacks need to know of the machine: its NUMA nodes,
// where physical memory lies, and what its PMUs can do. That is thousands of files on a large
// machine, so other recordings go without.
#pragma once

#include "machine/nodes.h"
#include "perfdata/header.h"

// Adds those that the header's events call for.
struct cy_error *cy_add_detail_features(struct cy_header *header);
// Only the nodes, with their CPUs and the sizes of their memory.
struct cy_error *cy_add_numa_feature(struct cy_header *header, const struct cy_nodes *nodes);
