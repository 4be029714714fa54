// The names of a recording's finished files, and the removal of the oldest.
#pragma once

#include <limits.h>

#include "base/error.h"
#include "base/vec.h"

// Zeroed, it has none.
struct cy_rotation {
	struct cy_string_vec paths; // owned, oldest first; empty if there is no limit
	uint64_t last_stamp;	    // in hundredths of a second
};

void cy_rotation_deinit(struct cy_rotation *rotation);

// Renames a file as perf does, to PATH.YYYYMMDDhhmmsscc, but never over another. Then removes the
// oldest that were added until at most `most` are left, unless that is 0.
struct cy_error *cy_rotation_add(struct cy_rotation *rotation, const char *path, uint64_t most,
				 char name[PATH_MAX]);
