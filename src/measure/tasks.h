// The processes and threads that run now, as /proc shows them. Any may end at any moment, so one
// that is missing is no error: it has no threads, or is not found.
#pragma once

#include "base/text.h"

struct cy_task {
	int pid, parent_pid;
	unsigned uid; // the real one
	char name[16];
	bool has_ended;	  // and has not been waited for
	int thread_count; // of its process, where a main thread counts even if it has ended
};

bool cy_task_find(int tid, struct cy_task *ret);
// Both append ids, in rising order.
struct cy_error *cy_list_processes(struct cy_int_vec *pids);
struct cy_error *cy_list_threads(int pid, struct cy_int_vec *tids);
