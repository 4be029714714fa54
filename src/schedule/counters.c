#include "schedule/counters.h"

#include <stdio.h>

static const struct kind {
	const char *prefix;
	int first;
	cy_counters all;
} kinds[] = {
	{ "gp", 0, CY_ALL_GENERAL },
	{ "fixed", CY_FIRST_FIXED, CY_ALL_FIXED },
	{ "metric", CY_FIRST_METRIC, ~(CY_ALL_GENERAL | CY_ALL_FIXED) },
};

struct cy_counter_name cy_counter_name(int counter)
{
	const struct kind *kind =
		&kinds[(counter >= CY_FIRST_FIXED) + (counter >= CY_FIRST_METRIC)];
	struct cy_counter_name name;
	snprintf(name.text, sizeof(name.text), "%s%d", kind->prefix,
		 (uint8_t)(counter - kind->first));
	return name;
}

void cy_counters_write_runs(struct cy_out *out, uint64_t numbers, const char *prefix)
{
	while (numbers) {
		int first = cy_counters_first(numbers);
		int last = first + cy_counters_first(~(numbers >> first)) - 1;
		numbers &= ~CY_GENERAL_RANGE(first, last);
		cy_out_printf(out, "%s%d", prefix, first);
		if (last > first)
			cy_out_printf(out, "-%d", last);
		cy_out_string(out, numbers ? ", " : "");
	}
}

void cy_counters_write(struct cy_out *out, cy_counters set)
{
	for (const struct kind *kind = kinds; set; kind++) {
		cy_counters part = set & kind->all;
		set &= ~part;
		cy_counters_write_runs(out, part >> kind->first, kind->prefix);
		cy_out_string(out, part && set ? ", " : "");
	}
}
