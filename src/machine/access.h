// The kernel refuses an event with a bare errno. This works out what is really in the way.
#pragma once

#include "abi/attr.h"

#define CY_KERNEL_SETTINGS "/proc/sys/kernel/"

// What decides whether a request is allowed.
struct cy_access {
	bool has_perf_events;
	bool has_hardware_counters;
	bool privileged; // has CAP_PERFMON or CAP_SYS_ADMIN
	int paranoid;	 // kernel.perf_event_paranoid
};

struct cy_access cy_access_of_this_process(void);

static inline bool cy_access_sees_the_kernel(const struct cy_access *access)
{
	return access->privileged || access->paranoid <= 1;
}

// Says that the setting keeps this user from `what`, for which it must be `needed` or less.
struct cy_error *cy_access_too_paranoid(const struct cy_access *access, const char *what,
					int needed);
// The cause and the remedy, when perf_event_open failed for a thread, or for all if that is -1.
struct cy_error *cy_access_explain(const struct cy_access *access, const struct cy_attr *attr,
				   int tid, int errnum);
