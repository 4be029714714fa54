// Adds profiles that have the same options to one another. Events are matched by name. Functions
// are matched by their object's name and their own, so a rebuilt or relocated one stays one frame,
// with the offset and binary of the first. Places without a symbol are matched within a build only.
#pragma once

#include "profile/profile.h"

// `whole` is the first profile as it was counted; it can be shown between any two additions.
struct cy_merger {
	struct cy_profile *whole;
	struct cy_frame_map firsts; // by all that builds have in common
	size_t frames_indexed;
};

struct cy_error *cy_merger_add(struct cy_merger *merger, const struct cy_profile *part);
// The profile stays the caller's.
void cy_merger_deinit(struct cy_merger *merger);
