// Finds what one written event stands for: an event on each PMU that has it, or each tracepoint
// that its glob matches. Modifiers and groups are left to the caller.
#pragma once

#include "events/parse.h"
#include "events/syntax.h"

// Appends at least one spec, or fails. `event` points into `text`; new names go in the arena.
struct cy_error *cy_resolve_event(struct cy_event_context *context, const char *text,
				  const struct cy_written_event *event, struct cy_arena *arena,
				  struct cy_event_spec_vec *specs);
