// A counter is one event, opened for each thread of a target on each of some CPUs.
//
// Opening asks for everything and gives up, one at a time, what the kernel refuses and the user did
// not insist on. So features are probed, and the attr ends up saying what was really granted.
#pragma once

#include "events/parse.h"
#include "measure/target.h"

struct cy_descriptor {
	int fd;
	int cpu; // -1 for wherever the thread runs
	int tid; // -1 for whatever runs on the CPU
};

CY_DEFINE_VEC(cy_descriptor_vec, struct cy_descriptor);

// Set `spec`, and `leader` and `cgroup` if need be, and zero the rest.
struct cy_counter {
	struct cy_event_spec spec;
	const struct cy_counter *leader; // of its group, open already; null for the leader itself
	const int *cgroup;		 // the open folder of the one cgroup to count, or null
	struct cy_descriptor_vec descriptors;
	int errnum;	       // why it could not be opened
	bool denied_kernel;    // it was to count the kernel too, and may not
	bool lacks_page_sizes; // they were asked for, and the kernel is too old
	bool absent;	       // it failed because this machine cannot measure it
};

// It is left disabled; for a workload, exec enables it. A member of a group starts and stops with
// its leader. After a failure it may be opened again. For `cpus`, see cy_target_cpus_for().
struct cy_error *cy_counter_open(struct cy_counter *counter, const struct cy_target *target,
				 const struct cy_int_vec *cpus);
// The steps by which opening fills in the attr, for those who only want to see it.
void cy_counter_aim(struct cy_counter *counter, const struct cy_target *target);
void cy_counter_complete(struct cy_counter *counter, bool leads);
// Whether the event happens in the kernel alone, so that without it there is a plausible 0.
bool cy_counter_needs_the_kernel(const struct cy_counter *counter);
void cy_counter_switch(const struct cy_counter *counter, bool on);
void cy_counter_deinit(struct cy_counter *counter);
