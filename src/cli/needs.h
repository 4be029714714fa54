// The binaries that a recording needs, for the commands that list or gather them.
#pragma once

#include "cli/input.h"
#include "profile/dependencies.h"

// Zeroed, it can be deinitialised.
struct cy_needs {
	struct cy_input input;
	struct cy_dependency_vec binaries;
};

// Of a damaged recording it warns, and gives what can be read.
struct cy_error *cy_needs_init(struct cy_needs *needs, const char *path);
void cy_needs_deinit(struct cy_needs *needs);

// For a caller that has opened `input` itself. After an error of kind CY_ERROR_DAMAGED, `binaries`
// has what could be read.
struct cy_error *cy_needs_find(struct cy_needs *needs, bool only_hit);
