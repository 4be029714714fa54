// What a recording says about the machine and the session, as `report --header` shows it.
#pragma once

#include "base/json.h"
#include "perfdata/header.h"

// Comment lines, from one "# ========" to the other and a bare "#". `full` adds the long tables of
// topology.
void cy_render_header(struct cy_out *out, const struct cy_header *header, bool full);
// Writes members into an object that is open.
void cy_render_header_json(struct cy_json *json, const struct cy_header *header);
