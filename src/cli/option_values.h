// What several commands do with their options once the parser has found them: read a value of a
// common kind, and look for one that does not go with another.
#pragma once

#include "base/error.h"

// A whole number of 1 or more.
struct cy_error *cy_parse_count(const char *value, uint64_t *ret);
// The value of -M.
struct cy_error *cy_parse_syntax(const char *name, bool *is_intel);
// The value of --stdio-color, which is null if that was not given, for standard output.
struct cy_error *cy_choose_colour(const char *when, bool *ret);

struct cy_given_option {
	const char *name;
	bool given;
};

// The name of the first that was given, or null.
const char *cy_first_given(const struct cy_given_option *options, size_t count);
// A usage error if any of them was given beside the option of that name.
struct cy_error *cy_check_excluded(const char *name, const struct cy_given_option *options,
				   size_t count);
