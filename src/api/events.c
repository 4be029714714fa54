#include "cyclops/events.h"

#include "api/boundary.h"
#include "schedule/plan.h"

struct cyclops_events {
	struct cy_api_warnings warnings;
	struct cy_event_context context;
	struct cy_event_list list;
	struct cyclops_event *items;
};

struct cyclops_plan {
	struct cy_plan plan;
	struct cyclops_placement *placements;
};

CY_DEFINE_AUTO(cyclops_events);
CY_DEFINE_AUTO(cyclops_plan);

static struct cy_error *choose_cpu(struct cy_event_context *context, const char *cpu)
{
	const struct cy_cpu_id *id;
	CY_TRY_ALLOC(context->cpu = cy_arena_strdup(&context->arena, cpu));
	return cy_event_context_cpu_id(context, &id);
}

static struct cyclops_event describe(struct cy_event_spec *spec)
{
	spec->attr.size = cy_attr_smallest_size(&spec->attr);
	return (struct cyclops_event){
		.name = spec->name,
		.pmu = spec->pmu->name,
		.attr = spec->tool ? NULL : (const struct perf_event_attr *)&spec->attr,
		.leader = spec->leader,
		.unit = spec->unit,
		.scale = spec->scale,
	};
}

static struct cy_error *encode(const char *text, const struct cyclops_events_options *given,
			       struct cyclops_events **ret)
{
	struct cyclops_events_options options = { 0 };
	CY_TRY(cy_api_copy_options(&options, sizeof(options), given));
	CY_AUTO(cyclops_events) *events = calloc(1, sizeof(*events));
	CY_TRY_ALLOC(events);
	events->context.warnings =
		cy_api_warnings_init(&events->warnings, options.warn, options.warn_context);
	if (options.cpu)
		CY_TRY(choose_cpu(&events->context, options.cpu));
	struct cy_event_list *list = &events->list;
	CY_TRY_ALLOC(text = cy_arena_strdup(&list->arena, text));
	CY_TRY(cy_event_list_parse(list, &events->context, text));
	events->items = CY_ARENA_NEW(&list->arena, struct cyclops_event, list->specs.count);
	CY_TRY_ALLOC(events->items);
	for (size_t i = 0; i < list->specs.count; i++)
		events->items[i] = describe(&list->specs.items[i]);
	*ret = CY_STEAL(events);
	return NULL;
}

struct cyclops_error *cyclops_events_create(const char *text,
					    const struct cyclops_events_options *options,
					    struct cyclops_events **ret)
{
	return cy_api_error(encode(text, options, ret));
}

void cyclops_events_destroy(struct cyclops_events *events)
{
	if (!events)
		return;
	cy_event_list_deinit(&events->list);
	cy_event_context_deinit(&events->context);
	free(events);
}

const struct cyclops_event *cyclops_events_get(const struct cyclops_events *events, size_t index)
{
	return index < events->list.specs.count ? &events->items[index] : NULL;
}

static struct cy_error *set_state(struct cy_plan_machine *machine, uint64_t flags)
{
	const uint64_t smt = CYCLOPS_PLAN_SMT_ON | CYCLOPS_PLAN_SMT_OFF;
	const uint64_t watchdog = CYCLOPS_PLAN_WATCHDOG_ON | CYCLOPS_PLAN_WATCHDOG_OFF;
	CY_TRY(cy_api_check_flags(flags, smt | watchdog));
	if ((flags & smt) == smt || (flags & watchdog) == watchdog)
		return cy_error_usage("neither SMT nor the watchdog can be both on and off");
	if (flags & smt)
		cy_plan_machine_set_smt(machine, flags & CYCLOPS_PLAN_SMT_ON);
	if (flags & watchdog)
		machine->watchdog = flags & CYCLOPS_PLAN_WATCHDOG_ON;
	return NULL;
}

static struct cy_error *place(struct cyclops_plan *plan, size_t index)
{
	const struct cy_planned_event *event = &plan->plan.events[index];
	struct cyclops_placement *placement = &plan->placements[index];
	placement->pass = event->pass == CY_NO_PASS	 ? CYCLOPS_NO_PASS
			  : event->pass == CY_EVERY_PASS ? CYCLOPS_EVERY_PASS
							 : event->pass;
	placement->obstacle = event->obstacle;
	if (event->counter == CY_NO_COUNTER)
		return NULL;
	struct cy_counter_name name = cy_counter_name(event->counter);
	CY_TRY_ALLOC(placement->counter = cy_arena_strdup(&plan->plan.arena, name.text));
	return NULL;
}

static struct cy_error *make_plan(struct cyclops_events *events,
				  const struct cyclops_plan_options *given,
				  struct cyclops_plan **ret)
{
	struct cyclops_plan_options options = { 0 };
	CY_TRY(cy_api_copy_options(&options, sizeof(options), given));
	struct cy_plan_machine machine;
	CY_TRY(cy_plan_machine_init(&machine, &events->context));
	CY_TRY(set_state(&machine, options.flags));
	CY_AUTO(cyclops_plan) *plan = calloc(1, sizeof(*plan));
	CY_TRY_ALLOC(plan);
	CY_TRY(cy_plan_init(&plan->plan, &machine, &events->list));
	cy_plan_warn(&plan->plan, &machine, &events->list, events->context.warnings);
	size_t count = plan->plan.event_count;
	plan->placements = CY_ARENA_NEW(&plan->plan.arena, struct cyclops_placement, count);
	CY_TRY_ALLOC(plan->placements);
	for (size_t i = 0; i < count; i++)
		CY_TRY(place(plan, i));
	*ret = CY_STEAL(plan);
	return NULL;
}

struct cyclops_error *cyclops_plan_create(struct cyclops_events *events,
					  const struct cyclops_plan_options *options,
					  struct cyclops_plan **ret)
{
	return cy_api_error(make_plan(events, options, ret));
}

void cyclops_plan_destroy(struct cyclops_plan *plan)
{
	if (plan)
		cy_plan_deinit(&plan->plan);
	free(plan);
}

size_t cyclops_plan_get_passes(const struct cyclops_plan *plan)
{
	return plan->plan.pass_count;
}

const struct cyclops_placement *cyclops_plan_get(const struct cyclops_plan *plan, size_t index)
{
	return index < plan->plan.event_count ? &plan->placements[index] : NULL;
}
