// Control groups, as perf_event_open wants them: by their open folders.
#pragma once

#include "base/error.h"

// The name is a path from the root of the hierarchy that has the perf_event controller.
struct cy_error *cy_cgroup_open(const char *name, int *ret);
