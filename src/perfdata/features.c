#include "perfdata/features.h"

enum {
	MIN_TEXT_SIZE = sizeof(uint32_t),
	// A pipe pads a section with fewer bytes than this.
	PADDING = 8,
};

struct decoder {
	struct cy_cursor in;
	struct cy_features *features;
	bool out_of_memory;
};

// Room for `*count` items, which becomes 0 if there is none.
static void *allocate(struct decoder *decoder, size_t *count, size_t item_size)
{
	void *items = cy_arena_alloc(&decoder->features->arena, *count, item_size);
	if (!items && *count) {
		decoder->out_of_memory = true;
		*count = 0;
	}
	return items;
}

#define ALLOCATE(decoder, list, length) \
	((list)->count = (length),      \
	 (list)->items = allocate(decoder, &(list)->count, sizeof(*(list)->items)))

// Reads the count of a list whose items take at least `min_size` bytes, and makes room for them.
#define BEGIN_LIST(decoder, list, min_size) \
	ALLOCATE(decoder, list, cy_cursor_count(&(decoder)->in, min_size))

static void read_texts(struct decoder *decoder, struct cy_texts *texts)
{
	BEGIN_LIST(decoder, texts, MIN_TEXT_SIZE);
	CY_FOR_EACH(text, texts)
		*text = cy_feature_text(&decoder->in);
}

static void read_pairs(struct decoder *decoder, struct cy_text_pairs *pairs)
{
	BEGIN_LIST(decoder, pairs, 2 * (size_t)MIN_TEXT_SIZE);
	CY_FOR_EACH(pair, pairs) {
		pair->name = cy_feature_text(&decoder->in);
		pair->value = cy_feature_text(&decoder->in);
	}
}

static void check_text(struct decoder *decoder, struct cy_features *features)
{
	cy_feature_text(&decoder->in);
}

static void read_cpu_counts(struct decoder *decoder, struct cy_features *features)
{
	features->cpus_available = cy_cursor_u32(&decoder->in);
	features->cpus_online = cy_cursor_u32(&decoder->in);
}

static void read_total_memory(struct decoder *decoder, struct cy_features *features)
{
	features->memory_kb = cy_cursor_u64(&decoder->in);
}

static void read_command_line(struct decoder *decoder, struct cy_features *features)
{
	read_texts(decoder, &features->command_line);
}

// The section grew twice, and only its size tells how far.
static void read_cpu_topology(struct decoder *decoder, struct cy_features *features)
{
	struct cy_cpu_topology *cpus = &features->cpus;
	struct cy_cursor *in = &decoder->in;
	read_texts(decoder, &cpus->sockets);
	read_texts(decoder, &cpus->threads);
	if (!features->cpus_available ||
	    in->left / (2 * sizeof(uint32_t)) < features->cpus_available)
		return;
	ALLOCATE(decoder, cpus, features->cpus_available);
	CY_FOR_EACH(cpu, cpus) {
		cpu->core = (int32_t)cy_cursor_u32(in);
		cpu->socket = (int32_t)cy_cursor_u32(in);
	}
	if (in->left < PADDING)
		return;
	read_texts(decoder, &cpus->dies);
	for (size_t i = 0; cpus->dies.count && i < cpus->count; i++)
		cpus->items[i].die = (int32_t)cy_cursor_u32(in);
}

static void read_numa_nodes(struct decoder *decoder, struct cy_features *features)
{
	BEGIN_LIST(decoder, &features->numa_nodes, 20 + MIN_TEXT_SIZE);
	CY_FOR_EACH(node, &features->numa_nodes) {
		node->node = cy_cursor_u32(&decoder->in);
		node->total_kb = cy_cursor_u64(&decoder->in);
		node->free_kb = cy_cursor_u64(&decoder->in);
		node->cpus = cy_feature_text(&decoder->in);
	}
}

static void read_pmu_types(struct decoder *decoder, struct cy_features *features)
{
	BEGIN_LIST(decoder, &features->pmu_types, 4 + MIN_TEXT_SIZE);
	CY_FOR_EACH(pmu, &features->pmu_types) {
		pmu->type = cy_cursor_u32(&decoder->in);
		pmu->name = cy_feature_text(&decoder->in);
	}
}

