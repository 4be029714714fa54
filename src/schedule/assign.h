// How the kernel places events that are to run together. It makes one attempt and never backtracks.
#pragma once

#include "schedule/demand.h"

// Those with the fewest allowed counters go first, ties in order of arrival. Each takes its fixed
// counter if that is free, else its lowest free general one. `counters`, unless null, gets one for
// each demand.
bool cy_assign_counters(struct cy_demands demands, int *counters);

// In order of arrival, each takes the register that it names, or else its spare. Nobody is moved
// later, so another order may succeed.
bool cy_assign_registers(struct cy_demands demands);

static inline bool cy_assign(struct cy_demands demands, int *counters)
{
	return cy_assign_counters(demands, counters) && cy_assign_registers(demands);
}
