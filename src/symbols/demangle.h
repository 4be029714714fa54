// Turns the linker's names for C++ and Rust functions back into the programmer's.
#pragma once

#include "base/out.h"

enum cy_name_style {
	CY_NAME_MANGLED,
	CY_NAME_PLAIN,
	CY_NAME_WITH_PARAMETERS,
};

// Replaces the contents of `out`, which writes to memory. A name that is not mangled, or is
// mangled wrongly, comes out as it is.
void cy_demangle(struct cy_out *out, const char *name, enum cy_name_style style);