static void read_caches(struct decoder *decoder, struct cy_features *features)
{
	struct cy_cursor *in = &decoder->in;
	if (cy_cursor_u32(in) != 1) // the version
		cy_cursor_fail(in);
	BEGIN_LIST(decoder, &features->caches, 16 + 3 * MIN_TEXT_SIZE);
	CY_FOR_EACH(cache, &features->caches) {
		cache->level = cy_cursor_u32(in);
		cache->line_size = cy_cursor_u32(in);
		cache->sets = cy_cursor_u32(in);
		cache->ways = cy_cursor_u32(in);
		cache->type = cy_feature_text(in);
		cache->size = cy_feature_text(in);
		cache->cpus = cy_feature_text(in);
	}
}

static void read_sample_times(struct decoder *decoder, struct cy_features *features)
{
	features->first_sample_time = cy_cursor_u64(&decoder->in);
	features->last_sample_time = cy_cursor_u64(&decoder->in);
}

static void read_memory_node(struct decoder *decoder, struct cy_memory_node *node)
{
	struct cy_cursor *in = &decoder->in;
	node->node = cy_cursor_u64(in);
	cy_cursor_u64(in); // the count of blocks, which the bitmap repeats
	uint64_t bits = cy_cursor_u64(in);
	struct cy_cursor bitmap = cy_cursor_split(in, (bits / 64 + (bits % 64 != 0)) * 8);
	size_t words = bitmap.left / 8;
	node->blocks = allocate(decoder, &words, sizeof(*node->blocks));
	node->block_count = words ? bits : 0;
	for (size_t i = 0; i < words; i++)
		node->blocks[i] = cy_cursor_u64(&bitmap);
}

static void read_memory_nodes(struct decoder *decoder, struct cy_features *features)
{
	struct cy_cursor *in = &decoder->in;
	uint64_t version = cy_cursor_u64(in);
	features->memory_nodes.block_size = cy_cursor_u64(in);
	uint64_t count = cy_cursor_u64(in);
	if (version != 1 || count > in->left / 24) {
		cy_cursor_fail(in);
		return;
	}
	ALLOCATE(decoder, &features->memory_nodes, count);
	CY_FOR_EACH(node, &features->memory_nodes)
		read_memory_node(decoder, node);
}

static void read_clock_resolution(struct decoder *decoder, struct cy_features *features)
{
	features->clock_resolution_ns = cy_cursor_u64(&decoder->in);
}

static void read_directory_version(struct decoder *decoder, struct cy_features *features)
{
	features->directory_version = cy_cursor_u64(&decoder->in);
}

static void count_bpf_programs(struct decoder *decoder, struct cy_features *features)
{
	features->bpf_programs = cy_cursor_u32(&decoder->in);
}

static void count_bpf_types(struct decoder *decoder, struct cy_features *features)
{
	features->bpf_type_sections = cy_cursor_u32(&decoder->in);
}

static void read_compression(struct decoder *decoder, struct cy_features *features)
{
	cy_cursor_u32(&decoder->in); // the version
	features->compression.type = cy_cursor_u32(&decoder->in);
	features->compression.level = cy_cursor_u32(&decoder->in);
	features->compression.ratio = cy_cursor_u32(&decoder->in);
}

static void read_cpu_capabilities(struct decoder *decoder, struct cy_features *features)
{
	read_pairs(decoder, &features->cpu_capabilities);
}

static void read_clock(struct decoder *decoder, struct cy_features *features)
{
	if (cy_cursor_u32(&decoder->in) != 1) // the version
		cy_cursor_fail(&decoder->in);
	features->clock.id = cy_cursor_u32(&decoder->in);
	features->clock.wall_ns = cy_cursor_u64(&decoder->in);
	features->clock.ns = cy_cursor_u64(&decoder->in);
}

static void read_hybrid_cpus(struct decoder *decoder, struct cy_features *features)
{
	read_pairs(decoder, &features->hybrid_cpus);
}

static void read_pmu_capabilities(struct decoder *decoder, struct cy_features *features)
{
	BEGIN_LIST(decoder, &features->pmu_capabilities, 4 + MIN_TEXT_SIZE);
	CY_FOR_EACH(pmu, &features->pmu_capabilities) {
		read_pairs(decoder, &pmu->values);
		pmu->pmu = cy_feature_text(&decoder->in);
	}
}

