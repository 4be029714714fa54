// A feature that the recording lacks, or that is damaged, has no members.
#include <errno.h>

#include "perfdata/features.h"
#include "render/events.h"
#include "render/header.h"

static void write_texts(struct cy_json *json, const char *key, const struct cy_texts *texts)
{
	cy_json_begin_array(json, key);
	CY_FOR_EACH(text, texts)
		cy_json_text(json, NULL, *text);
	cy_json_end_array(json);
}

// An array, since a key out of a file could come twice.
static void write_pairs(struct cy_json *json, const char *key, const struct cy_text_pairs *pairs,
			const char *name_key, const char *value_key)
{
	cy_json_begin_array(json, key);
	CY_FOR_EACH(pair, pairs) {
		cy_json_begin_object(json, NULL);
		cy_json_text(json, name_key, pair->name);
		cy_json_text(json, value_key, pair->value);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_cpu_counts(struct cy_json *json, const struct cy_features *features)
{
	cy_json_unsigned(json, "cpus_online", features->cpus_online);
	cy_json_unsigned(json, "cpus_available", features->cpus_available);
}

static void write_total_memory(struct cy_json *json, const struct cy_features *features)
{
	cy_json_unsigned(json, "memory_kb", features->memory_kb);
}

static void write_command_line(struct cy_json *json, const struct cy_features *features)
{
	write_texts(json, "command_line", &features->command_line);
}

static void write_cpu_topology(struct cy_json *json, const struct cy_features *features)
{
	const struct cy_cpu_topology *cpus = &features->cpus;
	cy_json_begin_object(json, "topology");
	write_texts(json, "sockets", &cpus->sockets);
	write_texts(json, "dies", &cpus->dies);
	write_texts(json, "cores", &cpus->threads);
	cy_json_begin_array(json, "cpus");
	CY_FOR_EACH(cpu, cpus) {
		cy_json_begin_object(json, NULL);
		cy_json_signed(json, "core", cpu->core);
		if (cpus->dies.count)
			cy_json_signed(json, "die", cpu->die);
		cy_json_signed(json, "socket", cpu->socket);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static void write_numa_nodes(struct cy_json *json, const struct cy_features *features)
{
	cy_json_begin_array(json, "numa_nodes");
	CY_FOR_EACH(node, &features->numa_nodes) {
		cy_json_begin_object(json, NULL);
		cy_json_unsigned(json, "node", node->node);
		cy_json_unsigned(json, "total_kb", node->total_kb);
		cy_json_unsigned(json, "free_kb", node->free_kb);
		cy_json_text(json, "cpus", node->cpus);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_pmu_types(struct cy_json *json, const struct cy_features *features)
{
	cy_json_begin_array(json, "pmus");
	CY_FOR_EACH(pmu, &features->pmu_types) {
		cy_json_begin_object(json, NULL);
		cy_json_text(json, "name", pmu->name);
		cy_json_unsigned(json, "type", pmu->type);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_caches(struct cy_json *json, const struct cy_features *features)
{
	cy_json_begin_array(json, "caches");
	CY_FOR_EACH(cache, &features->caches) {
		cy_json_begin_object(json, NULL);
		cy_json_unsigned(json, "level", cache->level);
		cy_json_text(json, "type", cache->type);
		cy_json_text(json, "size", cache->size);
		cy_json_unsigned(json, "line_size", cache->line_size);
		cy_json_unsigned(json, "sets", cache->sets);
		cy_json_unsigned(json, "ways", cache->ways);
		cy_json_text(json, "cpus", cache->cpus);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static void write_sample_times(struct cy_json *json, const struct cy_features *features)
{
	if (!features->last_sample_time) // the writer did not look
		return;
	cy_json_unsigned(json, "first_sample_ns", features->first_sample_time);
	cy_json_unsigned(json, "last_sample_ns", features->last_sample_time);
}

static void write_memory_ranges(struct cy_json *json, const struct cy_features *features)
{
	uint64_t block_size = features->memory_nodes.block_size;
	cy_json_begin_array(json, "memory_ranges");
	CY_FOR_EACH(node, &features->memory_nodes) {
		for (uint64_t first = 0, last; cy_memory_node_next_run(node, &first, &last);
		     first = last + 1) {
			cy_json_begin_object(json, NULL);
			cy_json_unsigned(json, "node", node->node);
			cy_json_hex(json, "start", first * block_size);
			cy_json_hex(json, "end", (last + 1) * block_size);
			cy_json_end_object(json);
		}
	}
	cy_json_end_array(json);
}

static void write_compression(struct cy_json *json, const struct cy_features *features)
{
	cy_json_begin_object(json, "compression");
	cy_json_unsigned(json, "level", features->compression.level);
	cy_json_unsigned(json, "ratio", features->compression.ratio);
	cy_json_end_object(json);
}

static void write_clock(struct cy_json *json, const struct cy_features *features)
{
	cy_json_begin_object(json, "clock");
	cy_json_unsigned(json, "id", features->clock.id);
	cy_json_unsigned(json, "ns", features->clock.ns);
	cy_json_unsigned(json, "wall_ns", features->clock.wall_ns);
	cy_json_end_object(json);
}

static void write_hybrid_cpus(struct cy_json *json, const struct cy_features *features)
{
	write_pairs(json, "hybrid_cpus", &features->hybrid_cpus, "pmu", "cpus");
}

static void write_elf_machine(struct cy_json *json, const struct cy_features *features)
{
	cy_json_unsigned(json, "elf_machine", features->elf_machine);
	cy_json_unsigned(json, "elf_flags", features->elf_flags);
}

static void write_cache_line_size(struct cy_json *json, const struct cy_features *features)
{
	cy_json_unsigned(json, "cache_line_size", features->cache_line_size);
}

static const struct member {
	enum cy_feature feature;
	void (*write)(struct cy_json *json, const struct cy_features *features);
	const char *key; // for a feature that is one string
} members[] = {
	{ CY_FEATURE_HOSTNAME, .key = "hostname" },
	{ CY_FEATURE_OSRELEASE, .key = "os_release" },
	{ CY_FEATURE_VERSION, .key = "recorder_version" },
	{ CY_FEATURE_ARCH, .key = "arch" },
	{ CY_FEATURE_CPUDESC, .key = "cpu_description" },
	{ CY_FEATURE_CPUID, .key = "cpuid" },
	{ CY_FEATURE_NRCPUS, write_cpu_counts },
	{ CY_FEATURE_TOTAL_MEM, write_total_memory },
	{ CY_FEATURE_CMDLINE, write_command_line },
	{ CY_FEATURE_CPU_TOPOLOGY, write_cpu_topology },
	{ CY_FEATURE_NUMA_TOPOLOGY, write_numa_nodes },
	{ CY_FEATURE_PMU_MAPPINGS, write_pmu_types },
	{ CY_FEATURE_CACHE, write_caches },
	{ CY_FEATURE_SAMPLE_TIME, write_sample_times },
	{ CY_FEATURE_MEM_TOPOLOGY, write_memory_ranges },
	{ CY_FEATURE_COMPRESSED, write_compression },
	{ CY_FEATURE_CLOCK_DATA, write_clock },
	{ CY_FEATURE_HYBRID_TOPOLOGY, write_hybrid_cpus },
	{ CY_FEATURE_E_MACHINE, write_elf_machine },
	{ CY_FEATURE_CLN_SIZE, write_cache_line_size },
};

static void write_capabilities_of(struct cy_json *json, const struct cy_pmu_capabilities *pmu)
{
	cy_json_begin_object(json, NULL);
	cy_json_text(json, "pmu", pmu->pmu);
	write_pairs(json, "capabilities", &pmu->values, "name", "value");
	cy_json_end_object(json);
}

static void write_capabilities(struct cy_json *json, const struct cy_features *features)
{
	struct cy_pmu_capabilities cpu = { cy_text_of("cpu"), features->cpu_capabilities };
	cy_json_begin_array(json, "pmu_capabilities");
	if (cy_features_have(features, CY_FEATURE_CPU_PMU_CAPS))
		write_capabilities_of(json, &cpu);
	if (cy_features_have(features, CY_FEATURE_PMU_CAPS))
		CY_FOR_EACH(pmu, &features->pmu_capabilities)
			write_capabilities_of(json, pmu);
	cy_json_end_array(json);
}

static void write_feature_names(struct cy_json *json, const char *key, uint64_t bits)
{
	cy_json_begin_array(json, key);
	for (; bits; bits &= bits - 1)
		cy_json_string(json, NULL, cy_feature_name((unsigned)__builtin_ctzll(bits)));
	cy_json_end_array(json);
}

void cy_render_header_json(struct cy_json *json, const struct cy_header *header)
{
	static const char *const layouts[] = {
		[CY_LAYOUT_FILE] = "file",
		[CY_LAYOUT_PIPE] = "pipe",
		[CY_LAYOUT_DIRECTORY] = "directory",
	};
	CY_SCOPED(cy_features) features;
	CY_AUTO(cy_error) *err = cy_features_init(&features, header);
	if (err) {
		json->out->errnum = ENOMEM;
		return;
	}
	cy_json_string(json, "layout", layouts[header->layout]);
	cy_json_string(json, "byte_order", header->swapped ? "big" : "little");
	write_feature_names(json, "features", features.usable);
	write_feature_names(json, "damaged_features", features.damaged);
	for (const struct member *member = members; member < members + CY_COUNT(members);
	     member++) {
		if (!cy_features_have(&features, member->feature))
			continue;
		if (member->key)
			cy_json_text(json, member->key, cy_header_text(header, member->feature));
		else
			member->write(json, &features);
	}
	write_capabilities(json, &features);
	cy_render_events_json(json, header);
}
