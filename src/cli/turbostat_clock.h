// Waiting for the end of an interval. Ends are planned on one grid, so the time spent reading and
// printing does not add up. An interval that is ended by hand starts a new grid.
#pragma once

#include "power/meter.h"

struct cy_turbostat_clock {
	uint64_t period_ns; // or 0 to wait for `ender` alone
	uint64_t due_ns;
	// Descriptors, or -1.
	int stopper; // readable when the run must stop
	int ender;   // readable when the interval may have to end: SIGUSR1, or a command's exit
	int keys;    // a newline ends the interval, and "q" the run
};

enum cy_turbostat_wake {
	CY_WAKE_INTERVAL,
	CY_WAKE_ENDER,
	CY_WAKE_STOP,
};

// Starts a grid from now.
void cy_turbostat_clock_restart(struct cy_turbostat_clock *clock);
// Meanwhile it reads the meter's wrapping counters, if there is a meter.
enum cy_turbostat_wake cy_turbostat_clock_wait(struct cy_turbostat_clock *clock,
					       struct cy_power_meter *meter);
