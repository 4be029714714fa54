// What this user can measure on this machine. Each check tries the thing itself, since a setting or
// a file in sysfs says little about a container, a hypervisor or a security policy.
#pragma once

#include "events/context.h"

// Zero it, and deinitialise its members.
struct cy_examination {
	struct cy_event_context context;
	struct cy_arena arena;
	const char *detail; // what the last check that passed has to add, or null
};

struct cy_check {
	const char *name;    // JSON has it, so it never changes
	const char *purpose; // what it is needed for
	// The error is what is in the way, and its advice the remedy.
	struct cy_error *(*probe)(struct cy_examination *examination);
};

extern const struct cy_check cy_checks[]; // a zeroed row ends it
