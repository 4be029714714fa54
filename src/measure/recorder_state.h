// What the recorder's parts share: recorder.c begins and ends files, recorder_flow.c moves records
// from the rings to them, and recorder_run.c decides when.
#pragma once

#include "measure/history.h"
#include "measure/live.h"
#include "measure/recorder.h"
#include "measure/recorder_file.h"
#include "measure/rotation.h"
#include "measure/spe_trace.h"

struct cy_recorder {
	struct cy_recorder_options options;
	struct cy_target target;
	struct cy_sampler sampler;
	struct cy_spe_trace trace;
	struct cy_header header;
	struct cy_live *live;	   // or null
	bool live_is_past_start;   // it has given back the start-up records
	struct cy_history history; // only if there will be more files
	struct cy_rotation rotation;
	struct cy_recorded recorded; // its counts are those of the finished files
	uint64_t lost_before;	     // what their LOST records told
	struct cy_recorder_file file;
	uint8_t spare[CY_RECORD_MAX_SIZE];
};

// Writes the kernel's maps and the tasks that already run.
struct cy_error *cy_recorder_write_start(struct cy_recorder *recorder);
// One round. Rings that overwrite themselves keep their samples unless the file is about to end.
struct cy_error *cy_recorder_drain(struct cy_recorder *recorder, bool file_ends);
// The last round, when sampling is off.
struct cy_error *cy_recorder_drain_for_good(struct cy_recorder *recorder);
struct cy_error *cy_recorder_switch_file(struct cy_recorder *recorder);
bool cy_recorder_samples_the_kernel(const struct cy_recorder *recorder);
