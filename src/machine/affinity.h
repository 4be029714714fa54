// A tour moves the calling thread from CPU to CPU, and gives it its old affinity back at the end.
#pragma once

#include <sched.h>

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

// Zeroed, it has not left yet.
struct cy_tour {
	bool away;
	cpu_set_t home[CY_MAX_CPUS / CPU_SETSIZE];
};

// False if the CPU is offline or forbidden; the thread then stays where it is.
bool cy_tour_visit(struct cy_tour *tour, int cpu);
void cy_tour_deinit(struct cy_tour *tour);

// Appends the CPUs that this process and its children could move to: those online in its cpuset.
struct cy_error *cy_reachable_cpus(struct cy_int_vec *cpus);
