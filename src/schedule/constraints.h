// Which counters and extra registers the kernel gives an event of a core PMU, as of Linux 7.3.
#pragma once

#include "schedule/demand.h"

struct cy_verdict {
	const char *refusal; // why the kernel would not open the event, or null
	uint64_t bad_bits;   // of config1, if those are why
};

// Fills in the demand's counters, flags and registers. An event with precise_ip is taken to sample.
struct cy_verdict cy_constrain(const struct cy_bank *bank, struct cy_raw_code code,
			       unsigned precise_ip, struct cy_demand *demand);
