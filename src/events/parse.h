// Turns the text of `-e`, in perf's syntax, into attrs. One written event may become several: one
// for each core PMU of a hybrid CPU, each box of an uncore unit, each tracepoint of a glob. An attr
// holds only what the text said; how to count or sample the event is for the caller to add.
#pragma once

#include "abi/attr.h"
#include "events/context.h"

struct cy_vendor_event;

// What cyclops measures by itself. Such an event has no attr to open.
enum cy_tool_event {
	CY_TOOL_NONE,
	CY_TOOL_DURATION_TIME,
	CY_TOOL_USER_TIME,
	CY_TOOL_SYSTEM_TIME,
};

struct cy_event_spec {
	// As perf shows it: as written, or by its name= term; "cpu_core/cycles/" on a hybrid CPU.
	const char *name;
	const char *written; // the same for all events of one `item`
	const char *source;  // the very pointer that was parsed, to tell which -e it came from
	// attr.sample_period is 0 unless a period= or freq= term set it.
	struct cy_attr attr;
	// Never null. Software events, tracepoints, breakpoints and tool events have PMUs of those
	// names. Generic events have the core PMU, which is a made-up "cpu" if the machine has
	// none.
	struct cy_pmu *pmu;
	// Index of the group's leader, or the event's own. A group's members follow their leader.
	size_t leader;
	// Events whose counts add up to one written event share this: the index of the first.
	size_t item;
	const char *group_name; // of a leader written NAME{..}, else null
	const char *unit;	// or ""
	double scale; // a count times this is in that unit: 1e-6 and "msec" for the clocks
	uint64_t default_period;		    // the one that its list suggests, or 0
	const struct cy_vendor_event *vendor_event; // or null
	enum cy_tool_event tool;
	bool per_package;   // every CPU of a package reads the same counter
	bool snapshot;	    // the value is a level, so differences mean nothing
	bool per_core;	    // by the percore term: the threads of a core are summed
	bool renamed;	    // by a name= term
	bool implied;	    // not written: the `slots` that topdown events need as their leader
	bool levels_chosen; // by u, k or h, so a fallback must not change them
	bool most_precise;  // P: raise precise_ip as far as the event still opens
	bool read_group;    // S: samples carry the values of the group's counters
	bool weak_group;    // W: if the group does not open, its members may stand alone
};

CY_DEFINE_VEC(cy_event_spec_vec, struct cy_event_spec);

// Zeroed, it is empty. It points into the context that it was parsed in, which must outlive it.
struct cy_event_list {
	struct cy_arena arena;
	struct cy_event_spec_vec specs;
};

// Appends to the list. A mistake gives a usage error whose advice points at it, and adds nothing.
struct cy_error *cy_event_list_parse(struct cy_event_list *list, struct cy_event_context *context,
				     const char *text);
void cy_event_list_deinit(struct cy_event_list *list);

// How many events the group has that starts at this index: 1 for an event that stands alone.
static inline size_t cy_event_group_size(const struct cy_event_list *list, size_t leader)
{
	size_t end = leader + 1;
	while (end < list->specs.count && list->specs.items[end].leader == leader)
		end++;
	return end - leader;
}
