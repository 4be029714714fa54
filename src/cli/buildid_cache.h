// What `buildid-cache` and `archive` share.
#pragma once

#include "symbols/cache_perf.h"

// Stores a binary under a root of perf's layout, with its debug file if it has one. Sets *found.
struct cy_error *cy_store_binary(const char *root, struct cy_cached binary, bool *found);
