// Much of what is read about a machine may be missing, and that is an answer. A lack of memory must
// not pass for one.
#pragma once

#include <errno.h>

#include "base/arena.h"
#include "base/error.h"

// For an attempt whose failure is an answer: destroys the error, and returns one only if memory ran
// out. That one needs no destroying.
static inline struct cy_error *cy_only_shortage(struct cy_error *err)
{
	bool ran_out = err && err->errnum == ENOMEM;
	cy_error_destroy(err);
	return ran_out ? &cy_error_no_memory : NULL;
}

// For the result of cy_read_setting(), straight after the call.
static inline bool cy_setting_ran_out(const char *text)
{
	return !text && errno == ENOMEM;
}

// Declares an arena whose first page is on the stack, so a few short texts cannot fail to fit.
#define CY_STACK_ARENA(name)               \
	uint64_t name##_room[512] = { 0 }; \
	CY_SCOPED(cy_arena) name = { .next = (char *)name##_room, .left = sizeof(name##_room) }
