#include "render/power_prometheus_names.h"

#include "power/description.h"

// Dashboards are written against these names, so none may change.
static const struct {
	const char *column, *stem;
} stems[] = {
	{ "usec", "read_duration" },
	{ "Avg_MHz", "average_frequency" },
	{ "Busy%", "busy" },
	{ "Bzy_MHz", "busy_frequency" },
	{ "TSC_MHz", "tsc_frequency" },
	{ "OS_Busy%", "os_busy" },
	{ "OS_MHz", "os_frequency" },
	{ "IPC", "instructions_per_cycle" },
	{ "IRQ", "interrupts" },
	{ "NMI", "nmis" },
	{ "SMI", "smis" },
	{ "LLCMRPS", "llc_references" },
	{ "LLC%hit", "llc_hit" },
	{ "L2MRPS", "l2_references" },
	{ "L2%hit", "l2_hit" },
	{ "CPU%c1", "core_c1" },
	{ "CPU%c3", "core_c3" },
	{ "CPU%c6", "core_c6" },
	{ "CPU%c7", "core_c7" },
	{ "Mod%c6", "module_c6" },
	{ "CoreTmp", "core_temperature" },
	{ "CoreThr", "core_throttles" },
	{ "PkgTmp", "package_temperature" },
	{ "GFX%rc6", "graphics_rc6" },
	{ "GFXMHz", "graphics_frequency" },
	{ "GFXAMHz", "graphics_actual_frequency" },
	{ "Totl%C0", "all_cores_c0" },
	{ "Any%C0", "any_core_c0" },
	{ "GFX%C0", "graphics_c0" },
	{ "CPUGFX%", "core_and_graphics_c0" },
	{ "Pkg%pc2", "package_c2" },
	{ "Pkg%pc3", "package_c3" },
	{ "Pkg%pc6", "package_c6" },
	{ "Pkg%pc7", "package_c7" },
	{ "Pkg%pc8", "package_c8" },
	{ "Pkg%pc9", "package_c9" },
	{ "Pk%pc10", "package_c10" },
	{ "CPU%LPI", "cpu_low_power_idle" },
	{ "SYS%LPI", "system_low_power_idle" },
	{ "PkgWatt", "package" },
	{ "Pkg_J", "package" },
	{ "CorWatt", "cores" },
	{ "Cor_J", "cores" },
	{ "GFXWatt", "graphics" },
	{ "GFX_J", "graphics" },
	{ "RAMWatt", "dram" },
	{ "RAM_J", "dram" },
	{ "SysWatt", "platform" },
	{ "Sys_J", "platform" },
	{ "PKG_%", "package_throttled" },
	{ "RAM_%", "dram_throttled" },
	{ "UncMHz", "uncore_frequency" },
};

static const struct cy_power_metric families[] = {
	[CY_COLUMN_IDLE_BELOW] = { "idle_too_shallow", .label = "state",
				   .help = "Times that a deeper idle state would have been better" },
	[CY_COLUMN_IDLE_USAGE] = { "idle_requests", .label = "state",
				   .help = "Times that Linux asked for an idle state" },
	[CY_COLUMN_IDLE_ABOVE] = { "idle_too_deep", .label = "state",
				   .help = "Times that a shallower idle state would have been better" },
	[CY_COLUMN_IDLE_TIME] = { "idle_requested", .label = "state",
				  .help = "Share of time that Linux asked for an idle state" },
	[CY_COLUMN_ADDED] = { "added", .label = "name", .help = "A counter chosen with --add" },
};

static const struct {
	const char *name;
	double scale;
} units[] = {
	[CY_UNIT_COUNT] = { "_per_second", 1 },
	[CY_UNIT_RATIO] = { "", 1 },
	[CY_UNIT_PERCENT] = { "_ratio", 0.01 },
	[CY_UNIT_MHZ] = { "_hertz", 1e6 },
	[CY_UNIT_MILLIONS_PER_SECOND] = { "_per_second", 1e6 },
	[CY_UNIT_CELSIUS] = { "_celsius", 1 },
	[CY_UNIT_WATTS] = { "_power_watts", 1 },
	[CY_UNIT_JOULES] = { "_energy_joules", 1 },
	[CY_UNIT_MICROSECONDS] = { "_seconds", 1e-6 },
	[CY_UNIT_RAW] = { "", 1 },
};

static struct cy_power_metric name_of(const struct cy_power_column *column)
{
	if (column->family != CY_COLUMN_FIXED)
		return families[column->family];
	for (size_t i = 0; i < CY_COUNT(stems); i++)
		if (strcmp(stems[i].column, column->name) == 0)
			return (struct cy_power_metric){ stems[i].stem, .help = column->help };
	return (struct cy_power_metric){ "other", .label = "name", .help = "Another column" };
}

bool cy_power_metric_of(const struct cy_power_column *column, struct cy_power_metric *ret)
{
	enum cy_column_unit unit = column->unit;
	if (column->family == CY_COLUMN_ADDED && column->needs[0]->format == CY_POWER_AVERAGE)
		unit = CY_UNIT_RAW; // a level, of which there is no rate
	if (!units[unit].name)
		return false;
	*ret = name_of(column);
	ret->unit = units[unit].name;
	ret->scale = units[unit].scale;
	ret->is_rate = unit == CY_UNIT_COUNT;
	return true;
}
