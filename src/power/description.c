#include "power/description.h"

#define LEVEL true

const struct cy_power_kind_traits cy_power_kinds[CY_POWER_KINDS] = {
	[CY_POWER_TSC] = { "tsc", CY_POWER_CPU },
	[CY_POWER_APERF] = { "aperf", CY_POWER_CPU },
	[CY_POWER_MPERF] = { "mperf", CY_POWER_CPU },
	[CY_POWER_INSTRUCTIONS] = { "instructions", CY_POWER_CPU },
	[CY_POWER_IRQ] = { "irq", CY_POWER_CPU },
	[CY_POWER_NMI] = { "nmi", CY_POWER_CPU },
	[CY_POWER_SMI] = { "smi", CY_POWER_CPU },
	[CY_POWER_LLC_REFERENCES] = { "llc-references", CY_POWER_CPU },
	[CY_POWER_LLC_MISSES] = { "llc-misses", CY_POWER_CPU },
	[CY_POWER_L2_REFERENCES] = { "l2-references", CY_POWER_CPU },
	[CY_POWER_L2_HITS] = { "l2-hits", CY_POWER_CPU },
	[CY_POWER_OS_BUSY] = { "os-busy", CY_POWER_CPU },
	[CY_POWER_OS_IDLE] = { "os-idle", CY_POWER_CPU },
	[CY_POWER_OS_FREQUENCY] = { "os-frequency", CY_POWER_CPU, LEVEL },
	[CY_POWER_CORE_C1] = { "core-c1", CY_POWER_CPU },
	[CY_POWER_CORE_C3] = { "core-c3", CY_POWER_CORE },
	[CY_POWER_CORE_C6] = { "core-c6", CY_POWER_CORE },
	[CY_POWER_CORE_C7] = { "core-c7", CY_POWER_CORE },
	[CY_POWER_MODULE_C6] = { "module-c6", CY_POWER_CORE },
	[CY_POWER_CORE_TEMPERATURE] = { "core-temperature", CY_POWER_CORE, LEVEL },
	[CY_POWER_CORE_THROTTLES] = { "core-throttles", CY_POWER_CORE },
	[CY_POWER_CORE_ENERGY] = { "core-energy", CY_POWER_CORE },
	[CY_POWER_PACKAGE_TEMPERATURE] = { "package-temperature", CY_POWER_PACKAGE, LEVEL },
	[CY_POWER_GFX_RC6] = { "gfx-rc6", CY_POWER_PACKAGE },
	[CY_POWER_GFX_FREQUENCY] = { "gfx-frequency", CY_POWER_PACKAGE, LEVEL },
	[CY_POWER_GFX_ACTUAL_FREQUENCY] = { "gfx-actual-frequency", CY_POWER_PACKAGE, LEVEL },
	[CY_POWER_TOTAL_C0] = { "total-c0", CY_POWER_PACKAGE },
	[CY_POWER_ANY_C0] = { "any-c0", CY_POWER_PACKAGE },
	[CY_POWER_GFX_C0] = { "gfx-c0", CY_POWER_PACKAGE },
	[CY_POWER_CPU_GFX_C0] = { "cpu-gfx-c0", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C2] = { "package-c2", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C3] = { "package-c3", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C6] = { "package-c6", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C7] = { "package-c7", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C8] = { "package-c8", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C9] = { "package-c9", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_C10] = { "package-c10", CY_POWER_PACKAGE },
	[CY_POWER_CPU_LPI] = { "cpu-lpi", CY_POWER_PACKAGE },
	[CY_POWER_SYSTEM_LPI] = { "system-lpi", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_ENERGY] = { "package-energy", CY_POWER_PACKAGE },
	[CY_POWER_CORES_ENERGY] = { "cores-energy", CY_POWER_PACKAGE },
	[CY_POWER_GFX_ENERGY] = { "gfx-energy", CY_POWER_PACKAGE },
	[CY_POWER_DRAM_ENERGY] = { "dram-energy", CY_POWER_PACKAGE },
	[CY_POWER_PACKAGE_THROTTLED] = { "package-throttled", CY_POWER_PACKAGE },
	[CY_POWER_DRAM_THROTTLED] = { "dram-throttled", CY_POWER_PACKAGE },
	[CY_POWER_UNCORE_FREQUENCY] = { "uncore-frequency", CY_POWER_PACKAGE, LEVEL },
	[CY_POWER_PLATFORM_ENERGY] = { "platform-energy", CY_POWER_SYSTEM },
	[CY_POWER_IDLE_ABOVE] = { "idle-above", CY_POWER_CPU },
	[CY_POWER_IDLE_USAGE] = { "idle-usage", CY_POWER_CPU },
	[CY_POWER_IDLE_BELOW] = { "idle-below", CY_POWER_CPU },
	[CY_POWER_IDLE_TIME] = { "idle-time", CY_POWER_CPU },
	[CY_POWER_ADDED] = { "added", CY_POWER_CPU },
};

void cy_power_description_deinit(struct cy_power_description *description)
{
	cy_power_cpu_vec_deinit(&description->cpus);
	cy_power_counter_vec_deinit(&description->counters);
	cy_power_register_vec_deinit(&description->registers);
	cy_power_text_vec_deinit(&description->texts);
	cy_arena_deinit(&description->arena);
	*description = (struct cy_power_description){ 0 };
}

struct cy_error *cy_power_description_add_fixed(struct cy_power_description *description)
{
	for (enum cy_power_kind kind = 0; kind < CY_POWER_FIXED_KINDS; kind++) {
		struct cy_power_counter counter = {
			.kind = kind,
			.scope = cy_power_kinds[kind].scope,
			.name = cy_power_kinds[kind].name,
			.scale = 1,
		};
		CY_TRY_ALLOC(cy_power_counter_vec_push(&description->counters, counter));
	}
	return NULL;
}

bool cy_power_share(const struct cy_power_cpu *a, const struct cy_power_cpu *b,
		    enum cy_power_scope scope)
{
	if (scope == CY_POWER_SYSTEM || a->number == b->number)
		return true;
	if (scope == CY_POWER_CPU || a->package != b->package)
		return false;
	// Numbers of cores may repeat in each die, and on Arm in each cluster.
	return scope == CY_POWER_PACKAGE ||
	       (a->core >= 0 && a->core == b->core && a->die == b->die && a->module == b->module);
}

void cy_power_description_mark_leaders(struct cy_power_description *description)
{
	CY_FOR_EACH(cpu, &description->cpus) {
		for (enum cy_power_scope scope = 0; scope < CY_POWER_SCOPES; scope++) {
			const struct cy_power_cpu *first = description->cpus.items;
			while (!cy_power_share(first, cpu, scope))
				first++;
			cpu->leads[scope] = first == cpu;
		}
	}
}
