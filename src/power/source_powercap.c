// Energy from the powercap driver. A zone "intel-rapl:N", on AMD too, is a package or the platform,
// and "intel-rapl:N:M" is a part of it; only their names tell which.
#include "machine/sysfs.h"
#include "power/source.h"

struct domain {
	enum cy_power_kind kind;
	const char *zone; // null for the CPU's package
	const char *part; // null for the whole zone
};

static const struct domain domains[] = {
	{ CY_POWER_PACKAGE_ENERGY },
	{ CY_POWER_CORES_ENERGY, NULL, "core" },
	{ CY_POWER_GFX_ENERGY, NULL, "uncore" },
	{ CY_POWER_DRAM_ENERGY, NULL, "dram" },
	{ CY_POWER_PLATFORM_ENERGY, "psys" },
};

// The folder "PARENT:N" that has the name.
static const char *find_zone(struct cy_power_meter *meter, const char *parent, const char *wanted)
{
	for (int i = 0;; i++) {
		const char *name =
			cy_read_setting(&meter->description.arena, "%s:%d/name", parent, i);
		if (!name)
			return NULL;
		if (strcmp(name, wanted) == 0)
			return CY_POWER_TEXT(meter, "%s:%d", parent, i);
	}
}

static const char *folder_of(struct cy_power_meter *meter, const struct cy_power_cpu *cpu,
			     const struct domain *domain)
{
	const char *zone =
		find_zone(meter, CY_POWER_TEXT(meter, "%s/class/powercap/intel-rapl", cy_sysfs()),
			  domain->zone ?: CY_POWER_TEXT(meter, "package-%d", cpu->package));
	return zone && domain->part ? find_zone(meter, zone, domain->part) : zone;
}

static const char *locate(struct cy_power_meter *meter, const struct cy_power_cpu *cpu,
			  const void *domain)
{
	const char *folder = folder_of(meter, cpu, domain);
	return folder ? CY_POWER_TEXT(meter, "%s/energy_uj", folder) : NULL;
}

void cy_power_probe_powercap(struct cy_power_meter *meter)
{
	for (const struct domain *domain = domains; domain < domains + CY_COUNT(domains);
	     domain++) {
		// On AMD the part called "core" is one core, not all of the package's.
		if (cy_power_is_claimed(meter, domain->kind) ||
		    (domain->part && meter->model->power->features & CY_HAS_AMD_ENERGY))
			continue;
		const char *folder = folder_of(meter, meter->description.cpus.items, domain);
		int64_t highest;
		if (!folder || !cy_read_integer(&highest, "%s/max_energy_range_uj", folder)) {
			cy_power_decline(meter, domain->kind, "powercap has no such zone", NULL);
		} else if (cy_power_offer_file(meter, domain->kind, 1e-6, locate, domain)) {
			meter->routes.items[domain->kind].wrap = (uint64_t)highest + 1;
			meter->routes.items[domain->kind].fastest = CY_POWER_MOST_WATTS;
		}
	}
}
