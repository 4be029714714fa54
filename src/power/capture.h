// A capture is a run of turbostat before anything was computed: a description, then its snapshots,
// and another description whenever CPUs came or went. An interval lies between two snapshots of one
// description. docs/captures.md has the format.
#pragma once

#include "base/warnings.h"
#include "power/snapshot.h"

//	create -> describe -> add, add, ... [-> describe -> add, add, ...] -> finish
struct cy_power_capture;

// `of_command` says that the run times a command, and does not print at intervals.
struct cy_error *cy_power_capture_create(const char *path, bool of_command,
					 struct cy_power_capture **ret);
void cy_power_capture_destroy(struct cy_power_capture *capture);
CY_DEFINE_AUTO(cy_power_capture);

// Call it once the meter has started: only wanted counters are saved, so want every one that a
// replay may show. The description must last while its snapshots are added.
struct cy_error *cy_power_capture_describe(struct cy_power_capture *capture,
					   const struct cy_power_description *description);
// The snapshot is in the file when this returns.
struct cy_error *cy_power_capture_add(struct cy_power_capture *capture,
				      const struct cy_power_snapshot *snapshot);
// Marks the capture as whole. Call it after an interrupt, too.
struct cy_error *cy_power_capture_finish(struct cy_power_capture *capture);

// A replay stands in for the meter:
//
//	create;
//	do {
//		description; make snapshots for it;
//		read, until the step is not CY_REPLAY_SNAPSHOT;
//	} while (step == CY_REPLAY_CHANGE);
struct cy_power_replay;

enum cy_power_replay_step {
	CY_REPLAY_SNAPSHOT, // the snapshot was filled
	CY_REPLAY_CHANGE,   // there is a new description, and the old one is gone
	CY_REPLAY_END,	    // also of a capture that was cut short, after a warning
};

// Reads up to the end of the first description. The file may be a pipe.
struct cy_error *cy_power_replay_create(const char *path, struct cy_warnings *warnings,
					struct cy_power_replay **ret);
void cy_power_replay_destroy(struct cy_power_replay *replay);
CY_DEFINE_AUTO(cy_power_replay);

bool cy_power_replay_is_of_command(const struct cy_power_replay *replay);
// A counter that was not saved is missing here, with that as its reason. The caller may change
// `wanted`. All of its strings are printable text.
struct cy_power_description *cy_power_replay_description(struct cy_power_replay *replay);
// The snapshot must have been made for the current description. It means nothing after any step
// but CY_REPLAY_SNAPSHOT.
struct cy_error *cy_power_replay_read(struct cy_power_replay *replay,
				      struct cy_power_snapshot *snapshot,
				      enum cy_power_replay_step *ret);
