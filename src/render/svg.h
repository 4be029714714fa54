// A flame graph as a plain SVG picture, one graph for each event. It has no script and loads
// nothing, so trackers accept it; a frame's whole name and its figures are its tooltip.
#pragma once

#include "base/out.h"
#include "profile/profile.h"

// The profile wants `with_stacks`; a sample without a stack is drawn as its function alone. If the
// profile has the key comm, commands are the outermost frames. The title may be null.
struct cy_error *cy_render_svg(struct cy_out *out, const struct cy_profile *profile,
			       const char *title);
