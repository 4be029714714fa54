// Turns groups as they were written into groups that a kernel accepts. One that spans hardware PMUs
// becomes a group on each. Top-down events, which are fractions of the `slots` counter, get that as
// their leader, and those written in no group share one.
#pragma once

#include "events/parse.h"
#include "events/syntax.h"

// Appends the events to the list, with their leaders and items. On entry an event's `leader` is its
// group in `written`, counted from 1, or 0, and its `item` is the index of the item's first event.
struct cy_error *cy_arrange_groups(struct cy_event_list *list,
				   const struct cy_event_spec_vec *events,
				   const struct cy_written_group_vec *written);
