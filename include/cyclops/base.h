// What all of libcyclops has in common. It never prints, exits or handles a signal.
//
// - A call that can fail returns null, or an error that the caller must destroy.
// - Handles are opaque, and for one thread at a time. Every _destroy() accepts null.
// - Options may be null. Otherwise zero them and set `size` to their sizeof: zero is each default.
// - Results are lent as const structs, to whose end a later release may add. Strings that are
//   passed in are copied.
#ifndef CYCLOPS_BASE_H
#define CYCLOPS_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The release of the library that is running, such as "0.1.0".
const char *cyclops_version(void);

struct cyclops_error;

enum cyclops_error_kind {
	CYCLOPS_ERROR_FAILED = 0,
	CYCLOPS_ERROR_USAGE = 1,   // the request itself is wrong
	CYCLOPS_ERROR_DAMAGED = 2, // the input is broken, but what was delivered is good
};

enum cyclops_error_kind cyclops_error_get_kind(const struct cyclops_error *error);
// The errno behind it, or 0.
int cyclops_error_get_errno(const struct cyclops_error *error);
const char *cyclops_error_get_message(const struct cyclops_error *error);
// The remedy, or null.
const char *cyclops_error_get_advice(const struct cyclops_error *error);
void cyclops_error_destroy(struct cyclops_error *error);

// Hears what a user should know although the work goes on, as one line without a newline.
typedef void cyclops_warn_fn(void *context, const char *text);

#ifdef __cplusplus
}
#endif

#endif
