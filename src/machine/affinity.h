// A tour moves the calling thread from CPU to CPU, and gives it its old affinity back at the end.
#pragma once

#include <sched.h>

#include "base/text.h"

// Zeroed, it has not left yet.
struct cy_tour {
	bool away;
	cpu_set_t home[CY_MAX_CPUS / CPU_SETSIZE];
};

// False if the CPU is offline or forbidden; the thread then stays where it is.
bool cy_tour_visit(struct cy_tour *tour, int cpu);
void cy_tour_deinit(struct cy_tour *tour);
