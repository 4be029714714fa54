// Adds up profiles that have the same options. Events are matched by name. Functions are matched by
// their object's name and their own, so a rebuilt or relocated one stays one frame, with the offset
// and the binary of the first. Places without a symbol are matched within a build only.
#pragma once

#include "profile/profile.h"

struct cy_merger {
	struct cy_profile *whole;   // starts empty, without an origin; it stays the caller's
	struct cy_frame_map firsts; // by what all copies of a place have in common
	bool only_sampled; // cells without samples are left out, and all that no other cell uses
};

struct cy_error *cy_merger_add(struct cy_merger *merger, const struct cy_profile *part);
void cy_merger_deinit(struct cy_merger *merger);
