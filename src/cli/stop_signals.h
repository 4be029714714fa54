// Signals become descriptors that a command can poll. SIGINT, SIGTERM and SIGHUP are requests to
// stop, also for a command that starts one workload after another.
#pragma once

#include "base/error.h"

// The descriptor stays open for good, and becomes readable when measuring must stop at once. With a
// workload, Ctrl-C does not do that: it is for the workload to end.
struct cy_error *cy_catch_stop_signals(bool has_workload, int *ret);
// The same for work that must be ended properly: each of them means "at once", and however many
// come, none ends the program until they are released.
struct cy_error *cy_hold_stop_signals(int *ret);
void cy_release_stop_signals(void);
// Releases them, and lets the last one that came end the program after all.
void cy_obey_stop_signal(void);
// Whether any request to stop has come, so that no further run should start.
bool cy_stop_was_asked(void);

// An eventfd, open for good, that counts one other signal. A program can have only one.
struct cy_error *cy_count_signal(int number, int *ret);
