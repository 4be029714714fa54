#include "measure/detail_features.h"

#include "base/shortage.h"
#include "machine/pmus.h"
#include "perfdata/writer.h"
#include "perfdata/writer_encode.h"

enum {
	MEM_TOPOLOGY_VERSION = 1
};

struct cy_error *cy_add_numa_feature(struct cy_header *header, const struct cy_nodes *nodes)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_encode_u32(&out, (uint32_t)nodes->all.count);
	CY_FOR_EACH(node, &nodes->all) {
		cy_encode_u32(&out, (uint32_t)node->number);
		cy_encode_u64(&out, node->total_kb);
		cy_encode_u64(&out, node->free_kb);
		cy_encode_text(&out, node->cpus);
	}
	return cy_header_add_encoded(header, CY_FEATURE_NUMA_TOPOLOGY, &out);
}

static void encode_memory_blocks(struct cy_out *out, const struct cy_nodes *nodes)
{
	if (!nodes->block_size)
		return;
	cy_encode_u64(out, MEM_TOPOLOGY_VERSION);
	cy_encode_u64(out, nodes->block_size);
	cy_encode_u64(out, nodes->all.count);
	CY_FOR_EACH(node, &nodes->all) {
		cy_encode_u64(out, (uint64_t)node->number);
		cy_encode_u64(out, 64 * node->blocks.count);
		cy_encode_u64(out, 64 * node->blocks.count); // the bitmap has its own size
		CY_FOR_EACH(word, &node->blocks)
			cy_encode_u64(out, *word);
	}
}

static struct cy_error *add_nodes(struct cy_header *header, struct cy_out *out)
{
	CY_SCOPED(cy_nodes) nodes;
	CY_TRY(cy_nodes_init(&nodes));
	CY_TRY(cy_add_numa_feature(header, &nodes));
	encode_memory_blocks(out, &nodes);
	return cy_header_add_encoded(header, CY_FEATURE_MEM_TOPOLOGY, out);
}

// Returns whether the PMU has any.
static bool encode_capabilities(struct cy_out *out, const struct cy_pmu *pmu)
{
	CY_SCOPED(cy_string_vec) names = cy_pmu_capability_names(pmu);
	if (names.count)
		cy_encode_u32(out, (uint32_t)names.count);
	CY_FOR_EACH(name, &names) {
		cy_encode_text(out, *name);
		cy_encode_text(out, cy_pmu_capability_text(pmu, *name) ?: "");
	}
	return names.count;
}

// The PMU called "cpu" has a feature to itself.
static struct cy_error *add_capabilities(struct cy_header *header, struct cy_out *out)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_pmu_vec) pmus = { 0 };
	CY_SCOPED(cy_out) others;
	cy_out_init_memory(&others);
	CY_TRY(cy_only_shortage(cy_list_pmus(&arena, &pmus)));
	uint32_t count = 0;
	CY_FOR_EACH(pmu, &pmus) {
		if (strcmp(pmu->name, "cpu") == 0) {
			encode_capabilities(out, pmu);
		} else if (encode_capabilities(&others, pmu)) {
			cy_encode_text(&others, pmu->name);
			count++;
		}
	}
	CY_TRY(cy_header_add_encoded(header, CY_FEATURE_CPU_PMU_CAPS, out));
	if (!count)
		return NULL;
	cy_encode_u32(out, count);
	cy_out_text(out, cy_out_contents(&others));
	CY_TRY_ALLOC(!others.errnum);
	return cy_header_add_encoded(header, CY_FEATURE_PMU_CAPS, out);
}

struct cy_error *cy_add_detail_features(struct cy_header *header)
{
	bool memory = false, branches = false, branch_history = false;
	CY_FOR_EACH(event, &header->events) {
		const struct cy_attr *attr = &(*event)->attr;
		memory |= !!(attr->sample_type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR));
		branches |= attr->branch_sample_type != 0;
		branch_history |= attr->branch_sample_type &&
				  !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	}
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	if (memory)
		CY_TRY(add_nodes(header, &out));
	if (memory || branches)
		CY_TRY(add_capabilities(header, &out));
	// It says all by being there, and makes perf's report one of branches.
	if (branch_history)
		CY_TRY(cy_header_add_feature(header, CY_FEATURE_BRANCH_STACK,
					     cy_cursor_of("", 0, false)));
	return NULL;
}
