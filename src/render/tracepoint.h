// A tracepoint's raw data as text. The recording holds each tracepoint's format: a list of fields,
// and a C expression that prints them, which libtraceevent evaluates. Where that library is missing
// or cannot be trusted with the format or the data, the fields are listed as name=value instead.
#pragma once

#include "base/out.h"
#include "replay/replay.h"

struct cy_tracepoints;
struct cy_tracepoint;

// The replay gives the formats, and the names of kernel functions. It must outlive the result.
struct cy_error *cy_tracepoints_create(struct cy_replay *replay, struct cy_warnings *warnings,
				       struct cy_tracepoints **ret);
void cy_tracepoints_destroy(struct cy_tracepoints *tracepoints);

// Reads an event's format, so ask once for each. The result lives as long as `tracepoints`.
struct cy_error *cy_tracepoints_get(struct cy_tracepoints *tracepoints,
				    const struct cy_event *event, struct cy_tracepoint **ret);

void cy_tracepoint_write(struct cy_tracepoint *tracepoint, struct cy_out *out,
			 const struct cy_hit *hit);
