// Puts the events of metrics into a list. A ratio is exact only if its events count at the same
// times, so each metric's core events become one group, and metrics share a group while the planner
// says that it still fits. Events that are too many for a group, or that the vendor says not to
// group, stand alone and take turns. So do those of other PMUs.
#pragma once

#include "events/metrics.h"
#include "schedule/plan.h"

// Call it once, after choosing and after parsing the user's own events, which metrics may share.
// Appends to the list, and sets each metric's `events`, `shown_on` and `split`.
struct cy_error *cy_metric_groups_add(struct cy_metrics *set, struct cy_event_list *list,
				      const struct cy_plan_machine *machine);
