// What drivers count in sysfs: idle states, throttling, and the clocks of CPUs, graphics and
// uncore.
#include "machine/sysfs.h"
#include "power/source.h"

#define CPUS "%s/devices/system/cpu/"

enum {
	GRAPHICS_CARDS =
		2 // the integrated one is the second where firmware's console had the first
};

// Under a card's folder: as i915 has them, as it had before Linux 5.19, and as xe has.
static const char *const rc6_files[] = { "gt/gt0/rc6_residency_ms", "power/rc6_residency_ms",
					 "device/tile0/gt0/gtidle/idle_residency_ms", NULL };
static const char *const requested_files[] = { "gt/gt0/rps_cur_freq_mhz", "gt_cur_freq_mhz",
					       "device/tile0/gt0/freq0/cur_freq", NULL };
static const char *const actual_files[] = { "gt/gt0/rps_act_freq_mhz", "gt_act_freq_mhz",
					    "device/tile0/gt0/freq0/act_freq", NULL };

static const char *if_there(const char *path)
{
	return access(path, F_OK) == 0 ? path : NULL;
}

static const char *of_cpu(struct cy_power_meter *meter, const struct cy_power_cpu *cpu,
			  const void *file)
{
	return CY_POWER_TEXT(meter, CPUS "cpu%d/%s", cy_sysfs(), cpu->number, (const char *)file);
}

static const char *of_all_cpus(struct cy_power_meter *meter,
			       CY_MAYBE_UNUSED const struct cy_power_cpu *cpu, const void *file)
{
	return CY_POWER_TEXT(meter, CPUS "%s", cy_sysfs(), (const char *)file);
}

static const char *of_graphics(struct cy_power_meter *meter,
			       CY_MAYBE_UNUSED const struct cy_power_cpu *cpu, const void *files)
{
	for (int card = 0; card < GRAPHICS_CARDS; card++) {
		for (const char *const *file = files; *file; file++) {
			const char *path = CY_POWER_TEXT(meter, "%s/class/drm/card%d/%s",
							 cy_sysfs(), card, *file);
			if (if_there(path))
				return path;
		}
	}
	return NULL;
}

// From Granite Rapids on a package has several numbered domains, of which this takes the first.
static const char *of_uncore(struct cy_power_meter *meter, const struct cy_power_cpu *cpu,
			     const void *file)
{
	const char *folder = of_all_cpus(meter, cpu, "intel_uncore_frequency");
	const char *path =
		if_there(CY_POWER_TEXT(meter, "%s/package_%02d_die_%02d/%s", folder, cpu->package,
				       CY_MAX(cpu->die, 0), (const char *)file));
	int64_t package;
	for (int i = 0; !path && cy_read_integer(&package, "%s/uncore%02d/package_id", folder, i);
	     i++)
		if (package == cpu->package)
			path = CY_POWER_TEXT(meter, "%s/uncore%02d/%s", folder, i,
					     (const char *)file);
	return path;
}

#define NO_GRAPHICS "no driver of Intel graphics tells it in /sys/class/drm"

static const struct {
	enum cy_power_kind kind;
	double scale;
	cy_power_locator *locate;
	const void *context;
	const char *reason, *remedy; // beyond what trying the file tells
} files[] = {
	{ CY_POWER_OS_FREQUENCY, 1e-3, of_cpu, "cpufreq/scaling_cur_freq",
	  "no cpufreq driver is at work, as is usual in a virtual machine" },
	{ CY_POWER_CORE_THROTTLES, 1, of_cpu, "thermal_throttle/core_throttle_count" },
	{ CY_POWER_CPU_LPI, 1e-6, of_all_cpus, "cpuidle/low_power_idle_cpu_residency_us" },
	{ CY_POWER_SYSTEM_LPI, 1e-6, of_all_cpus, "cpuidle/low_power_idle_system_residency_us" },
	{ CY_POWER_GFX_RC6, 1e-3, of_graphics, rc6_files, NO_GRAPHICS },
	{ CY_POWER_GFX_FREQUENCY, 1, of_graphics, requested_files, NO_GRAPHICS },
	{ CY_POWER_GFX_ACTUAL_FREQUENCY, 1, of_graphics, actual_files, NO_GRAPHICS },
	{ CY_POWER_UNCORE_FREQUENCY, 1e-3, of_uncore, "current_freq_khz",
	  "the driver intel_uncore_frequency does not give it",
	  "on an Intel processor: sudo modprobe intel_uncore_frequency, and run as root" },
};

// "C1E-SKX" is shown as C1E, and "C1_ACPI" as C1ACPI.
static const char *idle_column(struct cy_power_meter *meter, const char *name)
{
	char column[32];
	int length = 0;
	for (; *name && *name != '-' && length < (int)sizeof(column); name++)
		if (*name != '_')
			column[length++] = *name;
	return CY_POWER_TEXT(meter, "%.*s", length, length ? column : "");
}

static void probe_idle_state(struct cy_power_meter *meter, int state, const char *column)
{
	static const char *const names[] = { "above", "usage", "below", "time" };
	for (size_t i = 0; i < CY_COUNT(names); i++) {
		struct cy_power_counter counter = { CY_POWER_IDLE_ABOVE + i, CY_POWER_CPU, column };
		const char *file = CY_POWER_TEXT(meter, "cpuidle/state%d/%s", state, names[i]);
		size_t index = meter->description.counters.count;
		double scale = counter.kind == CY_POWER_IDLE_TIME ? 1e-6 : 1;
		if (cy_power_append(meter, counter) &&
		    !cy_power_offer_file(meter, index, scale, of_cpu, file))
			meter->description.counters.count = meter->routes.count = index;
	}
}

void cy_power_probe_sysfs(struct cy_power_meter *meter)
{
	for (size_t i = 0; i < CY_COUNT(files); i++)
		if (!cy_power_offer_file(meter, files[i].kind, files[i].scale, files[i].locate,
					 files[i].context) &&
		    files[i].reason)
			cy_power_decline(meter, files[i].kind, files[i].reason, files[i].remedy);
	for (int state = 0;; state++) {
		const char *name = cy_read_setting(&meter->description.arena,
						   CPUS "cpu%d/cpuidle/state%d/name", cy_sysfs(),
						   cy_power_first_cpu(meter), state);
		if (!name)
			break;
		probe_idle_state(meter, state, idle_column(meter, name));
	}
}
