// c2c's report: perf's statistics and tables, and then what each line's sharing looks like.
#pragma once

#include "base/out.h"
#include "profile/sharing.h"

struct cy_sharing_style {
	int node_detail; // 0: a row's nodes; 1: with their shares; 2: with their CPUs
	bool full_symbols;
	bool without_source;
};

struct cy_error *cy_render_sharing(struct cy_out *out, const struct cy_sharing *sharing,
				   const struct cy_sharing_style *style);
void cy_render_sharing_json(struct cy_out *out, const struct cy_sharing *sharing);

// The parts of the report.
void cy_render_sharing_lines(struct cy_out *out, const struct cy_sharing *sharing);
struct cy_error *cy_render_sharing_rows(struct cy_out *out, const struct cy_sharing *sharing,
					const struct cy_sharing_style *style);
void cy_render_sharing_verdicts(struct cy_out *out, const struct cy_sharing *sharing);

// "false", "true", "mixed" or "unknown".
const char *cy_sharing_verdict_name(enum cy_sharing_verdict verdict);
// "0-3,8".
void cy_render_numbers(struct cy_out *out, struct cy_numbers numbers);
