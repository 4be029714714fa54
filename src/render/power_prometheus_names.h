// What a column is called in Prometheus, and how its values come to base units.
#pragma once

#include "power/columns.h"

// Columns whose `stem` and `unit` are the same make one metric, and `label` tells them apart.
struct cy_power_metric {
	const char *stem;
	const char *unit; // with its underscore, or empty
	const char *help;
	const char *label; // or null
	double scale;
	bool is_rate; // the value is divided by the interval's length
};

// False for a column that is no measurement, such as a place.
bool cy_power_metric_of(const struct cy_power_column *column, struct cy_power_metric *ret);
