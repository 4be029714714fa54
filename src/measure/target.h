// A target is what gets measured: some threads, or all of them, on some CPUs. An event is opened
// once for each pair of thread and CPU.
#pragma once

#include "base/text.h"

// What the user asked for. The lists are text, such as "12,34" and "0-3", or null.
struct cy_target_request {
	const char *pids, *tids, *cpus;
	const char *user; // a name or a number, for all of their processes
	bool all_cpus;
	bool whole_cpus;   // the same, unless tasks are named
	bool per_thread;   // each event follows its thread from CPU to CPU, and so cannot be
			   // inherited
	bool all_threads;  // every thread that runs now, each by itself
	bool no_children;  // leave out what the tasks start
	bool starts_later; // exec does not enable the events
};

enum cy_target_kind {
	CY_TARGET_WORKLOAD,  // a command, from its exec on, and all that it starts
	CY_TARGET_PROCESSES, // running processes, and all that they start
	CY_TARGET_THREADS,   // running threads alone
	CY_TARGET_CPUS,	     // whatever runs
};

struct cy_target {
	enum cy_target_kind kind;
	struct cy_int_vec pids; // the processes of the threads
	struct cy_int_vec tids; // in rising order; for whole CPUs, just -1
	struct cy_int_vec cpus;
	struct cy_int_vec online_cpus;
	bool no_children, starts_later;
	bool per_thread;      // `cpus` is just -1
	bool skips_forbidden; // the threads were not chosen one by one, and some may be off limits
};

// An empty request means the workload, or if its pid is 0, every CPU. Needs cy_target_deinit()
// even if it fails.
struct cy_error *cy_target_init(struct cy_target *target, const struct cy_target_request *request,
				int workload_pid);
void cy_target_deinit(struct cy_target *target);

// Where one of its threads is in `tids`.
size_t cy_target_index_of(const struct cy_target *target, int tid);

// Aims a target of a workload at the process of another run.
static inline void cy_target_follow(struct cy_target *target, int workload_pid)
{
	if (target->kind == CY_TARGET_WORKLOAD)
		target->pids.items[0] = target->tids.items[0] = workload_pid;
}

// Appends the CPUs on which to open an event of a PMU that serves only `served`, or all if that is
// empty. A core PMU gets those that are in the target, which may be none. Any other PMU counts for
// many CPUs from one that stands for them, and gets all of its own if none is in the target.
struct cy_error *cy_target_cpus_for(const struct cy_target *target, const struct cy_int_vec *served,
				    bool is_core, struct cy_int_vec *cpus);

static inline bool cy_target_follows_children(const struct cy_target *target)
{
	return !target->no_children &&
	       (target->kind == CY_TARGET_WORKLOAD || target->kind == CY_TARGET_PROCESSES);
}
