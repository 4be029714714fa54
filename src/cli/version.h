// Which program this is. Called by a link named perf or turbostat, it answers as that one first.
#pragma once

#include "base/error.h"

// By the name that it was started with.
bool cy_is_called(const char *name);
struct cy_error *cy_print_version(bool with_build_options);
