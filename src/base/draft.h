// A draft is a file that gets its name only when it is whole. Until then it lies beside its target,
// under a hidden name with a random ending, and only its owner may read it.
#pragma once

#include <limits.h>

#include "base/macros.h"

// One that is all zero but for an `fd` of -1 can be deinitialised.
struct cy_draft {
	int fd;
	char target[PATH_MAX];	  // set it first
	char temporary[PATH_MAX]; // empty unless there is a file to remove
};

// Both answer false, with errno set, if they fail.
CY_MUST_USE bool cy_draft_open(struct cy_draft *draft);
// Closes the file, and puts it in the place of whatever has the target's name.
CY_MUST_USE bool cy_draft_publish(struct cy_draft *draft);
// Removes a file that was not published.
void cy_draft_deinit(struct cy_draft *draft);
