// An attr's fields by name. As text, those that are zero are left out, but for type and config.
#pragma once

#include "abi/attr.h"
#include "base/json.h"

// Writes "FIELD`equals`VALUE" with `separator` between the fields: ": " and ", " give perf's
// `evlist -v`. `pmu` is the machine's name for the attr's type, or empty.
void cy_render_attr(struct cy_out *out, const struct cy_attr *attr, struct cy_text pmu,
		    const char *equals, const char *separator);
// An object with every field. Masks and configs are strings in hex; sets of bits, arrays of names.
void cy_render_attr_json(struct cy_json *json, const char *key, const struct cy_attr *attr);
