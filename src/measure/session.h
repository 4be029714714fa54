// A session is one run of counting in time: it starts the workload, waits out a delay, reads at
// intervals, obeys the control descriptor, and returns when there is nothing more to count.
#pragma once

#include "base/warnings.h"
#include "measure/control.h"
#include "measure/counting.h"

#define CY_NEVER UINT64_MAX

// Times are in nanoseconds, and 0 means none. The interval and the timeout start after the delay.
struct cy_timetable {
	uint64_t delay; // CY_NEVER leaves it to the control descriptor
	uint64_t interval;
	uint64_t interval_count;
	uint64_t timeout;
};

enum cy_ending {
	CY_STILL_RUNNING,
	CY_ENDED_BY_ITSELF, // the workload ended, or the tasks that were counted did
	CY_ENDED_BY_COUNT,  // the last interval has been read
	CY_ENDED_BY_TIMEOUT,
	CY_ENDED_BY_REQUEST,
};

struct cy_session {
	struct cy_timetable timetable;
	struct cy_counting *counting;
	const struct cy_target *target;
	struct cy_workload *workload; // held at its start, or null
	struct cy_control *control;
	int stop_fd;		      // the session ends when this is readable
	struct cy_warnings *progress; // hears of switches and of unknown commands
	// Called at the end of each interval, and of the last part of one.
	struct cy_error *(*on_interval)(struct cy_session *session, double seconds);

	enum cy_ending ending;
	double seconds; // from the start to the end
};

// Leaves counting off, and a workload that has not ended running.
struct cy_error *cy_session_run(struct cy_session *session);
