// A recording, opened: its header, and the streams that hold its records. A file and a pipe have
// one stream, and a directory one for each of its files.
#pragma once

#include "base/file.h"
#include "perfdata/header.h"
#include "perfdata/stream.h"

struct cy_recording_part {
	struct cy_file file;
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

// Deinitialise it after a failure, too.
struct cy_error *cy_recording_init(struct cy_recording *recording, const char *path);
void cy_recording_deinit(struct cy_recording *recording);
