// The recorder copies a sampler's rings to a recording. It sleeps until a ring is half full or a
// quarter of a second has passed, writes from the ring itself, and leaves the file whole after each
// such round. In order: create, start, run, finish.
#pragma once

#include <limits.h>

#include "measure/control.h"
#include "measure/recorder_plan.h"
#include "measure/sampler.h"
#include "measure/workload.h"

struct cy_recorder_options {
	const char *path; // "-" for standard output
	struct cy_target_request target;
	struct cy_sampling sampling;
	struct cy_file_plan plan;
	struct cy_schedule schedule;
	struct cy_control *control;   // perhaps CY_NO_CONTROL
	struct cy_workload *workload; // held at its gate, or null; the recording ends with it
	char *const *command_line;    // for the header
	bool fill_cache;	      // keep the sampled binaries
	struct cy_warnings *warnings;
	struct cy_warnings *progress; // hears of finished files, and of sampling going on and off
};

// Of all files together.
struct cy_recorded {
	uint64_t samples, lost, bytes, files;
	uint64_t trace_bytes; // of SPE's packets
	uint64_t trace_gaps;  // how often their ring was full
	bool ring_filled;     // if not, larger rings would have saved nothing
	bool by_timer;	      // only clocks were sampled, and nothing else could drop their samples
	bool overrun;	      // a ring overwrote records that may have been names or maps
	bool reached_max_size;
	char last_path[PATH_MAX]; // empty unless it got a time in its name
};

struct cy_recorder;

// What the options point to must outlive the recorder.
struct cy_error *cy_recorder_create(const struct cy_recorder_options *options,
				    struct cy_recorder **ret);
void cy_recorder_destroy(struct cy_recorder *recorder);
CY_DEFINE_AUTO(cy_recorder);

// Starts sampling and the workload. Only if that works is an earlier file displaced.
struct cy_error *cy_recorder_start(struct cy_recorder *recorder);
// Returns when the workload has ended, all sampled threads have, the recording is as large as it
// may be, or `stop_fd` is readable. `switch_fd` is an eventfd that asks for the next file, or -1.
// If this or the next fails, the file keeps what it can.
struct cy_error *cy_recorder_run(struct cy_recorder *recorder, int stop_fd, int switch_fd);
struct cy_error *cy_recorder_finish(struct cy_recorder *recorder, struct cy_recorded *ret);
