// The tracing data of a recording: copies of the tracefs files that say how to read its
// tracepoints' raw data. This splits the blob and reads each format's name and id, no more. All
// text points into the blob, and none of it ends in a NUL.
#pragma once

#include "perfdata/header.h"

// The blob starts with this, and then its version as text.
#define CY_TRACING_MAGIC "\x17\x08\x44tracing"

struct cy_tracepoint_format {
	struct cy_text system, name;
	uint64_t id;	     // the `config` of its events
	struct cy_text text; // the whole `format` file
};

CY_DEFINE_VEC(cy_tracepoint_format_vec, struct cy_tracepoint_format);

// Zeroed, it is empty.
struct cy_tracing {
	bool big_endian;
	unsigned long_size;
	uint32_t page_size;
	struct cy_text header_page, header_event; // the ring buffer's own formats
	struct cy_tracepoint_format_vec formats;  // by rising id; ftrace's own too
	struct cy_text kallsyms, printk_formats, saved_commands;
};

// Without tracing data, the result is empty. On damage, it keeps the formats that were whole.
struct cy_error *cy_tracing_init(struct cy_tracing *tracing, const struct cy_header *header);
void cy_tracing_deinit(struct cy_tracing *tracing);

// Null if the event is no tracepoint, or its format is missing.
const struct cy_tracepoint_format *cy_tracing_format_of(const struct cy_tracing *tracing,
							const struct cy_attr *attr);

// Names each tracepoint event "system:name". Damaged tracing data is no error here, since the
// samples can be read without it.
struct cy_error *cy_tracing_name_events(struct cy_header *header);

// Takes the name of the next field off a format's text, passing over those that all events have.
bool cy_tracepoint_take_field(struct cy_text *rest, struct cy_text *ret);
