// The names that a user may write: events from every source, and metrics. Only the sources of the
// categories asked for are read.
#pragma once

#include "events/context.h"

enum cy_category {
	CY_CATEGORY_HARDWARE = 1 << 0,
	CY_CATEGORY_CACHE = 1 << 1,
	CY_CATEGORY_SOFTWARE = 1 << 2, // and the tool's own, such as duration_time
	CY_CATEGORY_PMU = 1 << 3,      // from sysfs and the vendor's list
	CY_CATEGORY_LIBPFM = 1 << 4,
	CY_CATEGORY_TRACEPOINT = 1 << 5,
	CY_CATEGORY_SYNTAX = 1 << 6, // not names, but ways to write an event
	CY_CATEGORY_METRIC = 1 << 7,
};

struct cy_catalog_query {
	// Everything in these categories is wanted, and in the others what matches a pattern.
	unsigned categories;
	// Globs that ignore letter case. One may match any part of a name, an alias, a topic or a
	// metric's group. With neither categories nor patterns, everything is wanted.
	struct cy_string_vec patterns;
	const char *pmu; // or null for any
	bool deprecated;
	bool tracepoint_formats; // read each tracepoint's id and format
};

// In both structures, any string but the name may be null.
struct cy_catalog_event {
	enum cy_category category;
	const char *name, *alias, *pmu, *topic;
	const char *type; // perf's words: "Kernel PMU event"
	const char *brief, *description, *errata, *scale_unit;
	const char *encoding; // "cpu/event=0x3c/"
	bool deprecated, precise;
};

struct cy_catalog_metric {
	const char *name, *pmu;
	const char *group; // "" for none. A metric of several groups is there once for each
	const char *group_description;
	const char *brief, *description, *formula, *threshold, *scale_unit;
	const char *aliases; // "a = INST_RETIRED.ANY, b = ..." if the formula is written over them
};

CY_DEFINE_VEC(cy_catalog_event_vec, struct cy_catalog_event);
CY_DEFINE_VEC(cy_catalog_metric_vec, struct cy_catalog_metric);

// Zeroed, it is empty. It borrows from the context.
struct cy_catalog {
	struct cy_arena arena;
	struct cy_catalog_event_vec events;   // by category, topic, name and PMU
	struct cy_catalog_metric_vec metrics; // by group, name and PMU
};

struct cy_error *cy_catalog_add_events(struct cy_catalog *catalog, struct cy_event_context *context,
				       const struct cy_catalog_query *query);
struct cy_error *cy_catalog_add_metrics(struct cy_catalog *catalog,
					struct cy_event_context *context,
					const struct cy_catalog_query *query);
void cy_catalog_deinit(struct cy_catalog *catalog);

// Whether anything of a category can be wanted, and whether something that goes by this name is.
bool cy_catalog_searches(const struct cy_catalog_query *query, enum cy_category category);
bool cy_catalog_wants(const struct cy_catalog_query *query, enum cy_category category,
		      const char *name);
