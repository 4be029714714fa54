#include "machine/topology.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/shortage.h"
#include "machine/affinity.h"
#include "machine/sysfs.h"

#define CPU_FOLDER "%s/devices/system/cpu/"
#define PLACE_FILE CPU_FOLDER "cpu%d/topology/%s"
#define CACHE_FILE CPU_FOLDER "cpu%d/cache/index%d/%s"

static struct cy_error *read_cpu_list(const char *name, struct cy_int_vec *cpus)
{
	CY_STACK_ARENA(arena);
	const char *list = cy_read_setting(&arena, CPU_FOLDER "%s", cy_sysfs(), name);
	if (!list)
		return cy_error_system(errno, "cannot read " CPU_FOLDER "%s", cy_sysfs(), name);
	struct cy_error *err = cy_parse_cpu_list(cy_text_of(list), cpus);
	bool is_list = !err && cpus->count;
	CY_TRY(cy_only_shortage(err));
	if (!is_list)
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

// Not through opendir(), which could fail for lack of memory.
int cy_cpu_node(int cpu)
{
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), CPU_FOLDER "cpu%d", cy_sysfs(), cpu);
	CY_AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 entries[8];
	for (ssize_t size; fd >= 0 && (size = getdents64(fd, entries, sizeof(entries))) > 0;) {
		for (const char *at = (char *)entries; at < (char *)entries + size;) {
			const struct dirent64 *entry = (const void *)at;
			struct cy_text rest = cy_text_of(entry->d_name);
			uint64_t node;
			if (cy_text_take_prefix(&rest, "node") && cy_text_to_number(rest, &node))
				return (int)node;
			at += entry->d_reclen;
		}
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
	CY_STACK_ARENA(arena);
	return first_of(
		cy_read_setting(&arena, PLACE_FILE, cy_sysfs(), cpu, place_files[level].cpus), cpu);
}

int cy_cpu_cache(int cpu, int *level)
{
	CY_STACK_ARENA(arena);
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

static struct cy_error *add_cpu(struct cy_topology *topology, int number)
{
	struct cy_cpu cpu;
	for (size_t level = 0; level < CY_DOMAIN_LEVELS; level++) {
		const char *cpus = cy_read_setting(&topology->arena, PLACE_FILE, cy_sysfs(), number,
						   place_files[level].cpus);
		CY_TRY_ALLOC(!cy_setting_ran_out(cpus));
		cpu.domains[level] = (struct cy_domain){ cy_cpu_domain_id(number, level), cpus };
	}
	// A kernel that knows of no dies has one in each socket.
	if (!cpu.domains[CY_DOMAIN_DIE].cpus && cpu.domains[CY_DOMAIN_SOCKET].cpus)
		cpu.domains[CY_DOMAIN_DIE] =
			(struct cy_domain){ 0, cpu.domains[CY_DOMAIN_SOCKET].cpus };
	CY_TRY_ALLOC(cy_cpu_vec_push(&topology->cpus, cpu));
	return NULL;
}

struct cy_error *cy_topology_init(struct cy_topology *topology)
{
	*topology = (struct cy_topology){ 0 };
	CY_TRY(cy_online_cpus(&topology->online));
	// Containers often show only the online list, and it will do.
	CY_SCOPED(cy_int_vec) known = { 0 };
	CY_TRY(cy_online_cpus(&known));
	CY_TRY(cy_only_shortage(read_cpu_list("present", &known)));
	for (int cpu = 0; cpu <= known.items[known.count - 1]; cpu++)
		CY_TRY(add_cpu(topology, cpu));
	return NULL;
}

void cy_topology_deinit(struct cy_topology *topology)
{
	cy_cpu_vec_deinit(&topology->cpus);
	cy_int_vec_deinit(&topology->online);
	cy_arena_deinit(&topology->arena);
}
