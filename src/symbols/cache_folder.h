// Where the cache lives and how large it may grow. An entry is a folder, whose time of change says
// when it was last used: the times of its files may be those of a binary that it links to.
#pragma once

#include <limits.h>

#include "base/error.h"

// Whether the folder exists and is this user's alone.
bool cy_cache_folder_find(char path[PATH_MAX]);
struct cy_error *cy_cache_folder_make(char path[PATH_MAX]);

// In bytes.
struct cy_error *cy_cache_folder_limit(uint64_t *ret);
// Removes entries, those used longest ago first, until the rest fit.
void cy_cache_folder_trim(const char *path, uint64_t limit);
