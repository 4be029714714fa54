// The lines are perf's, oddities included, since scripts pick them apart.
#include "render/header.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>

#include "perfdata/features.h"
#include "render/attr.h"
#include "render/events.h"

#define NS_PER_SECOND UINT64_C(1000000000)

// The two arguments for SECONDS, to the microsecond.
#define SECONDS "%" PRIu64 ".%06" PRIu64
#define SECONDS_ARGS(ns) (ns) / NS_PER_SECOND, (ns) % NS_PER_SECOND / 1000

struct page {
	struct cy_out *out;
	const struct cy_header *header;
	const struct cy_features *features;
};

static void write_line(struct cy_out *out, const char *start, struct cy_text text)
{
	cy_out_string(out, start);
	cy_out_printable(out, text);
	cy_out_char(out, '\n');
}

static void write_lines(struct cy_out *out, const char *start, const struct cy_texts *texts)
{
	CY_FOR_EACH(text, texts)
		write_line(out, start, *text);
}

static void write_date(struct cy_out *out, time_t seconds, bool in_numbers)
{
	struct tm local;
	char text[64];
	size_t length = 0;
	if (localtime_r(&seconds, &local))
		length = strftime(text, sizeof(text), in_numbers ? "%F %T" : "%a %b %e %T %Y",
				  &local);
	cy_out_bytes(out, text, length);
}

static void write_cpu_counts(const struct page *page)
{
	cy_out_printf(page->out, "# nrcpus online : %u\n# nrcpus avail : %u\n",
		      page->features->cpus_online, page->features->cpus_available);
}

static void write_total_memory(const struct page *page)
{
	cy_out_printf(page->out, "# total memory : %" PRIu64 " kB\n", page->features->memory_kb);
}

static void write_argument(struct cy_out *out, struct cy_text rest)
{
	for (const char *quote; (quote = memchr(rest.start, '\'', rest.length));) {
		size_t before = (size_t)(quote - rest.start);
		cy_out_printable(out, (struct cy_text){ rest.start, before });
		cy_out_string(out, "\\'");
		rest = (struct cy_text){ quote + 1, rest.length - before - 1 };
	}
	cy_out_printable(out, rest);
	cy_out_char(out, ' ');
}

static void write_command_line(const struct page *page)
{
	cy_out_string(page->out, "# cmdline : ");
	CY_FOR_EACH(argument, &page->features->command_line)
		write_argument(page->out, *argument);
	cy_out_char(page->out, '\n');
}

static void write_events(const struct page *page)
{
	struct cy_out *out = page->out;
	CY_FOR_EACH(item, &page->header->events) {
		const struct cy_event *event = *item;
		if (event->synthetic)
			continue;
		cy_out_printf(out, "# event : name = %s, , ", event->name);
		CY_FOR_EACH(id, &event->ids)
			cy_out_printf(out, "%s%" PRIu64, id == event->ids.items ? "id = { " : ", ",
				      *id);
		if (event->ids.count)
			cy_out_string(out, " }, ");
		cy_render_attr(out, &event->attr,
			       cy_header_pmu_name(page->header, event->attr.type), " = ", ", ");
		cy_out_char(out, '\n');
	}
}

static void write_cpu_topology(const struct page *page)
{
	struct cy_out *out = page->out;
	const struct cy_cpu_topology *cpus = &page->features->cpus;
	write_lines(out, "# sibling sockets : ", &cpus->sockets);
	write_lines(out, "# sibling dies    : ", &cpus->dies);
	write_lines(out, "# sibling threads : ", &cpus->threads);
	if (!cpus->count)
		cy_out_string(out, "# Core ID and Socket ID information is not available\n");
	CY_FOR_EACH(cpu, cpus) {
		cy_out_printf(out, "# CPU %td: Core ID %d, ", cpu - cpus->items, cpu->core);
		if (cpus->dies.count)
			cy_out_printf(out, "Die ID %d, ", cpu->die);
		cy_out_printf(out, "Socket ID %d\n", cpu->socket);
	}
}

static void write_numa_nodes(const struct page *page)
{
	CY_FOR_EACH(node, &page->features->numa_nodes) {
		cy_out_printf(page->out,
			      "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64
			      " kB\n# node%u",
			      node->node, node->total_kb, node->free_kb, node->node);
		write_line(page->out, " cpu list : ", node->cpus);
	}
}

