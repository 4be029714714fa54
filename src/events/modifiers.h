// The letters after an event or a group, such as the "upp" of cycles:upp.
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct cy_event_spec;

// All of perf's, those that are refused too.
#define CY_MODIFIER_LETTERS "ukhGHIDepPSWbRX"

enum {
	CY_MOST_PRECISE = 3
};

struct cy_modifiers {
	unsigned letters;   // a bit for each of CY_MODIFIER_LETTERS
	unsigned precision; // how many are 'p'
};

// `all` is the text that the letter is from, for the error.
struct cy_error *cy_modifiers_add(struct cy_modifiers *modifiers, char letter, struct cy_text all);

// An event's own with its group's. The precision may exceed CY_MOST_PRECISE.
struct cy_modifiers cy_modifiers_join(struct cy_modifiers own, struct cy_modifiers group);

void cy_modifiers_apply(struct cy_modifiers modifiers, struct cy_event_spec *spec);
// Only D and e, which concern a group as a whole, and which the kernel takes from its leader.
void cy_modifiers_apply_to_leader(struct cy_modifiers group, struct cy_event_spec *leader);

// An event's name with the modifier u added, or null if memory runs out.
const char *cy_name_for_user_only(struct cy_arena *arena, const char *name);
