// Profiles that come as text: the rows of `export --format ndjson`, as a query gives them back, and
// folded stacks. Both are a stack to a line. docs/fleet.md has the formats and their limits.
#pragma once

#include "profile/profile.h"

// Whether a file or a pipe starts as such text does, and so is no recording. It consumes nothing.
bool cy_import_recognizes(int fd);

// Reads to the end; the descriptor stays the caller's, and `name` is the file's. Keys and filters
// that need what the text does not have are refused. Destroy the result after an error too.
struct cy_error *cy_import(int fd, const char *name, const struct cy_profile_options *options,
			   const struct cy_filter_options *filter, struct cy_profile **ret);
