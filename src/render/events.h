// A recording's events and groups, as `evlist` and the header show them.
#pragma once

#include "base/json.h"
#include "perfdata/header.h"

// "NAME{leader,member}", or the bare name of an event that stands alone.
void cy_render_group(struct cy_out *out, const struct cy_header *header,
		     const struct cy_event *leader);
// The member "events" of an open object.
void cy_render_events_json(struct cy_json *json, const struct cy_header *header);
