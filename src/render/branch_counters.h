// A branch entry may come with a word of small counters: how often other events occurred since the
// entry before. The PMU's capabilities say how that word divides.
#pragma once

#include "base/out.h"
#include "perfdata/header.h"

// Both are 0 if the recording does not say.
struct cy_counter_layout {
	unsigned count, width;
};

struct cy_error *cy_counter_layout_of(const struct cy_header *header, const struct cy_event *event,
				      struct cy_counter_layout *ret);

// As "0,3+,1,0", where "+" marks a counter that is full. Without a layout, the word in hex.
void cy_write_branch_counters(struct cy_out *out, struct cy_counter_layout layout, uint64_t word);
