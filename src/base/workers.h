// Spreads numbered jobs over the processors. Results that must keep their order are delivered one
// at a time and by rising number, so the outcome is the same for any number of threads.
#pragma once

#include <pthread.h>

#include "base/error.h"

enum {
	CY_MAX_WORKERS = 16
};

// Callers embed this in their own state. `worker` is below CY_MAX_WORKERS; no two calls that
// overlap have the same one, and a job is delivered by the worker that ran it, before its next.
struct cy_work {
	size_t jobs;
	struct cy_error *(*run)(struct cy_work *work, size_t job, size_t worker);
	struct cy_error *(*deliver)(struct cy_work *work, size_t job, size_t worker); // may be null
};

// How many threads are of use: the CPUs that this process may run on, or $CYCLOPS_THREADS.
size_t cy_worker_count(void);

// The calling thread is a worker too. Returns the error of the first job that failed; no later job
// is delivered.
struct cy_error *cy_work_run(struct cy_work *work);

// Starts a thread that receives no signals but those of its own faults. False if there is none to
// be had.
bool cy_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
