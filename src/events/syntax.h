// The grammar of `-e`, with no knowledge of what the names mean. All pieces point into the text,
// so that any later complaint can show its place.
//
//	list:  item, item, ...
//	item:  event | [NAME]{event, event, ...}[:modifiers]
//	event: NAME[:modifiers] | NAME/[term, term, ...]/[modifiers] | mem:ADDRESS[/LENGTH][:rwx]...
//	term:  NAME | NAME=VALUE | NAME='VALUE'
#pragma once

#include "base/text.h"
#include "events/modifiers.h"

struct cy_written_term {
	struct cy_text name;
	struct cy_text value; // its start is null if there is no "="
};

CY_DEFINE_VEC(cy_written_term_vec, struct cy_written_term);

struct cy_written_event {
	struct cy_text text; // all of it
	struct cy_text name; // an event's or a PMU's; it may have colons, as a tracepoint's does
	bool has_slashes;
	struct cy_text terms; // between them
	struct cy_text letters;
	struct cy_modifiers modifiers;
	size_t group; // index of its braces, counted from 1, or 0
	struct {
		uint64_t address, length;
		uint32_t access; // never 0 for a breakpoint
	} breakpoint;
};

struct cy_written_group {
	struct cy_text name, letters;
	struct cy_modifiers modifiers;
};

CY_DEFINE_VEC(cy_written_event_vec, struct cy_written_event);
CY_DEFINE_VEC(cy_written_group_vec, struct cy_written_group);

struct cy_syntax {
	struct cy_written_event_vec events;
	struct cy_written_group_vec groups;
};

// Needs cy_syntax_deinit() even if it fails.
struct cy_error *cy_syntax_init(struct cy_syntax *syntax, const char *text);
void cy_syntax_deinit(struct cy_syntax *syntax);

// Appends the terms of a list such as "event=0x3c,inv", which may be `text` or a part of it.
struct cy_error *cy_split_terms(const char *text, struct cy_text list,
				struct cy_written_term_vec *terms);
// `letters` is a part of `text`.
struct cy_error *cy_parse_modifiers(const char *text, struct cy_text letters,
				    struct cy_modifiers *ret);

// Puts the text, with a mark under the part at fault, in front of the error's advice.
struct cy_error *cy_point_at(const char *text, struct cy_text fault, struct cy_error *err);
