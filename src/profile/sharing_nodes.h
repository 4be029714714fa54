// The NUMA node of a CPU and of a physical address, as far as the recording says.
#pragma once

#include "perfdata/features.h"

enum {
	CY_NO_NODE = -1
};

// Zeroed, it can be deinitialised.
struct cy_recorded_nodes {
	struct cy_features features;
	struct cy_int_vec of_cpu; // plus 1
};

struct cy_error *cy_recorded_nodes_init(struct cy_recorded_nodes *nodes,
					const struct cy_header *header);
void cy_recorded_nodes_deinit(struct cy_recorded_nodes *nodes);

int cy_node_of_cpu(const struct cy_recorded_nodes *nodes, int cpu);
int cy_node_of_memory(const struct cy_recorded_nodes *nodes, uint64_t physical);
