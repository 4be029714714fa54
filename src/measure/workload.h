// A workload is a command to be measured. Its process is made first and held just before exec, so
// that events can be opened on it; it keeps the signals and limits that the user gave the caller.
// A Ctrl-C while it is held ends it at the moment when it is let go.
#pragma once

#include <sys/resource.h>

#include "base/error.h"

struct cy_workload {
	const char *name;
	int pid;     // 0 if there is no process, or it has been waited for
	int gate;    // the socket on which it is held; -1 once it runs
	int exit_fd; // when this is readable, ask cy_workload_has_ended()
	int status;  // as a shell gives it: 128 and the signal, 127 not found, 126 cannot be run
	int signal;  // that ended it, or 0
	struct rusage usage; // once it has been waited for
};

#define CY_NO_WORKLOAD ((struct cy_workload){ .gate = -1, .exit_fd = -1 })

// `output` is the descriptor that becomes its standard output.
struct cy_error *cy_workload_init(struct cy_workload *workload, char *const *argv, int output);
// Lets it go, and returns once the program has been loaded or has failed to.
struct cy_error *cy_workload_start(struct cy_workload *workload);
bool cy_workload_has_ended(struct cy_workload *workload);
void cy_workload_wait(struct cy_workload *workload);
// Sends SIGTERM if it still runs, and waits for it.
void cy_workload_end(struct cy_workload *workload);
void cy_workload_deinit(struct cy_workload *workload);
