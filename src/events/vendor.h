// The events and metrics that a processor's vendor publishes, read from a folder in the layout of
// Intel's perfmon repository or of Linux's pmu-events. Opening a list reads only the map file. Core
// events, uncore events, the offcore matrix, metrics and retire latencies are each read when first
// asked for, which is why asking can fail.
//
// Every call accepts a null list, which holds nothing. What they return lives as long as the list.
// Names ignore letter case. A string is null where the list has nothing to say.
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "machine/cpu_id.h"

struct cy_vendor_list;

// Where lists are installed: cyclops/events in XDG_DATA_HOME or ~/.local/share. Null with no home.
const char *cy_vendor_data_folder(struct cy_arena *arena);

// A null folder means CYCLOPS_EVENTS or else the data folder. If the CPU has no list there, *ret is
// null, which is no error.
struct cy_error *cy_vendor_list_create(const char *folder, const struct cy_cpu_id *cpu,
				       struct cy_vendor_list **ret);
void cy_vendor_list_destroy(struct cy_vendor_list *list);
CY_DEFINE_AUTO(cy_vendor_list);

// Bit N stands for counter N. Fixed counters are numbered from 0, as the kernel does, even where
// the list starts at 1. Both are 0 if the list does not say.
struct cy_vendor_counters {
	uint64_t general;
	uint64_t fixed;
};

// One way to select an event.
struct cy_vendor_code {
	uint32_t event;
	uint64_t umask;
	uint32_t msr; // the extra register that goes with it, or 0
};

enum {
	CY_VENDOR_MAX_CODES = 4
};

struct cy_vendor_event {
	const char *name; // as the list spells it
	// "cpu" for any core PMU (Arm's too) but a hybrid's "cpu_core", "cpu_atom" or
	// "cpu_lowpower"; otherwise the name without a box's number: "uncore_imc", "amd_l3".
	const char *pmu;
	bool is_core;
	const char *brief, *description, *topic, *errata;

	// "event=0xd1,umask=0x8,offcore_rsp=0x10001": `event` always, others unless 0, and no
	// period. The names whose fields the kernel does not take, such as INST_RETIRED.ANY, are
	// put right.
	const char *terms;
	// The same as numbers, for a core event: the PMU's usual layout, with the first code.
	uint64_t config, config1;
	// The first is the one in `terms`. Offcore events have one for each register that they can
	// use.
	struct cy_vendor_code codes[CY_VENDOR_MAX_CODES];
	unsigned code_count;

	struct cy_vendor_counters counters, counters_smt_off, counters_precise;
	bool precise, only_precise, has_data_address;
	bool taken_alone; // no other event may count beside it
	bool is_offcore, deprecated, experimental, per_package;
	uint64_t period; // the suggested one, or 0
	double scale;	 // 1 unless the list has a unit
	const char *unit;
};

CY_DEFINE_VEC(cy_vendor_event_vec, const struct cy_vendor_event *);

enum cy_vendor_scope {
	CY_VENDOR_CORE,
	CY_VENDOR_UNCORE
};

// In the list's order.
struct cy_error *cy_vendor_events(struct cy_vendor_list *list, enum cy_vendor_scope scope,
				  const struct cy_vendor_event_vec **ret);

// Appends the events of that name, one for each PMU that has it. The uncore files are read only if
// no core event has the name. OFFCORE_RESPONSE_0.X also answers to OFFCORE_RESPONSE.X.
struct cy_error *cy_vendor_find_all(struct cy_vendor_list *list, struct cy_text name,
				    struct cy_vendor_event_vec *found);
// The event of that name on one PMU, named as in sysfs ("uncore_imc_3", "armv8_pmuv3_0"), or null.
// A core PMU never causes the uncore files to be read.
struct cy_error *cy_vendor_find(struct cy_vendor_list *list, const char *pmu, bool is_core,
				struct cy_text name, const struct cy_vendor_event **ret);
// Whether the event can be counted by the PMU that sysfs calls so.
bool cy_vendor_event_is_on(const struct cy_vendor_event *event, const char *pmu, bool is_core);

// A request or a response of the offcore matrix.
struct cy_vendor_offcore_part {
	const char *name, *description;
	uint64_t mask;	    // in place: a request's and a response's are ORed to give offcore_rsp
	unsigned registers; // bit 0: it works in MSR 0x1a6; bit 1: in 0x1a7
};

CY_DEFINE_VEC(cy_vendor_offcore_vec, struct cy_vendor_offcore_part);

struct cy_vendor_matrix {
	struct cy_vendor_offcore_vec requests, responses;
};

// Both are empty unless the list has a matrix file.
struct cy_error *cy_vendor_matrix(struct cy_vendor_list *list, const struct cy_vendor_matrix **ret);

enum cy_metric_language {
	CY_METRIC_PERFMON, // a formula over aliases
	CY_METRIC_LINUX	   // an expression that names events and other metrics
};

struct cy_vendor_alias {
	const char *alias; // "a"
	const char *name;  // an event with its suffixes, a constant, or a metric's legacy name
};

struct cy_vendor_aliases {
	const struct cy_vendor_alias *items;
	size_t count;
};

struct cy_vendor_metric {
	const char *name;
	const char *legacy_name; // perfmon: what thresholds call it
	const char *pmu;	 // a hybrid's core PMU or an uncore PMU; null for the one core PMU
	const char *brief, *description;
	enum cy_metric_language language;
	const char *formula;
	struct cy_vendor_aliases events, constants; // perfmon only
	const char *groups;			    // separated by ";"
	const char *category;			    // perfmon: "TMA" for the top-down tree
	double scale;				    // the result is multiplied by it; perfmon: 1
	const char *unit;			    // "%" for perfmon's "percent"
	const char *scale_unit;			    // Linux: both as written, "100%"
	const char *threshold;
	struct cy_vendor_aliases threshold_metrics; // perfmon only
	// Depth in the top-down tree, from 1, or 0 outside it, and the parent's name. Linux's lists
	// say both through groups: TopdownL2, tma_backend_bound_group.
	unsigned level;
	const char *parent;
	const char *constraint;	   // Linux: "NO_GROUP_EVENTS" and the like
	const char *default_group; // Linux: its heading in perf's default output
	bool is_common;		   // one of Linux's metrics for every CPU
};

CY_DEFINE_VEC(cy_vendor_metric_vec, struct cy_vendor_metric);

// In the list's order, the common ones last. Reads no events.
struct cy_error *cy_vendor_metrics(struct cy_vendor_list *list,
				   const struct cy_vendor_metric_vec **ret);
// What a group of metrics is for, or null.
struct cy_error *cy_vendor_describe_group(struct cy_vendor_list *list, struct cy_text group,
					  const char **ret);

// In cycles, as the vendor measured them.
struct cy_vendor_latency {
	const char *event;
	double min, mean, max;
};

// Null if the list has none for the event.
struct cy_error *cy_vendor_retire_latency(struct cy_vendor_list *list, struct cy_text event,
					  const struct cy_vendor_latency **ret);
