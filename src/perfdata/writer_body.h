// The body of a recording in the file layout, kept readable while it grows.
//
// The format wants the features directly after the records, which is where the next records belong.
// So those bytes of new records that would land on the last commit's features are held in memory,
// and the rest are written beyond, where no reader looks. A commit puts new features after them,
// and only then turns to what readers do see, in three writes that need no new space and each leave
// a valid file: the header without features, the held bytes, the new header.
#pragma once

#include "base/text.h"
#include "perfdata/header.h"

struct cy_file_section {
	uint64_t offset, size;
};

struct cy_file_header {
	uint64_t magic, size, attr_stride;
	struct cy_file_section attrs, data, event_types;
	uint64_t features[CY_FEATURE_BITS / 64];
};

_Static_assert(sizeof(struct cy_file_header) == CY_FILE_HEADER_SIZE, "the layout is perf's");

struct cy_body {
	int fd;
	struct cy_file_header header; // as the file has it, less the map of features
	struct cy_file_section tail;  // the features of the last commit
	uint8_t *held;		      // what is to take their place
};

void cy_body_deinit(struct cy_body *body);

// These set errno on failure, and the file is then still what the last commit made it.

// Moves *offset past what was written, even if that is not all.
bool cy_body_write(struct cy_body *body, uint64_t *offset, const void *bytes, size_t size);
// Makes the file a recording of the records before `end`. The tail is the table of the header's
// features, and their sections.
bool cy_body_commit(struct cy_body *body, uint64_t end, const struct cy_header *header,
		    struct cy_text tail);
// Cuts off whatever lies beyond the last commit.
bool cy_body_trim(const struct cy_body *body);

// For a file that cannot grow: the end of the last whole record before `written` that leaves room
// for a tail. It stops at a record that is not whole without what follows it.
uint64_t cy_body_last_fit(const struct cy_body *body, uint64_t written, size_t tail_size);
