// The difference of two profiles as perf's table, with the error of each change, or as JSON.
#pragma once

#include "base/out.h"
#include "profile/difference.h"

struct cy_diff_style {
	enum cy_computation computation;
	const char *separator; // null to align the columns
	bool with_periods;
	bool quiet; // rows alone
	bool colour;
};

void cy_render_diff(struct cy_out *out, const struct cy_difference *difference,
		    const struct cy_diff_style *style);
void cy_render_diff_json(struct cy_out *out, const struct cy_difference *difference);

// "grew" or "shrank" for a significant change, else "displaced" or "noise".
const char *cy_change_verdict(const struct cy_change *change);
