// What a recorder is told beside what to sample: when to, and how to divide it into files. Zero is
// the default of everything. Times are in nanoseconds.
#pragma once

#include "base/macros.h"

enum {
	CY_MOST_TURNS = 128
};

struct cy_schedule {
	bool starts_disabled;
	// Times after the start, in order, at which sampling goes on, off, on again, and so on.
	uint64_t turns[CY_MOST_TURNS];
	size_t turn_count;
};

struct cy_file_plan {
	int compression;   // zstd's level
	uint64_t max_size; // the recording ends when all its files together have this many bytes
	bool timestamped;  // a finished file gets the time on the end of its name
	// A file is finished, and the next begun:
	bool switch_on_signal;
	uint64_t switch_size, switch_time;
	uint64_t most_files; // of which only so many are kept
};

static inline bool cy_file_plan_switches(const struct cy_file_plan *plan)
{
	return plan->switch_on_signal || plan->switch_size || plan->switch_time;
}
