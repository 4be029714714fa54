// What `buildid-cache` and `archive` share.
#pragma once

#include "cli/input.h"
#include "profile/dependencies.h"
#include "symbols/cache_perf.h"

// The binaries that a recording needs. Zeroed, it can be deinitialised.
struct cy_needs {
	struct cy_input input;
	struct cy_dependency_vec binaries;
};

// Of a damaged recording it warns, and gives what can be read.
struct cy_error *cy_needs_init(struct cy_needs *needs, const char *path);
void cy_needs_deinit(struct cy_needs *needs);

// Stores a binary under a root of perf's layout, with its debug file if it has one. Sets *found.
struct cy_error *cy_store_binary(const char *root, struct cy_cached binary, bool *found);
