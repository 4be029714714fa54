// The planner: which counters each event of a list may use, whether the kernel would count them all
// at once, and if not, why not and in how few passes. It opens nothing, so it can plan for any CPU.
//
//	struct cy_plan_machine machine;
//	CY_TRY(cy_plan_machine_init(&machine, context));
//	CY_SCOPED(cy_plan) plan = { 0 };
//	CY_TRY(cy_plan_init(&plan, &machine, &list));
#pragma once

#include "base/warnings.h"
#include "schedule/machine.h"

enum {
	CY_NO_PASS = -1,   // the event's group can never run
	CY_EVERY_PASS = -2 // its group is pinned, or takes no counter
};

// One for each spec of the list, in the same order.
struct cy_planned_event {
	// What the kernel permits. None for an event that needs no counter or is refused, and for
	// one whose PMU has an unknown number of them.
	cy_counters allowed;
	cy_counters forbidden; // those of them that the vendor's list does not permit
	int counter;	       // in its pass, or CY_NO_COUNTER
	bool paired;	       // it takes the next counter too
	int pass;	       // from 0, or one of the two above
	// With CY_NO_PASS, why, in plain words: the kernel refuses an event of the group, or the
	// group does not fit even alone. All members of the group have the same pointer.
	const char *obstacle;
	const char *caveat; // what the planner had to assume about the event, or null
};

// The counters of one PMU that the list uses.
struct cy_planned_pmu {
	const char *name;
	cy_counters counters; // none if their number is unknown
	int *watchdog;	      // for each pass, the counter that it holds, or CY_NO_COUNTER
};

struct cy_plan {
	struct cy_arena arena;
	struct cy_planned_event *events;
	size_t event_count;
	// To run a pass, open the groups that cy_plan_runs_in() it, in the list's order.
	size_t pass_count;   // at least 1
	size_t least_passes; // no plan has fewer; below pass_count if the search ran out of time
	bool fits;	     // one pass, and no event has an obstacle
	struct cy_string_vec reasons; // sentences that say why one pass is not enough
	struct cy_planned_pmu *pmus;
	size_t pmu_count;
	int *pmu_of; // for each event, its index in `pmus`, or -1 if it needs no counter
};

// A group that can never run is no error: its events get an obstacle, and the rest is planned.
// The zeroed plan needs cy_plan_deinit() even if this fails.
struct cy_error *cy_plan_init(struct cy_plan *plan, const struct cy_plan_machine *machine,
			      const struct cy_event_list *list);
void cy_plan_deinit(struct cy_plan *plan);

static inline bool cy_plan_runs_in(const struct cy_plan *plan, size_t event, size_t pass)
{
	return plan->events[event].pass == CY_EVERY_PASS || plan->events[event].pass == (int)pass;
}

// Whether these events, in this order, would be counted as one group. Their leaders are ignored,
// and nothing is searched or explained, so this is cheap enough to ask for each event of a metric.
bool cy_plan_group_fits(const struct cy_plan_machine *machine,
			const struct cy_event_spec *const *specs, size_t count);

// Warns of each event that the kernel may put on a counter that the vendor's list forbids.
void cy_plan_warn(const struct cy_plan *plan, const struct cy_plan_machine *machine,
		  const struct cy_event_list *list, struct cy_warnings *warnings);
