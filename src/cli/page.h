// The HTML page, as `report --html` and `profile` write it.
#pragma once

#include <sys/types.h>

#include "cli/input.h"
#include "profile/profile.h"

// Reads the inputs and writes their page to `path`, or for "-" to standard output. Of `wishes`,
// only `kind` and `with_inlined` count. A `mode` of 0 stands for what the umask allows. A damaged
// input gets the page of its whole samples, and then its error is returned.
struct cy_error *cy_write_page(const struct cy_input_settings *input,
			       const struct cy_profile_options *wishes, const char *path,
			       mode_t mode);
