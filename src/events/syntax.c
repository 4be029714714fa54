#include "events/syntax.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

#include "base/out.h"

enum {
	SHOWN_AROUND_FAULT = 40,
	DEFAULT_BREAKPOINT_LENGTH = 4,
};

struct scanner {
	const char *text;
	const char *at;
	struct cy_syntax *syntax;
};

static struct cy_text between(const char *start, const char *end)
{
	return (struct cy_text){ start, (size_t)(end - start) };
}

// Returns the width of what it wrote. Every kind of blank becomes a space, to keep to one line.
static ptrdiff_t draw(struct cy_out *out, struct cy_text text)
{
	ptrdiff_t width = 0;
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = (unsigned char)text.start[i];
		cy_out_char(out, (char)(iscntrl(byte) ? ' ' : byte));
		width += (byte & 0xc0) != 0x80;
	}
	return width;
}

struct cy_error *cy_point_at(const char *text, struct cy_text fault, struct cy_error *err)
{
	const char *end = fault.start + fault.length;
	const char *start = fault.start - CY_MIN(fault.start - text, SHOWN_AROUND_FAULT);
	struct cy_text after = { end, strnlen(end, SHOWN_AROUND_FAULT) };
	CY_SCOPED(cy_out) picture;
	cy_out_init_memory(&picture);
	ptrdiff_t indent = draw(&picture, cy_text_of(start > text ? "..." : ""));
	indent += draw(&picture, between(start, fault.start));
	ptrdiff_t width = draw(&picture, fault);
	draw(&picture, after);
	cy_out_string(&picture, end[after.length] ? "...\n" : "\n");
	cy_out_repeat(&picture, ' ', indent);
	cy_out_char(&picture, '^');
	cy_out_repeat(&picture, '~', width - 1);
	if (err->advice)
		cy_out_printf(&picture, "\n%s", err->advice);
	return cy_error_advise(err, "%s", cy_out_contents(&picture).start);
}

static struct cy_error *mistake(const char *text, struct cy_text fault, const char *what,
				const char *hint)
{
	return cy_point_at(text, fault, cy_error_advise(cy_error_usage("%s", what), "%s", hint));
}

static struct cy_text here(const struct scanner *scanner)
{
	return (struct cy_text){ scanner->at, *scanner->at != '\0' };
}

static struct cy_text take_until(struct scanner *scanner, const char *stops)
{
	struct cy_text taken = { scanner->at, strcspn(scanner->at, stops) };
	scanner->at += taken.length;
	return cy_text_trim(taken);
}

static bool take_char(struct scanner *scanner, char wanted)
{
	while (isspace((unsigned char)*scanner->at))
		scanner->at++;
	bool found = *scanner->at == wanted;
	scanner->at += found;
	return found;
}

// The first `wanted` that is not between single quotes, or the end.
static const char *find_unquoted(struct cy_text text, char wanted)
{
	bool quoted = false;
	const char *at = text.start;
	for (; at < text.start + text.length && (quoted || *at != wanted); at++)
		quoted ^= *at == '\'';
	return at;
}

static struct cy_text unquoted(struct cy_text text)
{
	bool quoted =
		text.length >= 2 && *text.start == '\'' && text.start[text.length - 1] == '\'';
	return quoted ? (struct cy_text){ text.start + 1, text.length - 2 } : text;
}

struct cy_error *cy_split_terms(const char *text, struct cy_text list,
				struct cy_written_term_vec *terms)
{
	if (!cy_text_trim(list).length)
		return NULL;
	const char *end = list.start + list.length;
	for (const char *at = list.start; at <= end;) {
		const char *comma = find_unquoted(between(at, end), ',');
		const char *equals = find_unquoted(between(at, comma), '=');
		struct cy_written_term term = { cy_text_trim(between(at, equals)) };
		if (equals < comma)
			term.value = unquoted(cy_text_trim(between(equals + 1, comma)));
		if (!term.name.length)
			return mistake(text, term.name, "a term's name is missing",
				       "list terms as NAME=VALUE, with one comma between them");
		CY_TRY_ALLOC(cy_written_term_vec_push(terms, term));
		at = comma + 1;
	}
	return NULL;
}

struct cy_error *cy_parse_modifiers(const char *text, struct cy_text letters,
				    struct cy_modifiers *ret)
{
	*ret = (struct cy_modifiers){ 0 };
	for (const char *at = letters.start; at < letters.start + letters.length; at++) {
		struct cy_error *err = cy_modifiers_add(ret, *at, letters);
		if (err)
			return cy_point_at(text, (struct cy_text){ at, 1 }, err);
	}
	return NULL;
}

static bool has_only(struct cy_text text, const char *letters)
{
	return strspn(text.start, letters) >= text.length;
}

// Colons are also within names, so the last part is modifiers only if it looks like them.
static void split_off_modifiers(struct cy_written_event *event)
{
	struct cy_text name = event->name;
	const char *colon = memrchr(name.start, ':', name.length);
	if (!colon)
		return;
	struct cy_text letters = cy_text_trim(between(colon + 1, name.start + name.length));
	if (!has_only(letters, CY_MODIFIER_LETTERS))
		return;
	event->name = cy_text_trim(between(name.start, colon));
	event->letters = letters;
}

static struct cy_error *scan_terms(struct scanner *scanner, struct cy_written_event *event)
{
	const char *opening = scanner->at - 1;
	const char *closing = find_unquoted(cy_text_of(scanner->at), '/');
	if (!*closing)
		return mistake(scanner->text, cy_text_of(opening), "the closing slash is missing",
			       "terms stand between two slashes, as in cpu/event=0x3c/");
	event->has_slashes = true;
	event->terms = between(scanner->at, closing);
	scanner->at = closing + 1;
	take_char(scanner, ':');
	event->letters = take_until(scanner, ",{}");
	return NULL;
}

