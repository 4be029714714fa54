// The kernel's tracepoints, as tracefs lists them. TRACEFS_PATH moves it.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// The folder where tracefs is mounted. The error says how to mount it, or who may read it.
struct cy_error *cy_tracefs(const char **ret);

// Appends "system:event" for each tracepoint that the two globs match, in order.
struct cy_error *cy_list_tracepoints(struct cy_arena *arena, const char *systems,
				     const char *events, struct cy_string_vec *names);

// The config of the tracepoint that is called "system:event".
struct cy_error *cy_tracepoint_id(const char *name, uint64_t *ret);
