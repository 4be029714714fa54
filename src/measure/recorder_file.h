// One file of a recording, or its stream: the records, and the features that follow from them.
#pragma once

#include "measure/census.h"
#include "measure/ring.h"
#include "perfdata/writer.h"

struct cy_recorder_file {
	struct cy_writer writer;
	struct cy_census *census;
	bool no_build_ids;	       // set by the owner: the header is to have none
	uint64_t checkpoint_size;      // the writer's, at the last one
	struct cy_binary_vec binaries; // those that the header has ids of
	size_t binaries_sampled;       // how many those were chosen from
	uint64_t next_roll_call;       // when to look for more
	uint64_t sample_times[2];      // the header borrows these
	uint8_t spare[CY_RECORD_MAX_SIZE];
};

// The header is borrowed. Needs cy_recorder_file_deinit() even if it fails.
struct cy_error *cy_recorder_file_init(struct cy_recorder_file *file, const char *path,
				       struct cy_header *header);
void cy_recorder_file_deinit(struct cy_recorder_file *file);

// The header's events must be complete. `unseen_code`: samples have frames that they do not list.
struct cy_error *cy_recorder_file_begin(struct cy_recorder_file *file, int compression,
					bool unseen_code);
struct cy_error *cy_recorder_file_append(struct cy_recorder_file *file, struct cy_ring_span span);
// Whatever happens next, the file has what was appended so far.
struct cy_error *cy_recorder_file_checkpoint(struct cy_recorder_file *file);
struct cy_error *cy_recorder_file_finish(struct cy_recorder_file *file);
// After any failure: saves what can be saved, and returns the error with advice that says so.
struct cy_error *cy_recorder_file_abandon(struct cy_recorder_file *file, struct cy_error *err);
