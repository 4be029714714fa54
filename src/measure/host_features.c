#include "measure/host_features.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/shortage.h"
#include "machine/pmus.h"
#include "machine/processor.h"
#include "machine/topology.h"
#include "measure/times.h"
#include "perfdata/writer.h"
#include "perfdata/writer_encode.h"

static struct cy_error *add_texts(struct cy_header *header, struct cy_out *out)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	struct utsname system = { 0 };
	uname(&system);
	const char *texts[] = {
		[CY_FEATURE_HOSTNAME] = system.nodename,
		[CY_FEATURE_OSRELEASE] = system.release,
		[CY_FEATURE_VERSION] = ("cyclops " CY_VERSION),
		[CY_FEATURE_ARCH] = system.machine,
		[CY_FEATURE_CPUDESC] = cy_processor_name(&arena),
		[CY_FEATURE_CPUID] = cy_processor_id(&arena),
	};
	for (unsigned bit = 0; bit < CY_COUNT(texts); bit++) {
		if (texts[bit])
			cy_encode_text(out, texts[bit]);
		CY_TRY(cy_header_add_encoded(header, bit, out));
	}
	return NULL;
}

static void encode_texts(struct cy_out *out, const char *const *texts, size_t count)
{
	cy_encode_u32(out, (uint32_t)count);
	for (size_t i = 0; i < count; i++)
		cy_encode_text(out, texts[i]);
}

static bool contains(const struct cy_string_vec *texts, const char *wanted)
{
	CY_FOR_EACH(text, texts)
		if (strcmp(*text, wanted) == 0)
			return true;
	return false;
}

static struct cy_error *encode_places(struct cy_out *out, const struct cy_cpu_vec *cpus,
				      enum cy_domain_level level)
{
	CY_SCOPED(cy_string_vec) lists = { 0 };
	CY_FOR_EACH(cpu, cpus) {
		const char *list = cpu->domains[level].cpus;
		if (list && !contains(&lists, list))
			CY_TRY_ALLOC(cy_string_vec_push(&lists, list));
	}
	encode_texts(out, lists.items, lists.count);
	return NULL;
}

// The dies look optional, but without them perf takes a stream's padding for a list of them.
static struct cy_error *encode_topology(struct cy_out *out, const struct cy_topology *topology)
{
	const struct cy_cpu_vec *cpus = &topology->cpus;
	if (!cpus->items[topology->online.items[0]].domains[CY_DOMAIN_SOCKET].cpus)
		return NULL;
	CY_TRY(encode_places(out, cpus, CY_DOMAIN_SOCKET));
	CY_TRY(encode_places(out, cpus, CY_DOMAIN_CORE));
	CY_FOR_EACH(cpu, cpus) {
		cy_encode_u32(out, (uint32_t)cpu->domains[CY_DOMAIN_CORE].id);
		cy_encode_u32(out, (uint32_t)cpu->domains[CY_DOMAIN_SOCKET].id);
	}
	CY_TRY(encode_places(out, cpus, CY_DOMAIN_DIE));
	CY_FOR_EACH(cpu, cpus)
		cy_encode_u32(out, (uint32_t)cpu->domains[CY_DOMAIN_DIE].id);
	return NULL;
}

static struct cy_error *add_cpus(struct cy_header *header, struct cy_out *out)
{
	CY_SCOPED(cy_topology) topology;
	CY_TRY(cy_topology_init(&topology));
	cy_encode_u32(out, (uint32_t)topology.cpus.count);
	cy_encode_u32(out, (uint32_t)topology.online.count);
	CY_TRY(cy_header_add_encoded(header, CY_FEATURE_NRCPUS, out));
	CY_TRY(encode_topology(out, &topology));
	return cy_header_add_encoded(header, CY_FEATURE_CPU_TOPOLOGY, out);
}

static void encode_kinds_of_core(struct cy_out *out, const struct cy_pmu_vec *pmus)
{
	uint32_t kinds = 0;
	CY_FOR_EACH(pmu, pmus)
		kinds += pmu->is_core && pmu->cpus;
	if (kinds < 2)
		return;
	cy_encode_u32(out, kinds);
	CY_FOR_EACH(pmu, pmus) {
		if (pmu->is_core && pmu->cpus) {
			cy_encode_text(out, pmu->name);
			cy_encode_text(out, pmu->cpus);
		}
	}
}

static struct cy_error *add_pmus(struct cy_header *header, struct cy_out *out)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_pmu_vec) pmus = { 0 };
	CY_TRY(cy_only_shortage(cy_list_pmus(&arena, &pmus)));
	if (pmus.count)
		cy_encode_u32(out, (uint32_t)pmus.count);
	CY_FOR_EACH(pmu, &pmus) {
		cy_encode_u32(out, pmu->type);
		cy_encode_text(out, pmu->name);
	}
	CY_TRY(cy_header_add_encoded(header, CY_FEATURE_PMU_MAPPINGS, out));
	encode_kinds_of_core(out, &pmus);
	return cy_header_add_encoded(header, CY_FEATURE_HYBRID_TOPOLOGY, out);
}

static struct cy_error *add_memory(struct cy_header *header, struct cy_out *out)
{
	struct sysinfo system;
	if (sysinfo(&system) == 0)
		cy_encode_u64(out, (uint64_t)system.totalram * system.mem_unit / 1024);
	return cy_header_add_encoded(header, CY_FEATURE_TOTAL_MEM, out);
}

struct cy_error *cy_add_host_features(struct cy_header *header, char *const *command_line)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_TRY(add_texts(header, &out));
	CY_TRY(add_cpus(header, &out));
	CY_TRY(add_pmus(header, &out));
	CY_TRY(add_memory(header, &out));
	size_t words = 0;
	while (command_line[words])
		words++;
	encode_texts(&out, (const char *const *)command_line, words);
	return cy_header_add_encoded(header, CY_FEATURE_CMDLINE, &out);
}

static void encode_nanoseconds(struct cy_out *out, struct timespec time)
{
	cy_encode_u64(out, (uint64_t)time.tv_sec * CY_NS_PER_SECOND + (uint64_t)time.tv_nsec);
}

struct cy_error *cy_add_clock_features(struct cy_header *header, int clock)
{
	struct timespec resolution, wall, own;
	if (clock_getres(clock, &resolution) || clock_gettime(CLOCK_REALTIME, &wall) ||
	    clock_gettime(clock, &own))
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	encode_nanoseconds(&out, resolution);
	CY_TRY(cy_header_add_encoded(header, CY_FEATURE_CLOCKID, &out));
	cy_encode_u32(&out, 1); // the section's version
	cy_encode_u32(&out, (uint32_t)clock);
	encode_nanoseconds(&out, wall);
	encode_nanoseconds(&out, own);
	return cy_header_add_encoded(header, CY_FEATURE_CLOCK_DATA, &out);
}
