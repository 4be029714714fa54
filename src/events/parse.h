// Turns the text of `-e` into attrs: a comma list of generic, cache, software and rNNN events, each
// with optional modifiers after a colon. An attr holds only what the text said; how to count or
// sample the event is for the caller to add.
#pragma once

#include "abi/attr.h"
#include "base/arena.h"

struct cy_event_spec {
	const char *name; // as it was written
	struct cy_attr attr;
	bool levels_chosen; // by u, k or h, so a fallback must not change them
	bool most_precise;  // P: raise precise_ip as far as the event still opens
	bool read_group;    // S: samples carry the counter's value
	bool weak_group;    // W
};

CY_DEFINE_VEC(cy_event_spec_vec, struct cy_event_spec);

// Zeroed, it is empty.
struct cy_event_list {
	struct cy_arena arena;
	struct cy_event_spec_vec specs;
};

// Appends to the list. A mistake gives a usage error whose advice points at it, and adds nothing.
struct cy_error *cy_event_list_parse(struct cy_event_list *list, const char *text);
void cy_event_list_deinit(struct cy_event_list *list);
