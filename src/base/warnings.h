// What the user should hear although the work goes on: lost samples, a stale binary, a skipped
// trace. The library says it here, and whoever owns the sink decides where the words go.
#pragma once

#include "base/macros.h"

struct cy_warnings {
	void (*say)(struct cy_warnings *warnings, const char *text);
};

// The text is one line without a final newline. A null sink hears nothing.
CY_PRINTF(2, 3) void cy_warn(struct cy_warnings *warnings, const char *format, ...);
