// The raw counters of a machine at one moment. Those that wrap in the hardware are already widened
// to 64 bits, so growth is a plain subtraction. CPUs and counters are indexed as in the
// description.
#pragma once

#include "power/description.h"

struct cy_power_reading {
	uint64_t time_ns; // on the monotonic clock, when its counters were read
	uint64_t took_ns; // to read them
	uint64_t wall_ns; // since 1970, when done
	bool lost;	  // the CPU has gone offline, and its values mean nothing
};

// Zeroed, it is empty.
struct cy_power_snapshot {
	struct cy_power_reading pass;  // the whole pass: its start, its length, its end
	struct cy_power_reading *cpus; // for each CPU
	// For each CPU, for each counter. It is 0 unless the counter is wanted and the CPU leads
	// the counter's scope.
	uint64_t *values;
	bool *unread; // likewise: this CPU lacks the counter, or reading it failed
	size_t cpu_count, counter_count;
};

struct cy_error *cy_power_snapshot_init(struct cy_power_snapshot *snapshot,
					const struct cy_power_description *description);
void cy_power_snapshot_deinit(struct cy_power_snapshot *snapshot);

// The values of one CPU, indexed by counter.
static inline uint64_t *cy_power_values(const struct cy_power_snapshot *snapshot, size_t cpu)
{
	return snapshot->values + cpu * snapshot->counter_count;
}

static inline bool *cy_power_unread(const struct cy_power_snapshot *snapshot, size_t cpu)
{
	return snapshot->unread + cpu * snapshot->counter_count;
}
