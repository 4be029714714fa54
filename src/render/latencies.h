// `mem report --latency`: for each level its shares, percentiles and a small histogram.
#pragma once

#include "profile/latencies.h"

struct cy_error *cy_render_latencies(struct cy_out *out, const struct cy_report *report,
				     bool unicode);
struct cy_error *cy_render_latencies_json(struct cy_out *out, const struct cy_report *report);
