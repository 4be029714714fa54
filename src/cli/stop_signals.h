// SIGINT, SIGTERM and SIGHUP as requests to stop, for a command that may start one workload after
// another.
#pragma once

#include "base/error.h"

// False under nohup, whose wish is respected.
bool cy_hangup_stops(void);

// The descriptor stays open for good, and becomes readable when measuring must stop at once. With a
// workload, Ctrl-C does not do that: it is for the workload to end.
struct cy_error *cy_catch_stop_signals(bool has_workload, int *ret);
// Whether any of them has come, so that no further run should start.
bool cy_stop_was_asked(void);
