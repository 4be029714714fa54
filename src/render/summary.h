// A profile at a glance: its hottest functions, with bars, and its hottest paths.
#pragma once

#include "profile/profile.h"

struct cy_summary_style {
	size_t width; // of the terminal; longer lines are cut. 0 for no limit
	bool colour;
	bool unicode;
};

// What the profile must be made with.
struct cy_profile_options cy_summary_profile_options(void);

struct cy_error *cy_render_summary(struct cy_out *out, const struct cy_profile *profile,
				   const struct cy_summary_style *style);
