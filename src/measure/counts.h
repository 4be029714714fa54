// The arithmetic of counting: from the kernel's readings to an estimate for each event and place,
// and from several runs to a mean and its deviation. Nothing here touches the machine.
#pragma once

#include "base/error.h"
#include "base/statistics.h"

// The times are in nanoseconds: how long the event was wanted, and how long it had a counter.
struct cy_reading {
	uint64_t value, enabled, running;
};

// Of two states, the later one is that of their sum.
enum cy_count_state {
	CY_COUNT_ELSEWHERE, // the event is not measured in this place, or not in this run
	CY_COUNT_UNSUPPORTED,
	CY_COUNT_MISSED,
	CY_COUNT_TAKEN,
};

// Zeroed, it is the sum of nothing.
struct cy_count {
	enum cy_count_state state;
	unsigned counters; // how many were added up
	double value;	   // scaled up to the time enabled of those that ran
	double enabled, running;
	double unseen;	  // the part of `enabled` that belongs to counters which never ran
	double deviation; // of a mean of runs: its standard error
};

void cy_count_add_reading(struct cy_count *count, struct cy_reading reading, bool scale);
// Lets the counters that ran stand in for those that never did. Once, after the last reading.
void cy_count_extrapolate(struct cy_count *count);
void cy_count_add(struct cy_count *count, const struct cy_count *other);
// The share of the time enabled that was really counted, from 0 to 1.
double cy_count_coverage(const struct cy_count *count);

// An event that is bound to some CPUs stays enabled while its task runs on the others, where there
// is nothing for it to count. This cuts its time enabled down to the task's time on its own.
struct cy_reading cy_reading_while_present(struct cy_reading reading, uint64_t present);

// Linux 7.3 can give a cgroup's events no time at all, or the time since boot, beside right counts.
// This puts `elapsed` in place of a time that cannot be true. Without `never_waits`, the event may
// have had no counter, so no time and no count are left as they are.
struct cy_reading cy_reading_in_cgroup(struct cy_reading reading, uint64_t elapsed,
				       bool never_waits);

// A count for each event and place.
struct cy_counts {
	size_t events, places;
	struct cy_count *cells;
	struct cy_spread *spreads; // for cy_counts_average()
	struct cy_spread seconds;  // that the counts cover
};

struct cy_error *cy_counts_init(struct cy_counts *counts, size_t events, size_t places);
void cy_counts_deinit(struct cy_counts *counts);
void cy_counts_clear(struct cy_counts *counts);
// Takes one more run into a mean. A run in which an event was not counted says nothing about it.
void cy_counts_average(struct cy_counts *mean, const struct cy_counts *run);

static inline struct cy_count *cy_counts_at(const struct cy_counts *counts, size_t event,
					    size_t place)
{
	return &counts->cells[event * counts->places + place];
}

// An event's count over all places.
struct cy_count cy_counts_total(const struct cy_counts *counts, size_t event);
