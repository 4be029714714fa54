// The page's panels on memory levels, contended cache lines and mispredicted branches. Each is what
// a command of its own shows, made by reading the recording again.
#pragma once

#include "base/json.h"
#include "cli/input.h"

// Adds the members "memory", "memory_functions", "sharing" and "branches" to the open object, each
// only if an input has such data. One holds its command's JSON as the string "document", or else a
// "problem". If an input cannot be read again, there is just "read_once".
struct cy_error *cy_panels_write(struct cy_json *json, const struct cy_input_settings *settings);
// Whether the header is that of a recording with memory accesses or branches.
bool cy_panels_apply(const struct cy_header *header, const struct cy_input_settings *settings);
