// A recording made with --off-cpu holds switch records and, where the kernel allowed it, a sample
// with the stack at each switch. Seen through this source it has one sample for each time that a
// thread blocked: at the moment when it ran again, with the nanoseconds as its period.
#pragma once

#include "base/warnings.h"
#include "perfdata/source.h"

#define CY_OFF_CPU_EVENT "offcpu-time"

// Leaves any other recording as it is. Else the new source takes over *source, and replaces it.
struct cy_error *cy_off_cpu_interpose(struct cy_source **source, struct cy_warnings *warnings);
