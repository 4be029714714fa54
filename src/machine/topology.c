#include "machine/topology.h"

#include <errno.h>

#include "machine/affinity.h"
#include "machine/sysfs.h"

#define CPU_FOLDER "%s/devices/system/cpu/"
#define PLACE_FILE CPU_FOLDER "cpu%d/topology/%s"
#define CACHE_FILE CPU_FOLDER "cpu%d/cache/index%d/%s"

static struct cy_error *read_cpu_list(const char *name, struct cy_int_vec *cpus)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *list = cy_read_setting(&arena, CPU_FOLDER "%s", cy_sysfs(), name);
	if (!list)
		return cy_error_system(errno, "cannot read " CPU_FOLDER "%s", cy_sysfs(), name);
	CY_AUTO(cy_error) *err = cy_parse_cpu_list(cy_text_of(list), cpus);
	if (err || !cpus->count)
		return cy_error_new(CPU_FOLDER "%s is not a list of CPUs", cy_sysfs(), name);
	return NULL;
}

struct cy_error *cy_online_cpus(struct cy_int_vec *cpus)
{
	return cy_sysfs_is_unmounted() ? cy_reachable_cpus(cpus) : read_cpu_list("online", cpus);
}

static const struct {
	const char *id, *cpus;
} place_files[CY_DOMAIN_LEVELS] = {
	[CY_DOMAIN_CORE] = { "core_id", "thread_siblings_list" },
	[CY_DOMAIN_DIE] = { "die_id", "die_cpus_list" },
	[CY_DOMAIN_SOCKET] = { "physical_package_id", "core_siblings_list" },
};

static int read_id(int cpu, const char *file)
{
	int64_t id = -1;
	cy_read_integer(&id, PLACE_FILE, cy_sysfs(), cpu, file);
	return (int)id;
}

int cy_cpu_domain_id(int cpu, enum cy_domain_level level)
{
	return read_id(cpu, place_files[level].id);
}

int cy_cpu_cluster(int cpu)
{
	return read_id(cpu, "cluster_id");
}

int cy_cpu_node(int cpu)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_string_vec) names = { 0 };
	const char *folder = cy_arena_printf(&arena, CPU_FOLDER "cpu%d", cy_sysfs(), cpu);
	if (folder)
		cy_error_destroy(cy_list_folder(&arena, folder, &names));
	CY_FOR_EACH(name, &names) {
		struct cy_text rest = cy_text_of(*name);
		uint64_t node;
		if (cy_text_take_prefix(&rest, "node") && cy_text_to_number(rest, &node))
			return (int)node;
	}
	return -1;
}

static int first_of(const char *cpus, int otherwise)
{
	struct cy_text rest = cy_text_of(cpus ?: "");
	uint64_t first;
	return cy_text_take_decimal(&rest, &first) ? (int)first : otherwise;
}

int cy_cpu_first_sibling(int cpu, enum cy_domain_level level)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	return first_of(
		cy_read_setting(&arena, PLACE_FILE, cy_sysfs(), cpu, place_files[level].cpus), cpu);
}

int cy_cpu_cache(int cpu, int *level)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	int wanted = *level, found = -1;
	int64_t number;
	for (int i = 0; cy_read_integer(&number, CACHE_FILE, cy_sysfs(), cpu, i, "level"); i++) {
		if (wanted ? number == wanted && found < 0 : number > *level) {
			found = i;
			*level = (int)number;
		}
	}
	if (found < 0)
		return -1;
	if (cy_read_integer(&number, CACHE_FILE, cy_sysfs(), cpu, found, "id"))
		return (int)number;
	// Firmware need not number caches, so the first CPU that shares one stands for it.
	return first_of(
		cy_read_setting(&arena, CACHE_FILE, cy_sysfs(), cpu, found, "shared_cpu_list"),
		cpu);
}

static struct cy_cpu read_cpu(struct cy_arena *arena, int number)
{
	struct cy_cpu cpu;
	for (size_t level = 0; level < CY_DOMAIN_LEVELS; level++) {
		cpu.domains[level] = (struct cy_domain){
			.id = cy_cpu_domain_id(number, level),
			.cpus = cy_read_setting(arena, PLACE_FILE, cy_sysfs(), number,
						place_files[level].cpus),
		};
	}
	// A kernel that knows of no dies has one in each socket.
	if (!cpu.domains[CY_DOMAIN_DIE].cpus && cpu.domains[CY_DOMAIN_SOCKET].cpus)
		cpu.domains[CY_DOMAIN_DIE] =
			(struct cy_domain){ 0, cpu.domains[CY_DOMAIN_SOCKET].cpus };
	return cpu;
}

struct cy_error *cy_topology_init(struct cy_topology *topology)
{
	*topology = (struct cy_topology){ 0 };
	CY_TRY(cy_online_cpus(&topology->online));
	// Containers often show only the online list, and it will do.
	CY_SCOPED(cy_int_vec) known = { 0 };
	CY_TRY(cy_online_cpus(&known));
	cy_error_destroy(read_cpu_list("present", &known));
	for (int cpu = 0; cpu <= known.items[known.count - 1]; cpu++)
		CY_TRY_ALLOC(cy_cpu_vec_push(&topology->cpus, read_cpu(&topology->arena, cpu)));
	return NULL;
}

void cy_topology_deinit(struct cy_topology *topology)
{
	cy_cpu_vec_deinit(&topology->cpus);
	cy_int_vec_deinit(&topology->online);
	cy_arena_deinit(&topology->arena);
}
