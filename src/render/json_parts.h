// Shapes that the JSON documents of many views have.
#pragma once

#include "base/json.h"

// What is not known is null.
static inline void cy_json_count_if(struct cy_json *json, const char *key, bool known,
				    uint64_t count)
{
	if (known)
		cy_json_unsigned(json, key, count);
	else
		cy_json_null(json, key);
}

// The number of a CPU, a node or a process, which is negative if there is none.
static inline void cy_json_id(struct cy_json *json, const char *key, int id)
{
	cy_json_count_if(json, key, id >= 0, (uint64_t)id);
}

static inline void cy_json_strings(struct cy_json *json, const char *key,
				   const struct cy_string_vec *strings)
{
	cy_json_begin_array(json, key);
	CY_FOR_EACH(string, strings)
		cy_json_string(json, NULL, *string);
	cy_json_end_array(json);
}
