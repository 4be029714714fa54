// What a name means on one PMU. The sources are tried in the order of their cost, so that no list
// is read unless a name needs it.
#pragma once

#include "events/parse.h"

enum cy_name_source {
	CY_NAMES_OF_SYSFS,
	CY_NAMES_BUILT_IN, // generic, cache, software and tool events
	CY_NAMES_OF_VENDOR,
	CY_NAMES_OF_LIBPFM,
	CY_NAMES_OF_OFFCORE, // made of requests and responses
	CY_NAME_SOURCES
};

struct cy_lookup {
	struct cy_event_context *context;
	const char *text;    // all that is being parsed, for errors
	struct cy_text name; // a part of it
	bool needs_raw_code; // its fields are to be changed, which a generic code does not allow
};

struct cy_meaning {
	struct cy_event_spec spec; // all but its names and what `terms` will give
	const char *terms;	   // null if the name means nothing here
};

// An event of that PMU which has no codes yet.
struct cy_meaning cy_plain_meaning(struct cy_pmu *pmu);

struct cy_error *cy_look_up(const struct cy_lookup *lookup, enum cy_name_source source,
			    struct cy_pmu *pmu, struct cy_meaning *ret);

// Indexed by enum cy_tool_event, and ended by a null after the first.
extern const char *const cy_tool_event_names[];
