#include "events/groups.h"

enum {
	SLOTS = 0x0400,
	FIRST_TOPDOWN_METRIC = 0x8000,
	TOPDOWN_METRIC_NUMBER = 0x0f00,
};

// Events with the same key are one group. With no `group` and no `pmu`, the event stands alone.
struct placement {
	size_t group;
	const struct cy_pmu *pmu;
	size_t repeat; // a group has each top-down register once, so a repeat starts another
	bool done;
	size_t item; // for an item's first event: 1 + where in the list the first placed one is
};

struct arrangement {
	struct cy_event_list *list;
	const struct cy_event_spec_vec *events;
	const struct cy_written_group_vec *written;
	struct placement *placements;
};

static bool can_join_any_group(const struct cy_event_spec *spec)
{
	uint32_t type = spec->pmu->type;
	return spec->tool || type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
	       type == PERF_TYPE_BREAKPOINT || strcmp(spec->pmu->name, "msr") == 0;
}

static bool has_slots_counter(const struct cy_event_spec *spec)
{
	struct cy_pmu_event slots;
	return spec->pmu->is_core && spec->attr.type == spec->pmu->type &&
	       cy_pmu_find_event(spec->pmu, cy_text_of("slots"), &slots);
}

static bool is_slots(const struct cy_event_spec *spec)
{
	return spec->attr.config == SLOTS && has_slots_counter(spec);
}

static bool is_topdown_metric(const struct cy_event_spec *spec)
{
	return (spec->attr.config & ~(uint64_t)TOPDOWN_METRIC_NUMBER) == FIRST_TOPDOWN_METRIC &&
	       has_slots_counter(spec);
}

static bool has_lone_topdown_metric(const struct cy_event_spec_vec *events,
				    const struct cy_pmu *pmu)
{
	CY_FOR_EACH(event, events)
		if (!event->leader && event->pmu == pmu && is_topdown_metric(event))
			return true;
	return false;
}

static const struct cy_pmu *pmu_of_its_group(const struct cy_event_spec_vec *events,
					     const struct cy_event_spec *event)
{
	if (!event->leader) {
		bool joins = is_topdown_metric(event) ||
			     (is_slots(event) && has_lone_topdown_metric(events, event->pmu));
		return joins ? event->pmu : NULL;
	}
	if (!can_join_any_group(event))
		return event->pmu;
	CY_FOR_EACH(other, events)
		if (other->leader == event->leader && !can_join_any_group(other))
			return other->pmu;
	return NULL;
}

static size_t count_earlier_twins(const struct cy_event_spec_vec *events,
				  const struct cy_event_spec *event)
{
	size_t twins = 0;
	for (const struct cy_event_spec *other = events->items; other < event; other++)
		twins += !other->leader && other->pmu == event->pmu &&
			 other->attr.config == event->attr.config;
	return twins;
}

static struct cy_error *place(struct arrangement *arrangement, size_t index, size_t leader)
{
	struct cy_event_spec spec = arrangement->events->items[index];
	struct cy_event_spec_vec *specs = &arrangement->list->specs;
	size_t *item = &arrangement->placements[spec.item].item;
	*item = *item ?: specs->count + 1;
	spec.item = *item - 1;
	spec.leader = leader;
	arrangement->placements[index].done = true;
	CY_TRY_ALLOC(cy_event_spec_vec_push(specs, spec));
	return NULL;
}

// It counts at the same levels as the event that needs it.
static struct cy_error *add_slots(struct cy_event_list *list, const struct cy_event_spec *needy)
{
	struct cy_event_spec slots = {
		.name = "slots",
		.written = "slots",
		.attr = { .type = needy->attr.type, .config = SLOTS, .flags = needy->attr.flags },
		.pmu = needy->pmu,
		.leader = list->specs.count,
		.item = list->specs.count,
		.unit = "",
		.scale = 1,
		.implied = true,
		.levels_chosen = needy->levels_chosen,
		.read_group = needy->read_group,
		.weak_group = needy->weak_group,
	};
	slots.attr.freq = 0;
	if (strcmp(needy->pmu->name, "cpu") != 0)
		CY_TRY_ALLOC(slots.name =
				     cy_arena_printf(&list->arena, "%s/slots/", needy->pmu->name));
	CY_TRY_ALLOC(cy_event_spec_vec_push(&list->specs, slots));
	return NULL;
}

// The next event from `index` on that is to join the group of `first`, or the count of events.
static size_t next_member(const struct arrangement *arrangement, size_t first, size_t index)
{
	const struct placement *all = arrangement->placements, *key = &all[first];
	while (index < arrangement->events->count &&
	       (all[index].done || all[index].group != key->group || all[index].pmu != key->pmu ||
		all[index].repeat != key->repeat))
		index++;
	return index;
}

static struct cy_error *lead_with_slots(struct arrangement *arrangement, size_t first)
{
	const struct cy_event_spec *events = arrangement->events->items, *needy = NULL;
	size_t count = arrangement->events->count, slots = count;
	for (size_t i = first; i < count; i = next_member(arrangement, first, i + 1)) {
		if (slots == count && is_slots(&events[i]))
			slots = i;
		if (!needy && is_topdown_metric(&events[i]))
			needy = &events[i];
	}
	if (!needy)
		return NULL;
	return slots < count ? place(arrangement, slots, arrangement->list->specs.count)
			     : add_slots(arrangement->list, needy);
}

static struct cy_error *place_group(struct arrangement *arrangement, size_t first)
{
	struct cy_event_list *list = arrangement->list;
	struct placement key = arrangement->placements[first];
	size_t leader = list->specs.count;
	if (!key.group && !key.pmu)
		return place(arrangement, first, leader);
	CY_TRY(lead_with_slots(arrangement, first));
	for (size_t i = first;
	     (i = next_member(arrangement, first, i)) < arrangement->events->count;)
		CY_TRY(place(arrangement, i, leader));
	if (!key.group)
		return NULL;
	const struct cy_written_group *group = &arrangement->written->items[key.group - 1];
	struct cy_event_spec *spec = &list->specs.items[leader];
	cy_modifiers_apply_to_leader(group->modifiers, spec);
	if (group->name.length)
		CY_TRY_ALLOC(spec->group_name = cy_arena_copy(&list->arena, group->name.start,
							      group->name.length));
	return NULL;
}

struct cy_error *cy_arrange_groups(struct cy_event_list *list,
				   const struct cy_event_spec_vec *events,
				   const struct cy_written_group_vec *written)
{
	CY_AUTO_FREE struct placement *placements = calloc(events->count + 1, sizeof(*placements));
	CY_TRY_ALLOC(placements);
	for (size_t i = 0; i < events->count; i++) {
		const struct cy_event_spec *event = &events->items[i];
		placements[i] =
			(struct placement){ event->leader, pmu_of_its_group(events, event) };
		if (placements[i].pmu && !event->leader)
			placements[i].repeat = count_earlier_twins(events, event);
	}
	struct arrangement arrangement = { list, events, written, placements };
	for (size_t i = 0; i < events->count; i++)
		if (!placements[i].done)
			CY_TRY(place_group(&arrangement, i));
	return NULL;
}
