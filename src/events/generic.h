// The events that the kernel names on every machine: generic hardware events, software events and
// the combinations of a cache, an operation and a result. One table serves both directions.
#pragma once

#include "base/out.h"

struct cy_event_code {
	uint32_t type;
	uint64_t config;
};

// Letter case is ignored.
bool cy_generic_event_find(struct cy_text name, struct cy_event_code *ret);

// Returns false, having written nothing, if no such event exists.
bool cy_generic_event_write_name(struct cy_out *out, struct cy_event_code code);

// What a core PMU's `events` folder calls it, or "".
const char *cy_generic_event_sysfs_name(struct cy_event_code code);

// Calls `visit` with the name of each event, and with its alias if it has one. The name lasts only
// for the call.
void cy_generic_events_visit(void (*visit)(void *context, const char *name), void *context);