static void write_pmu_types(const struct page *page)
{
	const struct cy_pmu_types *pmus = &page->features->pmu_types;
	cy_out_string(page->out, "# pmu mappings: ");
	CY_FOR_EACH(pmu, pmus) {
		cy_out_string(page->out, pmu == pmus->items ? "" : ", ");
		cy_out_printable(page->out, pmu->name);
		cy_out_printf(page->out, " = %u", pmu->type);
	}
	cy_out_string(page->out, pmus->count ? "\n" : "not available\n");
}

static void write_groups(const struct page *page)
{
	CY_FOR_EACH(event, &page->header->events) {
		if ((*event)->group_size < 2)
			continue;
		cy_out_string(page->out, "# group: ");
		cy_render_group(page->out, page->header, *event);
		cy_out_char(page->out, '\n');
	}
}

static void write_caches(const struct page *page)
{
	struct cy_out *out = page->out;
	cy_out_string(out, "# CPU cache info:\n");
	CY_FOR_EACH(cache, &page->features->caches) {
		cy_out_printf(out, "#  L%u ", cache->level);
		cy_out_printable(out, cache->type);
		cy_out_repeat(out, ' ',
			      CY_MAX(1, 24 - (ptrdiff_t)(cache->type.length + cache->size.length)));
		cy_out_printable(out, cache->size);
		cy_out_string(out, " [");
		cy_out_printable(out, cache->cpus);
		cy_out_string(out, "]\n");
	}
}

static void write_sample_times(const struct page *page)
{
	uint64_t first = page->features->first_sample_time, last = page->features->last_sample_time;
	cy_out_printf(page->out, "# time of first sample : " SECONDS "\n", SECONDS_ARGS(first));
	cy_out_printf(page->out, "# time of last sample : " SECONDS "\n", SECONDS_ARGS(last));
	cy_out_printf(page->out, "# sample duration : %10.3f ms\n",
		      (double)(int64_t)(last - first) / 1e6);
}

static void write_node_size(struct cy_out *out, const struct cy_memory_node *node,
			    uint64_t block_size)
{
	uint64_t size = 0;
	for (uint64_t first = 0, last; cy_memory_node_next_run(node, &first, &last);
	     first = last + 1)
		size += (last - first + 1) * block_size;
	const char *unit = "BKMG";
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	cy_out_printf(out, "%" PRIu64 "%c", size, *unit);
}

static void write_node_blocks(struct cy_out *out, const struct cy_memory_node *node)
{
	const char *separator = "";
	for (uint64_t first = 0, last; cy_memory_node_next_run(node, &first, &last);
	     first = last + 1) {
		cy_out_printf(out, "%s%" PRIu64, separator, first);
		if (last > first)
			cy_out_printf(out, "-%" PRIu64, last);
		separator = ",";
	}
}

static void write_memory_nodes(const struct page *page)
{
	const struct cy_memory_nodes *nodes = &page->features->memory_nodes;
	cy_out_printf(page->out, "# memory nodes (nr %zu, block size 0x%" PRIx64 "):\n",
		      nodes->count, nodes->block_size);
	CY_FOR_EACH(node, nodes) {
		cy_out_printf(page->out, "#  %3" PRIu64 " [", node->node);
		write_node_size(page->out, node, nodes->block_size);
		cy_out_string(page->out, "]: ");
		write_node_blocks(page->out, node);
		cy_out_char(page->out, '\n');
	}
}

static void write_clock_frequency(const struct page *page)
{
	uint64_t resolution = page->features->clock_resolution_ns;
	if (resolution)
		cy_out_printf(page->out, "# clockid frequency: %g MHz\n",
			      1000 / (double)resolution);
}

static void write_directory_version(const struct page *page)
{
	cy_out_printf(page->out, "# directory data version : %" PRIu64 "\n",
		      page->features->directory_version);
}

static void write_bpf_count(struct cy_out *out, const char *what, uint32_t count)
{
	if (count)
		cy_out_printf(out, "# %s entries : %u\n", what, count);
	else
		cy_out_printf(out, "# %s empty\n", what);
}

