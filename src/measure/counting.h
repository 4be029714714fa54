// The counters of one run: a list of events opened on a target, switched on and off together, and
// read into counts for each place. An event that cannot be opened does not stop the others; it
// keeps the reason why.
#pragma once

#include "measure/aggregation.h"
#include "measure/counter.h"
#include "measure/counts.h"
#include "measure/workload.h"

// What became of an event of the list. It lasts from run to run.
struct cy_event_fate {
	struct cy_error *failure; // why it is not counted, or null if it was opened
	bool unsupported;	  // the failure is that this machine has no such event
	bool group_too_large;	  // the failure is that the kernel refused its group
	bool group_broken;	  // its weak group was refused, so it stands alone
	bool denied_kernel;	  // it counts user code only, for want of privilege
	bool confined;		  // it counts a task only while that is on certain CPUs
};

struct cy_counting_request {
	const struct cy_event_list *events;
	const struct cy_target *target;
	const struct cy_places *places;
	// Each of these has an element for each event.
	const bool *chosen;	    // those of this run, in whole groups; null for all
	const char *const *cgroups; // null, or "", for an event that counts in all
	struct cy_event_fate *fates;
	const struct cy_workload *workload; // or null
	bool unscaled;
};

struct cy_counting;

// All that the request points to must outlive the result.
struct cy_error *cy_counting_create(const struct cy_counting_request *request,
				    struct cy_counting **ret);
void cy_counting_destroy(struct cy_counting *counting);
CY_DEFINE_AUTO(cy_counting);

// Turns on all that the workload's exec will not.
void cy_counting_start(struct cy_counting *counting);
void cy_counting_switch(struct cy_counting *counting, bool on);
// Either may be null. `recent` gets what was counted since the read before.
void cy_counting_read(struct cy_counting *counting, struct cy_counts *recent,
		      struct cy_counts *total);

// Whether an event counts for whole CPUs or sockets, and cannot follow a task.
static inline bool cy_event_is_uncore(const struct cy_event_spec *spec)
{
	return !spec->tool && !spec->pmu->is_core && spec->pmu->cpus;
}
