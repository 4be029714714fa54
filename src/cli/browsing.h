// Whether a command shows its result in the browser, or writes it.
#pragma once

#include "base/error.h"

// An option that only text has.
struct cy_text_option {
	const char *name;
	bool given;
};

// It is an error if --tui was given with one of those options.
struct cy_error *cy_wants_browser(bool tui, const struct cy_text_option *options, size_t count,
				  bool *ret);
