// The result of `stat --compare`: a table for people, separated values, or one JSON object.
#pragma once

#include <math.h>

#include "base/out.h"
#include "measure/comparison.h"
#include "measure/reasons.h"

struct cy_comparison_view {
	const struct cy_comparison *comparison; // concluded, with at least one round
	const char *const *commands;		// one for each side
	uint64_t warmup;
	uint64_t rounds_wanted; // 0 for no limit
	bool by_shell;
	bool big_numbers;		  // text: group digits as the locale does
	const char *separator;		  // -x
	const struct cy_reasons *reasons; // JSON
};

void cy_render_comparison_text(struct cy_out *out, const struct cy_comparison_view *view);
void cy_render_comparison_csv(struct cy_out *out, const struct cy_comparison_view *view);
void cy_render_comparison_json(struct cy_out *out, const struct cy_comparison_view *view);

extern const char *const cy_finding_words[];

// As a percentage of A's mean. Not finite if that is 0.
static inline double cy_percent_of_a(const struct cy_quantity *quantity, double amount)
{
	return 100 * amount / fabs(quantity->sides[CY_RIVAL_A].mean);
}
