// Which CPUs are measured, where each one sits, and in which order they come.
#include <errno.h>

#include "base/ints.h"
#include "base/shortage.h"
#include "machine/affinity.h"
#include "machine/cpuid.h"
#include "machine/sysfs.h"
#include "machine/topology.h"
#include "power/source.h"

enum {
	CORE_TYPE_ATOM = 0x20
};

static struct cy_power_cpu locate(int number)
{
	int64_t l3 = -1;
	cy_read_integer(&l3, "%s/devices/system/cpu/cpu%d/cache/index3/id", cy_sysfs(), number);
	return (struct cy_power_cpu){
		.number = number,
		.package = cy_cpu_domain_id(number, CY_DOMAIN_SOCKET),
		.die = cy_cpu_domain_id(number, CY_DOMAIN_DIE),
		.l3 = (int)l3,
		.node = cy_cpu_node(number),
		.module = cy_cpu_cluster(number),
		.core = cy_cpu_domain_id(number, CY_DOMAIN_CORE),
	};
}

static void judge_topology(struct cy_power_description *description,
			   const struct cy_power_cpu_vec *online)
{
	CY_FOR_EACH(cpu, online) {
		const struct cy_power_cpu *first = online->items;
		description->has_packages |= cpu->package > 0;
		description->has_dies |= cpu->die > 0;
		description->has_l3s |= cpu->l3 > 0;
		description->has_modules |= cpu->module != first->module;
		while (first->package != cpu->package)
			first++;
		description->has_nodes |= cpu->node != first->node;
	}
}

// Empty if no control group limits them.
static struct cy_error *read_cpuset(struct cy_int_vec *cpus)
{
	CY_STACK_ARENA(arena);
	const char *list =
		cy_read_setting(&arena, "%s/fs/cgroup/cpuset.cpus.effective", cy_sysfs());
	return list && *list ? cy_parse_cpu_list(cy_text_of(list), cpus) : NULL;
}

static bool admits(const struct cy_int_vec *limit, int cpu)
{
	return !limit->count || cy_ints_contain(limit, cpu);
}

static struct cy_error *check_chosen(const struct cy_int_vec *chosen,
				     const struct cy_int_vec *online,
				     const struct cy_int_vec *cpuset)
{
	CY_FOR_EACH(cpu, chosen) {
		if (!cy_ints_contain(online, *cpu))
			return cy_error_advise(
				cy_error_usage("cpu %d is offline or not present", *cpu),
				"/sys/devices/system/cpu/online lists those that can be measured");
		if (!admits(cpuset, *cpu))
			return cy_error_usage("cpu %d is outside this control group's cpuset",
					      *cpu);
	}
	return NULL;
}

// Each CPU goes after the last thread of its core, or else at the end.
static bool insert(struct cy_power_cpu_vec *cpus, const struct cy_power_cpu *cpu)
{
	size_t count = cpus->count, place = count;
	while (place && !cy_power_share(&cpus->items[place - 1], cpu, CY_POWER_CORE))
		place--;
	place = place ?: count;
	if (!cy_power_cpu_vec_extend(cpus, 1))
		return false;
	memmove(cpus->items + place + 1, cpus->items + place, (count - place) * sizeof(*cpu));
	cpus->items[place] = *cpu;
	return true;
}

// What only the CPU itself can tell.
static void interview(struct cy_power_description *description)
{
	CY_SCOPED(cy_tour) tour = { 0 };
	description->has_apic = cy_cpuid(0).eax;
	if (!description->has_apic)
		return;
	bool is_intel = description->id.vendor == CY_VENDOR_INTEL;
	bool is_hybrid = cy_cpuid(7).edx & CY_BIT(15);
	CY_FOR_EACH(cpu, &description->cpus) {
		if (!cy_tour_visit(&tour, cpu->number))
			continue;
		cpu->apic = cy_cpuid(1).ebx >> 24;
		cpu->x2apic = is_intel ? cy_cpuid(0xb).edx : cy_cpuid(0x8000001e).eax;
		cpu->is_e_core = is_hybrid && cy_cpuid(0x1a).eax >> 24 == CORE_TYPE_ATOM;
	}
}

struct cy_error *cy_power_find_cpus(struct cy_power_meter *meter,
				    const struct cy_power_request *request)
{
	struct cy_power_description *description = &meter->description;
	CY_SCOPED(cy_int_vec) cpuset = { 0 };
	CY_TRY(cy_online_cpus(&meter->online));
	CY_TRY(read_cpuset(&cpuset));
	if (!request->again)
		CY_TRY(check_chosen(&request->cpus, &meter->online, &cpuset));

	CY_SCOPED(cy_power_cpu_vec) online = { 0 };
	CY_FOR_EACH(number, &meter->online)
		CY_TRY_ALLOC(cy_power_cpu_vec_push(&online, locate(*number)));
	judge_topology(description, &online);
	CY_FOR_EACH(cpu, &online)
		if (admits(&cpuset, cpu->number) && admits(&request->cpus, cpu->number))
			CY_TRY_ALLOC(insert(&description->cpus, cpu));
	if (!description->cpus.count)
		return cy_error_system(ENODEV, "none of the CPUs to measure is online");
	cy_power_description_mark_leaders(description);
	interview(description);
	return NULL;
}
