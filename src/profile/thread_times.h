// How long each thread ran and how long it was blocked, in a recording that has the event
// `offcpu-time`. The periods of that and of the CPU clocks are nanoseconds.
#pragma once

#include "base/intern.h"
#include "replay/replay.h"

struct cy_thread_time {
	int32_t pid, tid;
	const char *name;
	uint64_t on_cpu, off_cpu;
	const char *host; // null unless inputs were merged
};

CY_DEFINE_VEC(cy_thread_time_vec, struct cy_thread_time);

// Zeroed, it is empty.
struct cy_thread_times {
	struct cy_thread_time_vec threads;
	bool has_clock;	 // else the time on the CPU is not known
	bool has_stacks; // of where threads were blocked

	const struct cy_event *clock, *off_cpu;
	struct cy_u64_map numbers; // by thread, plus 1
	struct cy_strings names;
};

bool cy_is_cpu_clock(const char *event_name);
bool cy_is_off_cpu_time(const char *event_name);

// Returns whether the recording has time off the CPU. If not, add nothing.
bool cy_thread_times_start(struct cy_thread_times *times, const struct cy_header *header);
struct cy_error *cy_thread_times_add(struct cy_thread_times *times, const struct cy_hit *hit);
// Puts the threads that ran longest first, and then those that were blocked longest.
void cy_thread_times_finish(struct cy_thread_times *times);
// Threads with the same host and ids become one. Both are finished, before and after.
struct cy_error *cy_thread_times_merge(struct cy_thread_times *sum,
				       const struct cy_thread_times *part, const char *host);
void cy_thread_times_deinit(struct cy_thread_times *times);
