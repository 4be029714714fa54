// Says in plain words why events cannot all be counted at once.
#pragma once

#include "schedule/shortage.h"

// Writes a line for each reason, and at least one, for demands that the kernel cannot place.
void cy_write_reasons(struct cy_out *out, struct cy_stage *stage, struct cy_demands demands);

// "counters 0-3", "counter 2", "counters 0-7 and fixed counter 1".
void cy_write_counters_in_words(struct cy_out *out, cy_counters set);

// A list that is cut short when it grows long: "a, b, c and 9 more".
struct cy_name_list {
	const char *names[8];
	size_t count;
};

void cy_name_list_add(struct cy_name_list *list, const char *name);
void cy_name_list_write(struct cy_out *out, const struct cy_name_list *list);
