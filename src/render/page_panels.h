// What the page's panels on memory and branches are drawn from: the JSON documents of `mem report
// --latency`, `c2c report` and `report --branch-summary`, cut to the rows that a reader can take
// in. Totals stay those of the whole. Each call leaves its subject cut too.
#pragma once

#include "profile/report.h"
#include "render/branch_views.h"
#include "render/sharing.h"

// The report is one for cy_latencies_of(); the heaviest values of its first key are kept.
struct cy_error *cy_render_latency_panel(struct cy_out *out, struct cy_report *report, size_t most);
void cy_render_sharing_panel(struct cy_out *out, struct cy_sharing *sharing);
struct cy_error *cy_render_branch_panel(struct cy_out *out, struct cy_branch_summary *summary,
					struct cy_text architecture);