static void read_elf_machine(struct decoder *decoder, struct cy_features *features)
{
	features->elf_machine = cy_cursor_u32(&decoder->in);
	features->elf_flags = cy_cursor_u32(&decoder->in);
}

static void read_cache_line_size(struct decoder *decoder, struct cy_features *features)
{
	features->cache_line_size = cy_cursor_u32(&decoder->in);
}

#define FEATURE(name, read) [CY_FEATURE_##name] = { #name, read }

// A feature without a reader is decoded elsewhere, or says all by being there.
static const struct feature {
	const char *name;
	void (*read)(struct decoder *decoder, struct cy_features *features);
} known[] = {
	FEATURE(TRACING_DATA, NULL),
	FEATURE(BUILD_ID, NULL),
	FEATURE(HOSTNAME, check_text),
	FEATURE(OSRELEASE, check_text),
	FEATURE(VERSION, check_text),
	FEATURE(ARCH, check_text),
	FEATURE(NRCPUS, read_cpu_counts),
	FEATURE(CPUDESC, check_text),
	FEATURE(CPUID, check_text),
	FEATURE(TOTAL_MEM, read_total_memory),
	FEATURE(CMDLINE, read_command_line),
	FEATURE(EVENT_DESC, NULL),
	FEATURE(CPU_TOPOLOGY, read_cpu_topology),
	FEATURE(NUMA_TOPOLOGY, read_numa_nodes),
	FEATURE(BRANCH_STACK, NULL),
	FEATURE(PMU_MAPPINGS, read_pmu_types),
	FEATURE(GROUP_DESC, NULL),
	FEATURE(AUXTRACE, NULL),
	FEATURE(STAT, NULL),
	FEATURE(CACHE, read_caches),
	FEATURE(SAMPLE_TIME, read_sample_times),
	FEATURE(MEM_TOPOLOGY, read_memory_nodes),
	FEATURE(CLOCKID, read_clock_resolution),
	FEATURE(DIR_FORMAT, read_directory_version),
	FEATURE(BPF_PROG_INFO, count_bpf_programs),
	FEATURE(BPF_BTF, count_bpf_types),
	FEATURE(COMPRESSED, read_compression),
	FEATURE(CPU_PMU_CAPS, read_cpu_capabilities),
	FEATURE(CLOCK_DATA, read_clock),
	FEATURE(HYBRID_TOPOLOGY, read_hybrid_cpus),
	FEATURE(PMU_CAPS, read_pmu_capabilities),
	FEATURE(CPU_DOMAIN_INFO, NULL),
	FEATURE(E_MACHINE, read_elf_machine),
	FEATURE(CLN_SIZE, read_cache_line_size),
};

_Static_assert(CY_COUNT(known) <= 64, "`usable` and `damaged` have a bit for each");

const char *cy_feature_name(unsigned bit)
{
	return bit < CY_COUNT(known) ? known[bit].name : NULL;
}

struct cy_error *cy_features_init(struct cy_features *features, const struct cy_header *header)
{
	*features = (struct cy_features){ 0 };
	for (unsigned bit = 1; bit < CY_COUNT(known); bit++) {
		struct decoder decoder = { header->features[bit], features };
		// A writer that could not fill a section leaves it empty.
		if (!cy_header_has(header, bit) || (known[bit].read && !decoder.in.left))
			continue;
		if (known[bit].read)
			known[bit].read(&decoder, features);
		CY_TRY_ALLOC(!decoder.out_of_memory);
		*(decoder.in.failed ? &features->damaged : &features->usable) |= CY_BIT(bit);
	}
	return NULL;
}

void cy_features_deinit(struct cy_features *features)
{
	cy_arena_deinit(&features->arena);
}

static bool has_block(const struct cy_memory_node *node, uint64_t block)
{
	return block < node->block_count && node->blocks[block / 64] & CY_BIT(block % 64);
}

bool cy_memory_node_next_run(const struct cy_memory_node *node, uint64_t *first, uint64_t *last)
{
	while (*first < node->block_count && !has_block(node, *first))
		++*first;
	*last = *first;
	while (has_block(node, *last + 1))
		++*last;
	return *first < node->block_count;
}
