// Encodes events for perf_event_open(2), and plans which can be counted at once. Nothing is opened,
// so this needs no privilege and works for any processor.
#ifndef CYCLOPS_EVENTS_H
#define CYCLOPS_EVENTS_H

#include <cyclops/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;
struct cyclops_events;

struct cyclops_events_options {
	size_t size;
	const char *cpu; // as for --cpu, such as "skylake"; null for this machine
	cyclops_warn_fn *warn;
	void *warn_context;
};

// What was written as one event may be several: one for each kind of core, or each uncore box.
struct cyclops_event {
	const char *name;
	const char *pmu;
	// Only what the text said. Copy no more than its `size`. Null for an event such as
	// duration_time, which is not the kernel's.
	const struct perf_event_attr *attr;
	size_t leader;	  // the index of its group's leader, or its own
	const char *unit; // or ""
	double scale;	  // a count times this is in that unit
};

// `text` is as for `cyclops stat -e`.
struct cyclops_error *cyclops_events_create(const char *text,
					    const struct cyclops_events_options *options,
					    struct cyclops_events **ret);
void cyclops_events_destroy(struct cyclops_events *events);
// Null past the last. It lasts as long as the events.
const struct cyclops_event *cyclops_events_get(const struct cyclops_events *events, size_t index);

struct cyclops_plan;

// Without these, a plan is for this machine as it is, or for a named processor with both on.
#define CYCLOPS_PLAN_SMT_ON UINT64_C(1)
#define CYCLOPS_PLAN_SMT_OFF UINT64_C(2)
#define CYCLOPS_PLAN_WATCHDOG_ON UINT64_C(4)
#define CYCLOPS_PLAN_WATCHDOG_OFF UINT64_C(8)

struct cyclops_plan_options {
	size_t size;
	uint64_t flags;
};

enum {
	CYCLOPS_NO_PASS = -1,	// the event's group can never run
	CYCLOPS_EVERY_PASS = -2 // its group is pinned, or takes no counter
};

struct cyclops_placement {
	int pass;	      // from 0, or one of the two above
	const char *counter;  // such as "gp2" or "fixed1"; null if it takes none that is known
	const char *obstacle; // with CYCLOPS_NO_PASS, why; else null
};

// The events must outlive the plan.
struct cyclops_error *cyclops_plan_create(struct cyclops_events *events,
					  const struct cyclops_plan_options *options,
					  struct cyclops_plan **ret);
void cyclops_plan_destroy(struct cyclops_plan *plan);
// How many runs count every event without multiplexing: 1 if they fit at once.
size_t cyclops_plan_get_passes(const struct cyclops_plan *plan);
// For the event with the same index; null past the last. It lasts as long as the plan.
const struct cyclops_placement *cyclops_plan_get(const struct cyclops_plan *plan, size_t index);

#ifdef __cplusplus
}
#endif

#endif
