// Metrics: figures computed from counts, by the formulas of a vendor's list or by the few that are
// built in. A set is used in three steps:
//
//	cy_metrics_choose(set, "TopdownL1,insn_per_cycle");	which metrics, so which events
//	cy_metric_groups_add(set, list, machine);		in schedule/metric_groups.h
//	cy_metrics_evaluate(set, counts, seconds);		once for each line of counts
//
// A formula is compiled for one machine: a branch that its constants rule out is dropped, and the
// events in it are not counted. A value that cannot be computed is NaN, never 0.
#pragma once

#include "events/parse.h"

// What formulas may ask about the machine and the measurement. A number is 0 if it is not known.
struct cy_metric_machine {
	bool this_host; // what is left unknown below is read from this host when a formula asks
	bool smt;	// not looked at if this_host
	bool on_cpus;	// CPUs are counted (-a, -C), not tasks
	bool core_wide; // every thread of each counted core is counted (-a)
	unsigned cpus;
	unsigned cores;
	unsigned dies;
	unsigned packages;
	unsigned slots; // the width of a core
	double tsc_hz;
};

enum cy_metric_verdict {
	CY_METRIC_UNJUDGED, // it has no threshold, or that cannot be computed from these counts
	CY_METRIC_GOOD,
	CY_METRIC_BAD, // its threshold is passed
};

struct cy_metric {
	const char *name;	 // "cs_per_second"
	const char *unit;	 // "cs/sec", or ""
	const char *label;	 // what perf prints after the value: "cs/sec  cs_per_second"
	const char *description; // or ""
	const char *pmu;	 // the core PMU that it is about on a hybrid CPU, else null
	int decimals;		 // to print: perf's, or more for a small value
	bool by_default;	 // nobody asked for it by name or group
	unsigned level;		 // in the top-down tree, from 1; 0 if it is not in the tree
	const char *parent;	 // the name of the metric above it in the tree, or null

	// Once its events are in a list:
	size_t shown_on;	  // the index of the event on whose line it is shown
	struct cy_u32_vec events; // the indices of all that it is computed from
	bool split;		  // they were meant to be one group, but cannot all count at once

	// After cy_metrics_evaluate():
	double value; // in its unit
	enum cy_metric_verdict verdict;

	struct cy_metric_program *program;
};

CY_DEFINE_VEC(cy_metric_vec, struct cy_metric);

struct cy_metrics {
	struct cy_metric_vec chosen; // in the order to show them
	// For the user: a sentence for each metric of a chosen group that was left out, and why.
	struct cy_string_vec left_out;
	struct cy_metric_compiler *compiler;
};

// Reads nothing yet. The context must outlive the set, which needs cy_metrics_deinit() even if this
// fails. A zeroed set is empty, and may be evaluated and released.
struct cy_error *cy_metrics_init(struct cy_metrics *set, struct cy_event_context *context,
				 const struct cy_metric_machine *machine);
void cy_metrics_deinit(struct cy_metrics *set);

// -M: a comma list of metrics and groups, in any letter case. Choosing one twice changes nothing.
struct cy_error *cy_metrics_choose(struct cy_metrics *set, const char *names);
// --topdown: the tree down to a level, or as far as it goes. Level 1 needs no list if sysfs has
// its events.
struct cy_error *cy_metrics_choose_topdown(struct cy_metrics *set, unsigned level);
// What stat shows without -e and -M; `detail` is the number of -d flags. It reads no list. These
// metrics bring perf's default events with them, in perf's order.
struct cy_error *cy_metrics_choose_default(struct cy_metrics *set, unsigned detail);
// Only what -d adds, for when the user has named events or metrics.
struct cy_error *cy_metrics_choose_detail(struct cy_metrics *set, unsigned detail);

// Sets each metric's value and verdict. `counts` has an element for each event of the list: its
// count over the CPUs or threads of one line, scaled up for multiplexing but not by the event's own
// scale (so task-clock is in nanoseconds), or NaN if it was not counted. `seconds` is the time
// that the counts cover.
void cy_metrics_evaluate(struct cy_metrics *set, const double *counts, double seconds);

struct cy_builtin_metric {
	const char *name;
	const char *groups; // separated by ';'
	const char *description;
	const char *formula;
	const char *threshold; // or null
	double scale;
	const char *unit;
};

// For `list`. Null past the last.
const struct cy_builtin_metric *cy_builtin_metric_at(size_t index);
bool cy_is_builtin_metric(const char *name); // in any letter case
