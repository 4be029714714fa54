// Errors are values. A function that can fail returns null, or an error that says what failed,
// where, and what to do about it; the caller owns that error. Only the command line prints one.
#pragma once

#include "base/macros.h"

enum cy_error_kind {
	CY_ERROR_FAILED,
	CY_ERROR_USAGE,	  // the request itself is wrong
	CY_ERROR_DAMAGED, // the input is broken, but what was delivered before this is good
};

struct cy_error {
	enum cy_error_kind kind;
	int errnum; // the errno behind it, or 0
	char *message;
	char *advice; // the remedy, or null
};

// Shared and never changed, so that running out of memory can be reported without any.
extern struct cy_error cy_error_no_memory;

#define CY_ERROR_MAKER(text) \
	__attribute__((returns_nonnull)) CY_MUST_USE CY_PRINTF(text, (text) + 1)

CY_ERROR_MAKER(1) struct cy_error *cy_error_new(const char *format, ...);
CY_ERROR_MAKER(1) struct cy_error *cy_error_usage(const char *format, ...);
CY_ERROR_MAKER(1) struct cy_error *cy_error_damaged(const char *format, ...);
// The message is followed by ": " and the system's text for errnum.
CY_ERROR_MAKER(2) struct cy_error *cy_error_system(int errnum, const char *format, ...);
// Puts context and ": " in front of the message.
CY_ERROR_MAKER(2) struct cy_error *cy_error_wrap(struct cy_error *err, const char *format, ...);
CY_ERROR_MAKER(2) struct cy_error *cy_error_advise(struct cy_error *err, const char *format, ...);

void cy_error_destroy(struct cy_error *err);
CY_DEFINE_AUTO(cy_error);

// Of two outcomes, keeps the first error: for clean-up that must run after a failure, too.
CY_MUST_USE struct cy_error *cy_error_first(struct cy_error *first, struct cy_error *second);

// Returns from the calling function if `call` fails.
#define CY_TRY(call)                              \
	do {                                      \
		struct cy_error *tried_ = (call); \
		if (CY_UNLIKELY(tried_))          \
			return tried_;            \
	} while (0)

// The same for calls that answer null or false when memory runs out.
#define CY_TRY_ALLOC(result)                        \
	do {                                        \
		if (CY_UNLIKELY(!(result)))         \
			return &cy_error_no_memory; \
	} while (0)
