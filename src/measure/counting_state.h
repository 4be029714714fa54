// What the files behind counting.h share: counting_open.c makes it, and counting.c runs it.
#pragma once

#include "measure/counting.h"

// Where readings come from: a descriptor, or for a tool event just the CPU or task that it times.
struct cy_count_source {
	struct cy_descriptor at;
	size_t place;
	struct cy_reading latest, earlier; // since the start; at the last read and the one before
	uint64_t mark;			   // of a tool event: its clock when last looked at
};

CY_DEFINE_VEC(cy_count_source_vec, struct cy_count_source);

struct cy_counted_event {
	struct cy_counter counter;
	struct cy_int_vec cpus; // those of the target that its PMU serves
	struct cy_count_source_vec sources;
	int cgroup;
};

struct cy_counting {
	struct cy_counting_request request;
	// For confined events: a dummy for each thread and CPU, which runs just while they meet.
	struct cy_counted_event presence;
	bool on;
	uint64_t mark, time_on, earlier_time_on;
	size_t count;
	struct cy_counted_event events[];
};

static inline bool cy_counting_includes(const struct cy_counting *counting, size_t event)
{
	return !counting->request.chosen || counting->request.chosen[event];
}

// Whether user_time and system_time are taken from threads, and not from whole processes.
static inline bool cy_counting_times_threads(const struct cy_counting *counting)
{
	return counting->request.target->kind == CY_TARGET_THREADS ||
	       counting->request.places->kind == CY_AGGREGATE_THREAD;
}
