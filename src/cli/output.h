// What the commands that make a file out of recordings share.
#pragma once

#include "cli/input.h"

// Says, before any work, why the file that `option` names must not or cannot be replaced. With its
// name forgotten, as in `report --html *.data`, it would be the first recording. "-" always passes.
struct cy_error *cy_check_output(const char *option, const char *path,
				 const struct cy_input_settings *inputs);
