#include "schedule/counters.h"

#include <stdio.h>

static int first_of_kind(int counter)
{
	return counter >= CY_FIRST_METRIC  ? CY_FIRST_METRIC
	       : counter >= CY_FIRST_FIXED ? CY_FIRST_FIXED
					   : 0;
}

struct cy_counter_name cy_counter_name(int counter)
{
	int first = first_of_kind(counter);
	const char *kind = first == CY_FIRST_METRIC ? "metric" : first ? "fixed" : "gp";
	struct cy_counter_name name;
	snprintf(name.text, sizeof(name.text), "%s%d", kind, (uint8_t)(counter - first));
	return name;
}

void cy_counters_write(struct cy_out *out, cy_counters set)
{
	while (set) {
		int first = cy_counters_first(set), last = first, kind = first_of_kind(first);
		set &= set - 1;
		for (; set && cy_counters_first(set) == last + 1 && first_of_kind(last + 1) == kind;
		     last++)
			set &= set - 1;
		cy_out_string(out, cy_counter_name(first).text);
		if (last > first)
			cy_out_printf(out, "-%d", last - kind);
		if (set)
			cy_out_string(out, ", ");
	}
}
