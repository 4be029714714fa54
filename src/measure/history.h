// The kernel tells of a task's name and maps once. A history keeps those records, so that each file
// of a recording that is divided can begin with all that still matters.
#pragma once

#include "abi/record.h"
#include "base/vec.h"

CY_DEFINE_VEC(cy_history_bytes, uint8_t);

// Zeroed, it is empty.
struct cy_history {
	struct cy_history_bytes records;
};

void cy_history_deinit(struct cy_history *history);

// Ignores records of other kinds.
struct cy_error *cy_history_note(struct cy_history *history, const struct cy_record *record);
// Forgets tasks that have ended, unless one that lives has its name or maps from them.
struct cy_error *cy_history_prune(struct cy_history *history);
