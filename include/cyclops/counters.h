// Counts events in a region of the caller's own code: create, then start, stop and read at will.
#ifndef CYCLOPS_COUNTERS_H
#define CYCLOPS_COUNTERS_H

#include <cyclops/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cyclops_counters;

// Count every thread of the process and all that they start, and not the creating thread alone.
#define CYCLOPS_COUNTERS_PROCESS UINT64_C(1)

struct cyclops_counters_options {
	size_t size;
	uint64_t flags;
};

// One event as it was written: the kinds of core of a hybrid processor are added up.
struct cyclops_count {
	const char *name;
	const char *unit; // such as "msec", or ""
	// Scaled up if the event had to share a counter. NaN if it failed, or never got one.
	double value;
	double coverage; // the share of the time that was really counted, from 0 to 1
	const struct cyclops_error *failure; // why it could not be opened, or null
	bool user_only;			     // the kernel's part is left out, for want of privilege
};

// `events` is as for `cyclops stat -e`. One that this machine cannot count is no error: it gets a
// failure, and the others go on. The counters begin stopped.
struct cyclops_error *cyclops_counters_create(const char *events,
					      const struct cyclops_counters_options *options,
					      struct cyclops_counters **ret);
void cyclops_counters_destroy(struct cyclops_counters *counters);

void cyclops_counters_start(struct cyclops_counters *counters);
void cyclops_counters_stop(struct cyclops_counters *counters);
// Sets the counts to what was counted since the read before. The counters may be running.
void cyclops_counters_read(struct cyclops_counters *counters);
// Null past the last. It lasts as long as the counters, and each read changes it.
const struct cyclops_count *cyclops_counters_get(const struct cyclops_counters *counters,
						 size_t index);

#ifdef __cplusplus
}
#endif

#endif
