#include "events/parse.h"

#include "events/groups.h"
#include "events/offcore.h"
#include "events/resolve.h"

struct parser {
	struct cy_event_context *context;
	const char *text;
	struct cy_arena *arena;
	struct cy_syntax syntax;
	struct cy_event_spec_vec events;
};

static void parser_deinit(struct parser *parser)
{
	cy_syntax_deinit(&parser->syntax);
	cy_event_spec_vec_deinit(&parser->events);
}

static struct cy_error *modifiers_of(const struct parser *parser,
				     const struct cy_written_event *event, struct cy_modifiers *ret)
{
	*ret = event->modifiers;
	if (!event->group)
		return NULL;
	const struct cy_written_group *group = &parser->syntax.groups.items[event->group - 1];
	*ret = cy_modifiers_join(*ret, group->modifiers);
	if (ret->precision <= CY_MOST_PRECISE)
		return NULL;
	struct cy_error *err =
		cy_error_usage("too many 'p' modifiers for %.*s", CY_TEXT_ARGS(event->text));
	return cy_point_at(parser->text, group->letters,
			   cy_error_advise(err, "a group's add to its members' own, and ppp is the "
						"most precise"));
}

static int compare_pmu_names(const void *a, const void *b)
{
	const struct cy_event_spec *left = a, *right = b;
	return strverscmp(left->pmu->name, right->pmu->name);
}

static struct cy_error *parse_event(struct parser *parser, const struct cy_written_event *event)
{
	struct cy_modifiers modifiers;
	CY_TRY(modifiers_of(parser, event, &modifiers));
	struct cy_event_spec_vec *events = &parser->events;
	size_t first = events->count;
	CY_TRY(cy_resolve_event(parser->context, parser->text, event, parser->arena, events));
	// The tracepoints of a glob are different things, whose counts do not add up.
	bool is_one_item = events->items[first].attr.type != PERF_TYPE_TRACEPOINT;
	if (is_one_item)
		qsort(&events->items[first], events->count - first, sizeof(*events->items),
		      compare_pmu_names);
	for (size_t i = first; i < events->count; i++) {
		struct cy_event_spec *spec = &events->items[i];
		spec->leader = event->group;
		spec->item = is_one_item ? first : i;
		cy_modifiers_apply(modifiers, spec);
		cy_offcore_check(parser->context, spec);
	}
	return NULL;
}

struct cy_error *cy_event_list_parse(struct cy_event_list *list, struct cy_event_context *context,
				     const char *text)
{
	CY_SCOPED(parser) parser = { context, text, &list->arena };
	CY_TRY(cy_syntax_init(&parser.syntax, text));
	CY_FOR_EACH(event, &parser.syntax.events) {
		struct cy_error *mistake = parse_event(&parser, event);
		CY_TRY(cy_error_first(cy_pmus_check_memory(&context->pmus), mistake));
	}
	size_t count_before = list->specs.count;
	struct cy_error *err = cy_arrange_groups(list, &parser.events, &parser.syntax.groups);
	if (err)
		list->specs.count = count_before;
	for (size_t i = count_before; i < list->specs.count; i++)
		list->specs.items[i].source = text;
	return err;
}

void cy_event_list_deinit(struct cy_event_list *list)
{
	cy_event_spec_vec_deinit(&list->specs);
	cy_arena_deinit(&list->arena);
}
