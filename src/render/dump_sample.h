// The fields of one sample, in the layout of `perf report -D`.
#pragma once

#include "render/branch_counters.h"

// Goes on from the record's name.
void cy_dump_sample(struct cy_out *out, const struct cy_header *header,
		    const struct cy_event *event, uint16_t misc, const struct cy_sample *sample,
		    struct cy_counter_layout counters);
