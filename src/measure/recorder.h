// The recorder copies a sampler's rings to a recording. It sleeps until a ring is half full, and
// writes from the ring itself. In order: create, start, run, finish.
#pragma once

#include "measure/sampler.h"
#include "measure/workload.h"

struct cy_recorder_options {
	const char *path; // "-" for standard output
	struct cy_target_request target;
	struct cy_sampling sampling;
	struct cy_workload *workload; // held at its gate, or null; the recording ends with it
	char *const *command_line;    // for the header
	bool fill_cache;	      // keep the sampled binaries
	struct cy_warnings *warnings;
};

struct cy_recorded {
	uint64_t samples, lost, bytes;
	uint64_t trace_bytes,
		trace_gaps; // of SPE's packets; a gap is a time that its ring was full
	bool ring_filled;   // if not, larger rings would have saved nothing
};

struct cy_recorder;

// What the options point to must outlive the recorder.
struct cy_error *cy_recorder_create(const struct cy_recorder_options *options,
				    struct cy_recorder **ret);
void cy_recorder_destroy(struct cy_recorder *recorder);
CY_DEFINE_AUTO(cy_recorder);

// Starts sampling and the workload. Only if that works is an earlier file displaced.
struct cy_error *cy_recorder_start(struct cy_recorder *recorder);
// Returns when the workload has ended, all sampled threads have, or `stop_fd` is readable.
struct cy_error *cy_recorder_run(struct cy_recorder *recorder, int stop_fd);
struct cy_error *cy_recorder_finish(struct cy_recorder *recorder, struct cy_recorded *ret);
