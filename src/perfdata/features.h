// The features that describe the machine and the session, decoded. Those that are one string need
// no decoding: see cy_header_text(). All text points into the header, and is as the file has it.
#pragma once

#include "perfdata/header.h"

struct cy_texts {
	struct cy_text *items;
	size_t count;
};

// Names with their values.
struct cy_text_pairs {
	struct cy_text_pair {
		struct cy_text name, value;
	} *items;
	size_t count;
};

struct cy_cpu_topology {
	struct cy_texts sockets, dies, threads; // each item is a list of sibling CPUs
	struct cy_cpu_place {
		int32_t core, die, socket; // the die means nothing without `dies`
	} *items;			   // by CPU; old writers give none
	size_t count;
};

struct cy_numa_nodes {
	struct cy_numa_node {
		uint32_t node;
		uint64_t total_kb, free_kb;
		struct cy_text cpus;
	} *items;
	size_t count;
};

struct cy_memory_nodes {
	uint64_t block_size;
	struct cy_memory_node {
		uint64_t node;
		uint64_t block_count;
		uint64_t *blocks; // a bit for each block of physical memory, set if the node has it
	} *items;
	size_t count;
};

struct cy_cpu_caches {
	struct cy_cpu_cache {
		uint32_t level, line_size, sets, ways;
		struct cy_text type, size, cpus;
	} *items;
	size_t count;
};

struct cy_pmu_types {
	struct cy_pmu_type {
		uint32_t type;
		struct cy_text name;
	} *items;
	size_t count;
};

struct cy_pmus_capabilities {
	struct cy_pmu_capabilities {
		struct cy_text pmu;
		struct cy_text_pairs values;
	} *items;
	size_t count;
};

// A member holds something only if its feature is usable.
struct cy_features {
	struct cy_arena arena;
	uint64_t usable, damaged; // a bit for each feature

	uint32_t cpus_available, cpus_online;
	uint64_t memory_kb;
	struct cy_texts command_line;
	struct cy_cpu_topology cpus;
	struct cy_numa_nodes numa_nodes;
	struct cy_memory_nodes memory_nodes;
	struct cy_cpu_caches caches;
	struct cy_pmu_types pmu_types;
	struct cy_text_pairs hybrid_cpus;      // each core PMU's list of CPUs
	struct cy_text_pairs cpu_capabilities; // of the PMU called "cpu"
	struct cy_pmus_capabilities pmu_capabilities;
	uint64_t first_sample_time, last_sample_time;
	uint64_t clock_resolution_ns;
	struct {
		uint32_t id;
		uint64_t wall_ns, ns; // one moment, by the wall clock and by this one
	} clock;
	struct {
		uint32_t type, level, ratio;
	} compression;
	uint64_t directory_version;
	uint32_t bpf_programs, bpf_type_sections;
	uint32_t elf_machine, elf_flags;
	uint32_t cache_line_size;
};

// Fails only for lack of memory: a damaged feature is marked, and the others are still decoded.
struct cy_error *cy_features_init(struct cy_features *features, const struct cy_header *header);
void cy_features_deinit(struct cy_features *features);

static inline bool cy_features_have(const struct cy_features *features, enum cy_feature bit)
{
	return features->usable & CY_BIT(bit);
}

// Finds the node's first run of neighbouring blocks from *first on.
bool cy_memory_node_next_run(const struct cy_memory_node *node, uint64_t *first, uint64_t *last);

// "HOSTNAME" and so on, or null for an unknown feature.
const char *cy_feature_name(unsigned bit);
