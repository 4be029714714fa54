#include "api/boundary.h"

#include <inttypes.h>
#include <string.h>

enum {
	LARGEST_OPTIONS = 4096
};

const char *cyclops_version(void)
{
	return CY_VERSION;
}

static const struct cy_error *inside(const struct cyclops_error *error)
{
	return (const struct cy_error *)error;
}

enum cyclops_error_kind cyclops_error_get_kind(const struct cyclops_error *error)
{
	enum cy_error_kind kind = inside(error)->kind;
	return kind == CY_ERROR_USAGE	  ? CYCLOPS_ERROR_USAGE
	       : kind == CY_ERROR_DAMAGED ? CYCLOPS_ERROR_DAMAGED
					  : CYCLOPS_ERROR_FAILED;
}

int cyclops_error_get_errno(const struct cyclops_error *error)
{
	return inside(error)->errnum;
}

const char *cyclops_error_get_message(const struct cyclops_error *error)
{
	return inside(error)->message;
}

const char *cyclops_error_get_advice(const struct cyclops_error *error)
{
	return inside(error)->advice;
}

void cyclops_error_destroy(struct cyclops_error *error)
{
	cy_error_destroy((struct cy_error *)error);
}

struct cy_error *cy_api_copy_options(void *ours, size_t size, const void *theirs)
{
	if (!theirs)
		return NULL;
	size_t given = *(const size_t *)theirs;
	if (!given || given % sizeof(size_t) || given > LARGEST_OPTIONS)
		return cy_error_usage("the options' size is %zu, and must be their sizeof", given);
	for (size_t i = size; i < given; i++)
		if (((const char *)theirs)[i])
			return cy_error_usage("an option is set that libcyclops %s does not know",
					      CY_VERSION);
	memcpy(ours, theirs, CY_MIN(size, given));
	return NULL;
}

struct cy_error *cy_api_check_flags(uint64_t flags, uint64_t known)
{
	if (flags & ~known)
		return cy_error_usage("libcyclops %s does not know the flags %#" PRIx64, CY_VERSION,
				      flags & ~known);
	return NULL;
}

static void pass_on(struct cy_warnings *sink, const char *text)
{
	struct cy_api_warnings *warnings = CY_CONTAINER_OF(sink, struct cy_api_warnings, sink);
	warnings->warn(warnings->context, text);
}

struct cy_warnings *cy_api_warnings_init(struct cy_api_warnings *warnings, cyclops_warn_fn *warn,
					 void *context)
{
	*warnings = (struct cy_api_warnings){ { pass_on }, warn, context };
	return warn ? &warnings->sink : NULL;
}
