// A source gives records in the order in which they took effect, a batch at a time. A file, a pipe,
// a directory and the kernel's live rings all look alike through it.
#pragma once

#include "perfdata/header.h"

// Each item is a whole record, for cy_record_at(); an AUXTRACE record is followed by its payload.
// They are valid until the next batch is asked for.
struct cy_batch {
	const void *const *items;
	size_t count;
	uint64_t bytes_done, bytes_total; // progress; the total is 0 if unknown
};

// Callers embed this in their own state.
struct cy_previewer {
	// A lasting record stays valid as long as the source; any other only during the call.
	struct cy_error *(*see)(struct cy_previewer *previewer, const struct cy_record *record,
				bool lasting);
	bool done; // set it to see no more
};

struct cy_source {
	struct cy_header *header;
	// The batch after the last is empty. A damaged input gives every whole record first, and
	// then an error of kind CY_ERROR_DAMAGED.
	struct cy_error *(*next)(struct cy_source *source, struct cy_batch *ret);
	void (*destroy)(struct cy_source *source);

	// These two are null unless the source is a file. The first shows the records
	// as they were written, up to any damage, and takes nothing from the batches.
	struct cy_error *(*preview)(struct cy_source *source, struct cy_previewer *previewer);
	// Gives back the memory that reading lasting records took. They stay valid.
	void (*shed)(struct cy_source *source);
};

static inline void cy_source_destroy(struct cy_source *source)
{
	if (source)
		source->destroy(source);
}

CY_DEFINE_AUTO(cy_source);

// Opens a recording of any layout; "-" is standard input. Of a pipe, it reads the records that
// precede the first sample, so that the header is as good as whole. They are still delivered.
struct cy_error *cy_recording_open(const char *path, struct cy_source **ret);
