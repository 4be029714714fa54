// Where a frame's code lives, which flame graphs show by colour.
#pragma once

#include "profile/frames.h"

enum cy_frame_place {
	CY_IN_PROGRAM,
	CY_IN_LIBRARY,
	CY_IN_KERNEL
};

static inline enum cy_frame_place cy_frame_place(const struct cy_frame *frame)
{
	if (frame->mode == CY_MODE_KERNEL || frame->mode == CY_MODE_GUEST_KERNEL)
		return CY_IN_KERNEL;
	const char *object = frame->object ?: "";
	bool is_library = cy_ends_with(object, ".so") || strstr(object, ".so.") ||
			  strcmp(object, "[vdso]") == 0;
	return is_library ? CY_IN_LIBRARY : CY_IN_PROGRAM;
}
