// Where lists wait until all of them are known to be good. A stage holds only folders and regular
// files that it made itself, and only one exists for a data folder at a time.
#pragma once

#include "events/vendor_map.h"

#define CY_STAGE_INTEL "perfmon"
#define CY_STAGE_LINUX "pmu-events"

// Zeroed, it may be deinitialised.
struct cy_stage {
	struct cy_arena arena;
	const char *folder; // of the installed lists
	const char *path;   // its own, once it holds the lock
	int lock;
	size_t files, bytes;
};

struct cy_error *cy_stage_init(struct cy_stage *stage, const char *folder);
// Removes whatever was not committed.
void cy_stage_deinit(struct cy_stage *stage);

// Checks a list or a map file and writes it to LAYOUT/PATH. `origin` is its name in errors.
struct cy_error *cy_stage_add(struct cy_stage *stage, const char *layout, const char *path,
			      struct cy_text contents, const char *origin);
// The same for a file of a folder. One that does not exist is passed over.
struct cy_error *cy_stage_copy(struct cy_stage *stage, const char *layout, const char *path,
			       const char *from);
// Each layout that the stage has replaces the installed one.
struct cy_error *cy_stage_commit(struct cy_stage *stage);
