#include "cli/option_values.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/messages.h"

struct cy_error *cy_parse_count(const char *value, uint64_t *ret)
{
	if (!cy_text_to_number(cy_text_of(value), ret) || !*ret)
		return cy_error_usage("'%s' is not a whole number of 1 or more", value);
	return NULL;
}

struct cy_error *cy_parse_syntax(const char *name, bool *is_intel)
{
	*is_intel = cy_text_is_nocase(cy_text_of(name), "intel");
	if (*is_intel || cy_text_is_nocase(cy_text_of(name), "att"))
		return NULL;
	return cy_error_usage("'%s' is neither att nor intel", name);
}

struct cy_error *cy_choose_colour(const char *when, bool *ret)
{
	if (!when || strcmp(when, "auto") == 0)
		*ret = cy_wants_colour(STDOUT_FILENO);
	else if (!*when || strcmp(when, "always") == 0)
		*ret = true;
	else if (strcmp(when, "never") == 0)
		*ret = false;
	else
		return cy_error_usage("--stdio-color: '%s' is not always, never or auto", when);
	return NULL;
}

const char *cy_first_given(const struct cy_given_option *options, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (options[i].given)
			return options[i].name;
	return NULL;
}

struct cy_error *cy_check_excluded(const char *name, const struct cy_given_option *options,
				   size_t count)
{
	const char *other = cy_first_given(options, count);
	return other ? cy_error_usage("%s and %s exclude each other", name, other) : NULL;
}
