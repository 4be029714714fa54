// Writes a recording that perf 6.1 and later can read: begin, append records, finish. Records are
// not buffered, so they go from the caller's memory to the file in one copy.
//
// A file gets its features at each checkpoint and when it is finished; a stream gets them when it
// begins, and only the build ids at the end. EVENT_DESC is made here, from the header's events.
#pragma once

#include "base/out.h"
#include "perfdata/header.h"
#include "perfdata/writer_body.h"
#include "perfdata/writer_compress.h"
#include "perfdata/writer_output.h"

struct cy_writer {
	struct cy_output output;
	struct cy_header *header;
	uint64_t size; // all that was written
	uint32_t attr_size;
	struct cy_body body; // of a file
	struct cy_compressor compressor;
};

// The header stays the caller's. Needs cy_writer_deinit() even if it fails.
struct cy_error *cy_writer_init(struct cy_writer *writer, const char *path,
				struct cy_header *header);
void cy_writer_deinit(struct cy_writer *writer);

// Before the writer begins: all that is appended, but for marks, is to be compressed at this level
// of zstd's, or not at all for 0. perf cannot read AUXTRACE records that way.
struct cy_error *cy_writer_compress(struct cy_writer *writer, int level);
// The header's events and their ids must be complete.
struct cy_error *cy_writer_begin(struct cy_writer *writer);
struct cy_error *cy_writer_append(struct cy_writer *writer, const void *records, size_t size);
// Appends what an output to memory holds, and empties it.
struct cy_error *cy_writer_append_encoded(struct cy_writer *writer, struct cy_out *encoded);
// Appends a record with no body, such as FINISHED_ROUND.
struct cy_error *cy_writer_append_mark(struct cy_writer *writer, enum cy_record_type type);
// Between two records: makes the file a whole recording of all that was appended, which it stays
// until the next checkpoint, however the program ends.
struct cy_error *cy_writer_checkpoint(struct cy_writer *writer);
struct cy_error *cy_writer_finish(struct cy_writer *writer);
// In place of finishing, after a write has failed: keeps the last checkpoint, and as many later
// records as there is room for. False if there was no checkpoint.
bool cy_writer_salvage(struct cy_writer *writer);

// Makes a feature of what an output to memory holds, unless that is nothing, and empties it.
struct cy_error *cy_header_add_encoded(struct cy_header *header, enum cy_feature bit,
				       struct cy_out *encoded);
