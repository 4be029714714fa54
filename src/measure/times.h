// The clock, and the processor time that the kernel accounts by itself, all in nanoseconds.
#pragma once

#include <sys/resource.h>
#include <time.h>

#include "base/macros.h"

#define CY_NS_PER_MS UINT64_C(1000000)
#define CY_NS_PER_SECOND UINT64_C(1000000000)

struct cy_times {
	uint64_t user, system;
};

uint64_t cy_now(void);

static inline struct timespec cy_timespec_of(uint64_t time)
{
	return (struct timespec){ (time_t)(time / CY_NS_PER_SECOND),
				  (long)(time % CY_NS_PER_SECOND) };
}

struct cy_times cy_times_of_usage(const struct rusage *usage);
// These move in clock ticks, and are false if there is no such CPU or task. A process's times are
// those of all its threads and of the children that it has waited for.
bool cy_times_of_cpu(int cpu, struct cy_times *ret);
bool cy_times_of_process(int pid, struct cy_times *ret);
bool cy_times_of_thread(int tid, struct cy_times *ret);