static void write_bpf_programs(const struct page *page)
{
	write_bpf_count(page->out, "bpf_prog_info", page->features->bpf_programs);
}

static void write_bpf_types(const struct page *page)
{
	write_bpf_count(page->out, "btf info", page->features->bpf_type_sections);
}

static void write_compression(const struct page *page)
{
	const struct cy_features *features = page->features;
	cy_out_printf(page->out, "# compressed : %s, level = %u, ratio = %u\n",
		      features->compression.type == 1 ? "Zstd" : "Unknown",
		      features->compression.level, features->compression.ratio);
}

static void write_capabilities(struct cy_out *out, struct cy_text pmu,
			       const struct cy_text_pairs *values)
{
	cy_out_string(out, "# ");
	cy_out_printable(out, pmu);
	cy_out_string(out, " pmu capabilities: ");
	CY_FOR_EACH(pair, values) {
		cy_out_string(out, pair == values->items ? "" : ", ");
		cy_out_printable(out, pair->name);
		cy_out_char(out, '=');
		cy_out_printable(out, pair->value);
	}
	cy_out_string(out, values->count ? "\n" : "not available\n");
}

static void write_cpu_capabilities(const struct page *page)
{
	write_capabilities(page->out, cy_text_of("cpu"), &page->features->cpu_capabilities);
}

static void write_pmu_capabilities(const struct page *page)
{
	CY_FOR_EACH(pmu, &page->features->pmu_capabilities)
		write_capabilities(page->out, pmu->pmu, &pmu->values);
}

static const char *clock_name(uint32_t id)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	return id < CY_COUNT(names) && names[id] ? names[id] : "unknown";
}

static void write_clock(const struct page *page)
{
	uint32_t id = page->features->clock.id;
	uint64_t wall = page->features->clock.wall_ns, own = page->features->clock.ns;
	cy_out_printf(page->out, "# clockid: %s (%u)\n# reference time: ", clock_name(id), id);
	write_date(page->out, (time_t)(wall / NS_PER_SECOND), true);
	cy_out_printf(page->out,
		      ".%06" PRIu64 " = " SECONDS " (TOD) = %" PRIu64 ".%09" PRIu64 " (%s)\n",
		      wall % NS_PER_SECOND / 1000, SECONDS_ARGS(wall), own / NS_PER_SECOND,
		      own % NS_PER_SECOND, clock_name(id));
}

static void write_hybrid_cpus(const struct page *page)
{
	cy_out_string(page->out, "# hybrid cpu system:\n");
	CY_FOR_EACH(pmu, &page->features->hybrid_cpus) {
		cy_out_string(page->out, "# ");
		cy_out_printable(page->out, pmu->name);
		write_line(page->out, " cpu list : ", pmu->value);
	}
}

static void write_elf_machine(const struct page *page)
{
	cy_out_printf(page->out, "# e_machine : %u\n#   e_flags : %u\n",
		      page->features->elf_machine, page->features->elf_flags);
}

static void write_cache_line_size(const struct page *page)
{
	cy_out_printf(page->out, "# cacheline size: %u\n", page->features->cache_line_size);
}