static struct cy_error *scan_number(struct scanner *scanner, const char *what, uint64_t *ret)
{
	struct cy_text digits = take_until(scanner, ",:/{}");
	if (cy_text_to_number(digits, ret))
		return NULL;
	return cy_point_at(
		scanner->text, digits,
		cy_error_advise(cy_error_usage("expected a breakpoint's %s", what),
				"write mem:ADDRESS[/LENGTH][:rwx], as in mem:0x601040/8:w"));
}

static struct cy_error *scan_access(struct scanner *scanner, uint32_t *ret)
{
	*ret = HW_BREAKPOINT_RW;
	if (scanner->at[0] != ':' || !scanner->at[1] || !strchr("rwx", scanner->at[1]))
		return NULL;
	scanner->at++;
	struct cy_text letters = take_until(scanner, ",:/{}");
	*ret = (memchr(letters.start, 'r', letters.length) ? HW_BREAKPOINT_R : 0) |
	       (memchr(letters.start, 'w', letters.length) ? HW_BREAKPOINT_W : 0) |
	       (memchr(letters.start, 'x', letters.length) ? HW_BREAKPOINT_X : 0);
	if ((size_t)__builtin_popcount(*ret) == letters.length)
		return NULL;
	return mistake(scanner->text, letters, "a breakpoint's access is r, w or x, each once",
		       "modifiers follow another colon, as in mem:0x1000:rw:u");
}

static struct cy_error *scan_breakpoint(struct scanner *scanner, struct cy_written_event *event)
{
	CY_TRY(scan_number(scanner, "address", &event->breakpoint.address));
	if (scanner->at[0] == '/' && isdigit((unsigned char)scanner->at[1])) {
		const char *start = ++scanner->at;
		CY_TRY(scan_number(scanner, "length", &event->breakpoint.length));
		if (!event->breakpoint.length)
			return mistake(scanner->text, between(start, scanner->at),
				       "a breakpoint's length cannot be 0", "it is 1, 2, 4 or 8");
	}
	CY_TRY(scan_access(scanner, &event->breakpoint.access));
	if (!event->breakpoint.length)
		event->breakpoint.length = event->breakpoint.access == HW_BREAKPOINT_X
						   ? sizeof(uint64_t)
						   : DEFAULT_BREAKPOINT_LENGTH;
	if (take_char(scanner, ':'))
		event->letters = take_until(scanner, ",{}");
	return NULL;
}

static struct cy_error *scan_event(struct scanner *scanner, size_t group)
{
	const char *start = scanner->at;
	struct cy_written_event event = { .name = take_until(scanner, ",/{}"), .group = group };
	if (*scanner->at == '{')
		return mistake(scanner->text, here(scanner), "unexpected '{' within a group",
			       "groups do not nest");
	if (event.name.length >= strlen("mem:") && strncasecmp(event.name.start, "mem:", 4) == 0) {
		scanner->at = event.name.start + strlen("mem:");
		CY_TRY(scan_breakpoint(scanner, &event));
	} else if (*scanner->at != '/') {
		split_off_modifiers(&event);
	}
	if (!event.name.length)
		return mistake(scanner->text, event.name, "an event's name is missing",
			       "list events with one comma between them");
	if (take_char(scanner, '/'))
		CY_TRY(scan_terms(scanner, &event));
	event.text = cy_text_trim(between(start, scanner->at));
	event.letters.start = event.letters.start ?: scanner->at;
	CY_TRY(cy_parse_modifiers(scanner->text, event.letters, &event.modifiers));
	CY_TRY_ALLOC(cy_written_event_vec_push(&scanner->syntax->events, event));
	return NULL;
}

static struct cy_error *scan_group(struct scanner *scanner, struct cy_text name)
{
	struct cy_written_group_vec *groups = &scanner->syntax->groups;
	const char *opening = scanner->at - 1;
	if (take_char(scanner, '}'))
		return mistake(scanner->text, between(opening, scanner->at), "a group is empty",
			       "write one as {cycles,instructions}");
	do
		CY_TRY(scan_event(scanner, groups->count + 1));
	while (take_char(scanner, ','));
	if (!take_char(scanner, '}'))
		return mistake(scanner->text, here(scanner), "expected '}' to close the group",
			       "write one as {cycles,instructions}, in quotes for the shell");
	struct cy_written_group group = { .name = name };
	if (take_char(scanner, ':')) {
		group.letters = take_until(scanner, ",{}");
		CY_TRY(cy_parse_modifiers(scanner->text, group.letters, &group.modifiers));
	}
	CY_TRY_ALLOC(cy_written_group_vec_push(groups, group));
	return NULL;
}

static struct cy_error *scan_item(struct scanner *scanner)
{
	const char *start = scanner->at;
	struct cy_text name = take_until(scanner, ",:/{}");
	if (take_char(scanner, '{'))
		return scan_group(scanner, name);
	scanner->at = start;
	return scan_event(scanner, 0);
}

struct cy_error *cy_syntax_init(struct cy_syntax *syntax, const char *text)
{
	*syntax = (struct cy_syntax){ 0 };
	struct scanner scanner = { text, text, syntax };
	do
		CY_TRY(scan_item(&scanner));
	while (take_char(&scanner, ','));
	if (!*scanner.at)
		return NULL;
	return mistake(text, here(&scanner), "unexpected text after an event",
		       "a comma comes between events, and a colon before a group's modifiers");
}

void cy_syntax_deinit(struct cy_syntax *syntax)
{
	cy_written_event_vec_deinit(&syntax->events);
	cy_written_group_vec_deinit(&syntax->groups);
}
