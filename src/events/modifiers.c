#include "events/modifiers.h"

#include "events/parse.h"

static unsigned bit_of(char letter)
{
	static const char letters[] = CY_MODIFIER_LETTERS;
	const char *found = strchr(letters, letter);
	return found ? 1U << (found - letters) : 0;
}

static bool has(struct cy_modifiers modifiers, char letter)
{
	return modifiers.letters & bit_of(letter);
}

struct cy_error *cy_modifiers_add(struct cy_modifiers *modifiers, char letter, struct cy_text all)
{
	if (!bit_of(letter))
		return cy_error_advise(
			cy_error_usage("unknown event modifier in '%.*s'", CY_TEXT_ARGS(all)),
			"the modifiers are u k h G H I D e p P S W");
	if (strchr("bRX", letter))
		return cy_error_usage("perf's modifier '%c' is not supported", letter);
	if (letter == 'p' && ++modifiers->precision > CY_MOST_PRECISE)
		return cy_error_advise(cy_error_usage("too many 'p' modifiers"),
				       "ppp is the most precise");
	if (letter != 'p' && has(*modifiers, letter))
		return cy_error_usage("the modifier '%c' is given twice", letter);
	modifiers->letters |= bit_of(letter);
	return NULL;
}

struct cy_modifiers cy_modifiers_join(struct cy_modifiers own, struct cy_modifiers group)
{
	unsigned for_members = group.letters & ~(bit_of('D') | bit_of('e'));
	return (struct cy_modifiers){ own.letters | for_members, own.precision + group.precision };
}

void cy_modifiers_apply(struct cy_modifiers modifiers, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	spec->levels_chosen = has(modifiers, 'u') || has(modifiers, 'k') || has(modifiers, 'h');
	attr->exclude_user = spec->levels_chosen && !has(modifiers, 'u');
	attr->exclude_kernel = spec->levels_chosen && !has(modifiers, 'k');
	attr->exclude_hv = spec->levels_chosen && !has(modifiers, 'h');
	attr->exclude_host = has(modifiers, 'G') && !has(modifiers, 'H');
	attr->exclude_guest = has(modifiers, 'H') && !has(modifiers, 'G');
	attr->exclude_idle = has(modifiers, 'I');
	attr->precise_ip = modifiers.precision & CY_MOST_PRECISE;
	spec->most_precise = has(modifiers, 'P');
	spec->read_group = has(modifiers, 'S');
	spec->weak_group = has(modifiers, 'W');
	cy_modifiers_apply_to_leader(modifiers, spec);
}

void cy_modifiers_apply_to_leader(struct cy_modifiers group, struct cy_event_spec *leader)
{
	leader->attr.pinned |= has(group, 'D');
	leader->attr.exclusive |= has(group, 'e');
}

const char *cy_name_for_user_only(struct cy_arena *arena, const char *name)
{
	const char *mark = strrchr(name, ':') ?: strrchr(name, '/');
	bool ends_in_modifiers = mark && !mark[1 + strspn(mark + 1, CY_MODIFIER_LETTERS)];
	return cy_arena_printf(arena, "%s%su", name, ends_in_modifiers ? "" : ":");
}
