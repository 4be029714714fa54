#include "events/parse.h"

#include "events/generic.h"

enum {
	MAX_PRECISE_IP = 3
};

struct parser {
	const char *text;
	const char *at;
	struct cy_event_list *list;
};

// Shows the text with a mark under the faulty part, followed by the hint.
static struct cy_error *point_at(const struct parser *parser, struct cy_text fault,
				 const char *hint, struct cy_error *err)
{
	CY_SCOPED(cy_out) picture;
	cy_out_init_memory(&picture);
	cy_out_printf(&picture, "%s\n", parser->text);
	cy_out_repeat(&picture, ' ', fault.start - parser->text);
	cy_out_char(&picture, '^');
	cy_out_repeat(&picture, '~', (ptrdiff_t)fault.length - 1);
	return cy_error_advise(err, "%s\n%s", cy_out_contents(&picture).start, hint);
}

static struct cy_text take_until(struct parser *parser, const char *stops)
{
	struct cy_text taken = { parser->at, strcspn(parser->at, stops) };
	parser->at += taken.length;
	return cy_text_trim(taken);
}

static bool take_char(struct parser *parser, char wanted)
{
	bool found = *parser->at == wanted;
	parser->at += found;
	return found;
}

struct near_name {
	struct cy_suggestion suggestion;
	struct cy_arena *arena;
};

static void offer_name(void *context, const char *name)
{
	struct near_name *near = context;
	const char *copy = cy_arena_strdup(near->arena, name);
	if (copy)
		cy_suggestion_offer(&near->suggestion, copy);
}

static struct cy_error *unknown_event(const struct parser *parser, struct cy_text name)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	struct near_name near = { { .word = name }, &arena };
	cy_generic_events_visit(offer_name, &near);
	const char *hint = "an event is generic (cycles), software (cpu-clock), of a cache "
			   "(LLC-load-misses) or raw (r1b7)";
	if (near.suggestion.best)
		hint = cy_arena_printf(&arena, "did you mean '%s'?", near.suggestion.best);
	CY_TRY_ALLOC(hint);
	return point_at(parser, name, hint,
			cy_error_usage("unknown event '%.*s'", CY_TEXT_ARGS(name)));
}

static bool find_raw_event(struct cy_text name, struct cy_event_code *ret)
{
	ret->type = PERF_TYPE_RAW;
	if (!cy_text_take_prefix(&name, "r") && !cy_text_take_prefix(&name, "R"))
		return false;
	return cy_text_take_hex(&name, &ret->config) && !name.length;
}

static void choose_level(struct cy_event_spec *spec)
{
	if (!spec->levels_chosen)
		spec->attr.exclude_user = spec->attr.exclude_kernel = spec->attr.exclude_hv = 1;
	spec->levels_chosen = true;
}

// `letters` are all of the event's modifiers: G and H together exclude nothing.
static bool apply_modifier(struct cy_event_spec *spec, char letter, struct cy_text letters)
{
	struct cy_attr *attr = &spec->attr;
	if (strchr("ukh", letter))
		choose_level(spec);
	// clang-format off
	switch (letter) {
	case 'u': attr->exclude_user = 0; break;
	case 'k': attr->exclude_kernel = 0; break;
	case 'h': attr->exclude_hv = 0; break;
	case 'G': attr->exclude_host = !memchr(letters.start, 'H', letters.length); break;
	case 'H': attr->exclude_guest = !memchr(letters.start, 'G', letters.length); break;
	case 'I': attr->exclude_idle = 1; break;
	case 'D': attr->pinned = 1; break;
	case 'e': attr->exclusive = 1; break;
	case 'p': attr->precise_ip++; break;
	case 'P': spec->most_precise = true; break;
	case 'S': spec->read_group = true; break;
	case 'W': spec->weak_group = true; break;
	default: return false;
	}
	// clang-format on
	return true;
}

static struct cy_error *parse_modifiers(struct parser *parser, struct cy_event_spec *spec)
{
	struct cy_text letters = take_until(parser, ",");
	for (size_t i = 0; i < letters.length; i++) {
		struct cy_text letter = { letters.start + i, 1 };
		if (*letter.start == 'p' && spec->attr.precise_ip == MAX_PRECISE_IP)
			return point_at(parser, letter, "ppp is the most precise",
					cy_error_usage("too many 'p' modifiers"));
		if (!apply_modifier(spec, *letter.start, letters))
			return point_at(parser, letter, "the modifiers are u k h G H I D e p P S W",
					cy_error_usage("unknown event modifier in '%.*s'",
						       CY_TEXT_ARGS(letters)));
	}
	return NULL;
}

static struct cy_error *parse_event(struct parser *parser)
{
	const char *start = parser->at;
	struct cy_text name = take_until(parser, ",:/{}");
	if (*parser->at && strchr("/{}", *parser->at))
		return point_at(parser, (struct cy_text){ parser->at, 1 },
				"list plain events with commas; give a PMU's event as rNNN",
				cy_error_usage("event groups and terms are not supported"));
	if (!name.length)
		return point_at(parser, name, "list events with one comma between them",
				cy_error_usage("an event's name is missing"));
	struct cy_event_code code;
	if (!cy_generic_event_find(name, &code) && !find_raw_event(name, &code))
		return unknown_event(parser, name);

	struct cy_event_spec spec = { .attr = { .type = code.type, .config = code.config } };
	if (take_char(parser, ':'))
		CY_TRY(parse_modifiers(parser, &spec));
	struct cy_text written =
		cy_text_trim((struct cy_text){ start, (size_t)(parser->at - start) });
	CY_TRY_ALLOC(spec.name =
			     cy_arena_copy(&parser->list->arena, written.start, written.length));
	CY_TRY_ALLOC(cy_event_spec_vec_push(&parser->list->specs, spec));
	return NULL;
}

struct cy_error *cy_event_list_parse(struct cy_event_list *list, struct cy_event_context *context,
				     const char *text)
{
	struct parser parser = { text, text, list };
	size_t count_before = list->specs.count;
	struct cy_error *err;
	do
		err = parse_event(&parser);
	while (!err && take_char(&parser, ','));
	if (err)
		list->specs.count = count_before;
	return err;
}

void cy_event_list_deinit(struct cy_event_list *list)
{
	cy_event_spec_vec_deinit(&list->specs);
	cy_arena_deinit(&list->arena);
}
