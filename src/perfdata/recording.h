// A recording, opened: its header, and the streams that hold its records. A file and a pipe have
// one stream, and a directory one for each of its files.
#pragma once

#include "base/file.h"
#include "perfdata/source.h"
#include "perfdata/stream.h"

struct cy_recording_part {
	struct cy_file file;
	struct cy_cursor records; // all of a file's
	struct cy_stream stream;
	const char *name; // for messages
};

CY_DEFINE_VEC(cy_recording_part_vec, struct cy_recording_part);

// Not to be moved once initialised.
struct cy_recording {
	struct cy_header header;
	struct cy_recording_part_vec parts;
	struct cy_chunk_vec passed; // what the streams have handed over
	uint64_t size;		    // of all parts; 0 if unknown
	int fd;
};

// The records that describe a recording come before any of these.
static inline bool cy_record_ends_start_up(const struct cy_record *record)
{
	return record->type == PERF_RECORD_SAMPLE || record->type == CY_RECORD_AUXTRACE ||
	       record->type == CY_RECORD_FINISHED_INIT;
}

// Deinitialise it after a failure, too.
struct cy_error *cy_recording_init(struct cy_recording *recording, const char *path);
void cy_recording_deinit(struct cy_recording *recording);

// As those of a source, for a recording whose size is known.
struct cy_error *cy_recording_preview(const struct cy_recording *recording,
				      struct cy_previewer *previewer);
void cy_recording_shed(const struct cy_recording *recording);
// Finds the records at a file's start that describe its hardware traces, and adds them to the
// header.
struct cy_error *cy_recording_describe_traces(struct cy_recording *recording);
