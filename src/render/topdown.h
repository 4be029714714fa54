// The top-down tree for people: where the pipeline's slots went, each node under its parent and
// with a bar, and the path to the bottleneck marked.
#pragma once

#include "base/out.h"
#include "events/metrics.h"

// Draws those metrics of an evaluated set that are in the tree; nothing if there are none.
void cy_render_topdown(struct cy_out *out, const struct cy_metrics *set);
