// Writes a new recording out of the records of another, whatever the layouts of the two: init,
// change the header, begin, keep records, finish, and publish the writer's output.
#pragma once

#include "perfdata/writer.h"

// Zeroed, it can be deinitialised. Not to be moved once initialised.
struct cy_copy {
	const struct cy_header *input;
	struct cy_header header;
	struct cy_writer writer;
	struct cy_out records;	       // that wait to be written
	struct cy_out build_ids;       // the table of a file
	struct cy_u64_vec trace_index; // the offset and size of each AUXTRACE record
	bool has_records;
};

// An input of the other byte order can be copied to a file only, and gains no build ids.
struct cy_error *cy_copy_init(struct cy_copy *copy, const struct cy_header *input,
			      const char *path);
void cy_copy_deinit(struct cy_copy *copy);

struct cy_error *cy_copy_begin(struct cy_copy *copy);
// The record is followed by its payload, if it has one.
struct cy_error *cy_copy_keep(struct cy_copy *copy, const struct cy_record *record);
// In a stream it holds for the maps that follow.
void cy_copy_add_build_id(struct cy_copy *copy, const struct cy_build_id_record *entry);
struct cy_error *cy_copy_finish(struct cy_copy *copy);

static inline bool cy_copy_is_stream(const struct cy_copy *copy)
{
	return copy->writer.output.is_stream;
}
