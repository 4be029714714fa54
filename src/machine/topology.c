#include "machine/topology.h"

#include <errno.h>

#include "machine/sysfs.h"

#define CPU_FOLDER "%s/devices/system/cpu/"
#define PLACE_FILE CPU_FOLDER "cpu%d/topology/%s"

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
	return read_cpu_list("online", cpus);
}

static const struct {
	const char *id, *cpus;
} place_files[CY_DOMAIN_LEVELS] = {
	[CY_DOMAIN_CORE] = { "core_id", "thread_siblings_list" },
	[CY_DOMAIN_DIE] = { "die_id", "die_cpus_list" },
	[CY_DOMAIN_SOCKET] = { "physical_package_id", "core_siblings_list" },
};

static struct cy_cpu read_cpu(struct cy_arena *arena, int number)
{
	struct cy_cpu cpu;
	for (size_t level = 0; level < CY_DOMAIN_LEVELS; level++) {
		int64_t id = -1;
		cy_read_integer(&id, PLACE_FILE, cy_sysfs(), number, place_files[level].id);
		cpu.domains[level] = (struct cy_domain){
			.id = (int)id,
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
