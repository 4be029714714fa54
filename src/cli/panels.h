// The page's panels on memory levels, contended cache lines and mispredicted branches. Each is what
// a command of its own shows, made by reading the recording again.
#pragma once

#include "base/json.h"
#include "cli/input.h"

// Adds the members "memory", "sharing" and "branches" to the open object: each only if the inputs
// have such data, and with just a "problem" if it could not be made.
struct cy_error *cy_panels_write(struct cy_json *json, const struct cy_input_settings *settings);
