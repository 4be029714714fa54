// The HTML page, as `report --html` and `profile` write it.
#pragma once

#include <sys/types.h>

#include "cli/input.h"
#include "profile/profile.h"

struct cy_page_settings {
	enum cy_switch source;
	mode_t mode; // of the file; 0 keeps an earlier one's, or follows the umask
};

// An option group, whose settings are a struct cy_page_settings: hand those to cy_write_page().
extern const struct cy_option cy_page_options[];

// Reads the inputs and writes their page to `path`, or for "-" to standard output. Of `wishes`,
// only `kind` and `with_inlined` count. A damaged input gets the
// page of its whole samples, and then its error is returned.
struct cy_error *cy_write_page(const struct cy_input_settings *input,
			       const struct cy_profile_options *wishes, const char *path,
			       const struct cy_page_settings *settings);
