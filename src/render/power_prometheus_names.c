#include "render/power_prometheus_names.h"

#include "power/description.h"

// Dashboards are written against these names, so none may change.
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
	return (struct cy_power_metric){ column->stem, .help = column->help };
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
