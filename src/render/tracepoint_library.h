// libtraceevent, loaded on first use. Its plugins are never loaded.
//
// The library takes formats and data for the kernel's own, and crashes on some that are not. So
// each format is first tried in a child process, and the data is handed over in a buffer that no
// 16-bit offset and size can leave.
#pragma once

#include "perfdata/tracing.h"
#include "replay/replay.h"

struct cy_trace_library;
struct tep_event;

struct cy_error *cy_trace_library_create(const struct cy_tracing *tracing, struct cy_replay *replay,
					 struct cy_trace_library **ret);
void cy_trace_library_destroy(struct cy_trace_library *library);
CY_DEFINE_AUTO(cy_trace_library);

// Null if the library cannot be trusted with the format.
struct tep_event *cy_trace_library_parse(struct cy_trace_library *library,
					 const struct cy_tracepoint_format *format);

// The text is valid until the next call. False if the data is another tracepoint's, or the library
// does not understand the format's expression.
bool cy_trace_library_print(struct cy_trace_library *library, struct tep_event *event,
			    const struct cy_hit *hit, struct cy_text *ret);
