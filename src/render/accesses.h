// `mem report -D`: a line for each sampled memory access.
#pragma once

#include "base/out.h"
#include "profile/filter.h"

struct cy_access_style {
	const char *separator;
	bool with_physical_address, with_page_size;
};

struct cy_error *cy_render_accesses(struct cy_out *out, struct cy_replay *replay,
				    const struct cy_filter *filter,
				    const struct cy_access_style *style);