static const struct section {
	void (*write)(const struct page *page);
	const char *label;  // for a feature that is one string
	const char *remark; // for one that says all by being there
	bool is_long;
} sections[] = {
	[CY_FEATURE_HOSTNAME] = { .label = "# hostname : " },
	[CY_FEATURE_OSRELEASE] = { .label = "# os release : " },
	[CY_FEATURE_VERSION] = { .label = "# perf version : " },
	[CY_FEATURE_ARCH] = { .label = "# arch : " },
	[CY_FEATURE_NRCPUS] = { write_cpu_counts },
	[CY_FEATURE_CPUDESC] = { .label = "# cpudesc : " },
	[CY_FEATURE_CPUID] = { .label = "# cpuid : " },
	[CY_FEATURE_TOTAL_MEM] = { write_total_memory },
	[CY_FEATURE_CMDLINE] = { write_command_line },
	[CY_FEATURE_EVENT_DESC] = { write_events },
	[CY_FEATURE_CPU_TOPOLOGY] = { write_cpu_topology, .is_long = true },
	[CY_FEATURE_NUMA_TOPOLOGY] = { write_numa_nodes, .is_long = true },
	[CY_FEATURE_BRANCH_STACK] = { .remark = "contains samples with branch stack" },
	[CY_FEATURE_PMU_MAPPINGS] = { write_pmu_types },
	[CY_FEATURE_GROUP_DESC] = { write_groups },
	[CY_FEATURE_AUXTRACE] = { .remark = "contains AUX area data (e.g. instruction trace)" },
	[CY_FEATURE_STAT] = { .remark = "contains stat data" },
	[CY_FEATURE_CACHE] = { write_caches, .is_long = true },
	[CY_FEATURE_SAMPLE_TIME] = { write_sample_times },
	[CY_FEATURE_MEM_TOPOLOGY] = { write_memory_nodes, .is_long = true },
	[CY_FEATURE_CLOCKID] = { write_clock_frequency },
	[CY_FEATURE_DIR_FORMAT] = { write_directory_version },
	[CY_FEATURE_BPF_PROG_INFO] = { write_bpf_programs },
	[CY_FEATURE_BPF_BTF] = { write_bpf_types },
	[CY_FEATURE_COMPRESSED] = { write_compression },
	[CY_FEATURE_CPU_PMU_CAPS] = { write_cpu_capabilities },
	[CY_FEATURE_CLOCK_DATA] = { write_clock },
	[CY_FEATURE_HYBRID_TOPOLOGY] = { write_hybrid_cpus, .is_long = true },
	[CY_FEATURE_PMU_CAPS] = { write_pmu_capabilities },
	[CY_FEATURE_E_MACHINE] = { write_elf_machine },
	[CY_FEATURE_CLN_SIZE] = { write_cache_line_size },
};

static void write_section(const struct page *page, unsigned bit, bool full)
{
	const struct section *section = &sections[bit];
	if (page->features->damaged & CY_BIT(bit))
		cy_out_printf(page->out, "# %s info is damaged\n", cy_feature_name(bit));
	// Events are known from their attrs even where nothing describes them.
	else if (!cy_features_have(page->features, bit) && bit != CY_FEATURE_EVENT_DESC)
		return;
	else if (section->is_long && !full)
		cy_out_printf(page->out, "# %s info available, use -I to display\n",
			      cy_feature_name(bit));
	else if (section->label)
		write_line(page->out, section->label, cy_header_text(page->header, bit));
	else if (section->remark)
		cy_out_printf(page->out, "# %s\n", section->remark);
	else if (section->write)
		section->write(page);
}

static void write_layout(struct cy_out *out, const struct cy_header *header)
{
	cy_out_string(out, "# captured on    : ");
	write_date(out, header->modified, false);
	cy_out_printf(out,
		      "\n# header version : 1\n"
		      "# data offset    : %" PRIu64 "\n"
		      "# data size      : %" PRIu64 "\n"
		      "# feat offset    : %" PRIu64 "\n",
		      header->data_offset, header->data_size,
		      header->data_offset + header->data_size);
}

static void write_inventory(struct cy_out *out, const struct cy_header *header)
{
	for (unsigned bit = 1; bit < CY_FEATURE_BITS; bit++)
		if (!cy_feature_name(bit) && header->features[bit].left)
			cy_out_printf(out, "# unknown feature %u : %zu bytes\n", bit,
				      header->features[bit].left);
	if (header->layout == CY_LAYOUT_PIPE)
		return;
	cy_out_string(out, "# missing features: ");
	for (unsigned bit = 1; cy_feature_name(bit); bit++)
		if (!cy_header_has(header, bit))
			cy_out_printf(out, "%s ", cy_feature_name(bit));
	cy_out_char(out, '\n');
}

void cy_render_header(struct cy_out *out, const struct cy_header *header, bool full)
{
	CY_SCOPED(cy_features) features;
	CY_AUTO(cy_error) *err = cy_features_init(&features, header);
	if (err) {
		out->errnum = ENOMEM;
		return;
	}
	struct page page = { out, header, &features };
	cy_out_string(out, "# ========\n");
	write_layout(out, header);
	for (unsigned bit = 0; bit < CY_COUNT(sections); bit++)
		write_section(&page, bit, full);
	write_inventory(out, header);
	cy_out_string(out, "# ========\n#\n");
}
