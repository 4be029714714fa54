#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct cy_error cy_error_no_memory = { .errnum = ENOMEM, .message = (char *)"out of memory" };

// Formats the calling function's variable arguments. Null if memory runs out.
#define FORMAT_ARGUMENTS(format)                          \
	({                                                \
		char *text_;                              \
		va_list args_;                            \
		va_start(args_, format);                  \
		if (vasprintf(&text_, format, args_) < 0) \
			text_ = NULL;                     \
		va_end(args_);                            \
		text_;                                    \
	})

// Returns "context: detail" and frees the context. Null if memory runs out, or did before.
static char *join(char *context, const char *detail)
{
	char *joined = NULL;
	if (context && asprintf(&joined, "%s: %s", context, detail) < 0)
		joined = NULL;
	free(context);
	return joined;
}

static struct cy_error *make_error(enum cy_error_kind kind, int errnum, char *message)
{
	struct cy_error *err = message ? malloc(sizeof(*err)) : NULL;
	if (!err) {
		free(message);
		return &cy_error_no_memory;
	}
	*err = (struct cy_error){ .kind = kind, .errnum = errnum, .message = message };
	return err;
}

struct cy_error *cy_error_new(const char *format, ...)
{
	return make_error(CY_ERROR_FAILED, 0, FORMAT_ARGUMENTS(format));
}

struct cy_error *cy_error_usage(const char *format, ...)
{
	return make_error(CY_ERROR_USAGE, 0, FORMAT_ARGUMENTS(format));
}

struct cy_error *cy_error_damaged(const char *format, ...)
{
	return make_error(CY_ERROR_DAMAGED, 0, FORMAT_ARGUMENTS(format));
}

struct cy_error *cy_error_system(int errnum, const char *format, ...)
{
	char buffer[128];
	const char *reason = strerror_r(errnum, buffer, sizeof(buffer));
	return make_error(CY_ERROR_FAILED, errnum, join(FORMAT_ARGUMENTS(format), reason));
}

struct cy_error *cy_error_wrap(struct cy_error *err, const char *format, ...)
{
	if (err == &cy_error_no_memory)
		return err;
	char *message = join(FORMAT_ARGUMENTS(format), err->message);
	if (message) {
		free(err->message);
		err->message = message;
	}
	return err;
}

struct cy_error *cy_error_advise(struct cy_error *err, const char *format, ...)
{
	if (err == &cy_error_no_memory)
		return err;
	char *advice = FORMAT_ARGUMENTS(format);
	free(err->advice);
	err->advice = advice;
	return err;
}

void cy_error_destroy(struct cy_error *err)
{
	if (!err || err == &cy_error_no_memory)
		return;
	free(err->message);
	free(err->advice);
	free(err);
}

struct cy_error *cy_error_first(struct cy_error *first, struct cy_error *second)
{
	if (!first)
		return second;
	cy_error_destroy(second);
	return first;
}
