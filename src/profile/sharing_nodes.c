#include "profile/sharing_nodes.h"

#include "base/shortage.h"

static struct cy_error *add_node(struct cy_recorded_nodes *nodes, const struct cy_numa_node *node)
{
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	// A list that makes no sense leaves its CPUs without a node; the samples are still good.
	struct cy_error *err = cy_parse_cpu_list(node->cpus, &cpus);
	if (err || node->node >= CY_MAX_CPUS)
		return cy_only_shortage(err);
	CY_FOR_EACH(cpu, &cpus) {
		int *entry = cy_int_vec_reach(&nodes->of_cpu, (size_t)*cpu);
		CY_TRY_ALLOC(entry);
		*entry = (int)node->node + 1;
	}
	return NULL;
}

struct cy_error *cy_recorded_nodes_init(struct cy_recorded_nodes *nodes,
					const struct cy_header *header)
{
	*nodes = (struct cy_recorded_nodes){ 0 };
	CY_TRY(cy_features_init(&nodes->features, header));
	if (cy_features_have(&nodes->features, CY_FEATURE_NUMA_TOPOLOGY))
		CY_FOR_EACH(node, &nodes->features.numa_nodes)
			CY_TRY(add_node(nodes, node));
	return NULL;
}

void cy_recorded_nodes_deinit(struct cy_recorded_nodes *nodes)
{
	cy_int_vec_deinit(&nodes->of_cpu);
	cy_features_deinit(&nodes->features);
}

int cy_node_of_cpu(const struct cy_recorded_nodes *nodes, int cpu)
{
	return (size_t)cpu < nodes->of_cpu.count ? nodes->of_cpu.items[cpu] - 1 : CY_NO_NODE;
}

int cy_node_of_memory(const struct cy_recorded_nodes *nodes, uint64_t physical)
{
	const struct cy_memory_nodes *memory = &nodes->features.memory_nodes;
	if (!cy_features_have(&nodes->features, CY_FEATURE_MEM_TOPOLOGY) || !memory->block_size)
		return CY_NO_NODE;
	uint64_t block = physical / memory->block_size;
	CY_FOR_EACH(node, memory)
		if (block < node->block_count && node->blocks[block / 64] & CY_BIT(block % 64) &&
		    node->node < CY_MAX_CPUS)
			return (int)node->node;
	return CY_NO_NODE;
}
