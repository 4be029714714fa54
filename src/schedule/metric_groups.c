#include "schedule/metric_groups.h"

#include <math.h>

#include "events/metric_compiler.h"

enum {
	NOWHERE = -1,
	MAX_MEMBERS = CY_MAX_COUNTERS
};

// Events of one core PMU, by their indices in the compiler, with the leader first.
struct group {
	uint32_t members[MAX_MEMBERS];
	size_t count;
	size_t start; // in the list
};

CY_DEFINE_VEC(group_vec, struct group);

struct grouping {
	struct cy_metric_compiler *compiler;
	const struct cy_plan_machine *machine;
	struct cy_event_list *list;
	struct group_vec groups;
	int *group_of; // for each metric, or NOWHERE
	int *place_of; // for each of the compiler's events, one index in the list, or NOWHERE
};

static void grouping_deinit(struct grouping *grouping)
{
	group_vec_deinit(&grouping->groups);
	free(grouping->group_of);
	free(grouping->place_of);
}

static const struct cy_metric_event *event_at(const struct grouping *grouping, uint32_t index)
{
	return &grouping->compiler->events.items[index];
}

static int position_in(const struct group *group, uint32_t event)
{
	for (size_t i = 0; i < group->count; i++)
		if (group->members[i] == event)
			return (int)i;
	return NOWHERE;
}

static bool join(const struct grouping *grouping, struct group *group, uint32_t event)
{
	if (position_in(group, event) != NOWHERE)
		return true;
	uint32_t leader = event_at(grouping, event)->leader;
	if ((leader != event && !join(grouping, group, leader)) || group->count == MAX_MEMBERS)
		return false;
	group->members[group->count++] = event;
	if (leader != event) {
		group->members[position_in(group, leader)] = group->members[0];
		group->members[0] = leader;
	}
	return true;
}

static bool fits(const struct grouping *grouping, const struct group *group)
{
	const struct cy_event_spec *specs[MAX_MEMBERS];
	for (size_t i = 0; i < group->count; i++) {
		specs[i] = &event_at(grouping, group->members[i])->spec;
		if (specs[i]->pmu->type != specs[0]->pmu->type)
			return false;
	}
	return cy_plan_group_fits(grouping->machine, specs, group->count);
}

static bool merge(const struct grouping *grouping, struct group *into, const struct group *from)
{
	size_t before = into->count;
	for (size_t i = 0; i < from->count; i++)
		if (!join(grouping, into, from->members[i]))
			return false;
	return into->count == before || fits(grouping, into);
}

// Merges the events into the group that has most of them already and still fits, or adds a group.
static struct cy_error *settle(struct grouping *grouping, const struct group *events, int *ret)
{
	struct group_vec *groups = &grouping->groups;
	struct group best = *events;
	size_t fewest_new = events->count, index = groups->count;
	for (size_t i = 0; i < groups->count; i++) {
		struct group merged = groups->items[i];
		if (merge(grouping, &merged, events) &&
		    merged.count - groups->items[i].count < fewest_new) {
			fewest_new = merged.count - groups->items[i].count;
			best = merged;
			index = i;
		}
	}
	CY_TRY_ALLOC(group_vec_reach(groups, index));
	groups->items[index] = best;
	*ret = (int)index;
	return NULL;
}

static bool wants_group(const struct cy_plan_machine *machine, const struct cy_metric *metric)
{
	// The default events are few, and people expect to see each once.
	if (metric->by_default && !metric->level)
		return false;
	const char *constraint = metric->program->definition->text.constraint;
	if (!constraint)
		return true;
	if (strcasestr(constraint, "NMI"))
		return !machine->watchdog;
	if (strcasestr(constraint, "SMT"))
		return !machine->smt;
	return strcasecmp(constraint, "NO_GROUP_EVENTS") != 0;
}

// Returns false if there are too many.
static bool gather(const struct grouping *grouping, const struct cy_metric *metric, bool only_led,
		   struct group *ret)
{
	*ret = (struct group){ 0 };
	CY_FOR_EACH(need, &metric->program->needs) {
		const struct cy_metric_event *event = event_at(grouping, *need);
		if (event->spec.pmu->is_core && (!only_led || event->leader != *need) &&
		    !join(grouping, ret, *need))
			return false;
	}
	return true;
}

static struct cy_error *group_metric(struct grouping *grouping, struct cy_metric *metric, int *ret)
{
	struct group events;
	bool together = wants_group(grouping->machine, metric);
	if (together) {
		together = gather(grouping, metric, false, &events) &&
			   (events.count < 2 || fits(grouping, &events));
		metric->split = !together;
	}
	// Whatever else stands alone, the top-down fractions can only be read through their leader.
	if (!together)
		gather(grouping, metric, true, &events);
	*ret = NOWHERE;
	return events.count > 1 ? settle(grouping, &events, ret) : NULL;
}

// Those with most events go first, so that the others find a group to share.
static struct cy_error *group_metrics(struct grouping *grouping, struct cy_metric_vec *metrics)
{
	size_t most = 0;
	CY_FOR_EACH(metric, metrics)
		most = CY_MAX(most, metric->program->needs.count);
	for (size_t size = most; size > 0; size--)
		for (size_t i = 0; i < metrics->count; i++)
			if (metrics->items[i].program->needs.count == size)
				CY_TRY(group_metric(grouping, &metrics->items[i],
						    &grouping->group_of[i]));
	return NULL;
}

static struct cy_error *append(struct grouping *grouping, uint32_t event, size_t leader)
{
	struct cy_event_list *list = grouping->list;
	struct cy_event_spec spec = event_at(grouping, event)->spec;
	size_t index = list->specs.count;
	// The boxes of an uncore unit stay one item.
	int first = spec.item == event ? NOWHERE : grouping->place_of[spec.item];
	spec.item = first == NOWHERE ? index : list->specs.items[first].item;
	spec.leader = leader;
	spec.name = cy_arena_strdup(&list->arena, spec.name);
	spec.written = cy_arena_strdup(&list->arena, spec.written);
	spec.unit = cy_arena_strdup(&list->arena, spec.unit);
	spec.group_name = NULL;
	CY_TRY_ALLOC(spec.name && spec.written && spec.unit);
	CY_TRY_ALLOC(cy_event_spec_vec_push(&list->specs, spec));
	if (grouping->place_of[event] == NOWHERE)
		grouping->place_of[event] = (int)index;
	return NULL;
}

static struct cy_error *append_groups(struct grouping *grouping)
{
	CY_FOR_EACH(group, &grouping->groups) {
		group->start = grouping->list->specs.count;
		for (size_t i = 0; i < group->count; i++)
			CY_TRY(append(grouping, group->members[i], group->start));
	}
	return NULL;
}

// perf's order: software events, generic ones, the rest, then the times; each kind by name.
static int rank(const struct cy_event_spec *spec)
{
	if (spec->tool)
		return 3;
	if (spec->attr.type == PERF_TYPE_SOFTWARE)
		return 0;
	return spec->attr.type == PERF_TYPE_HARDWARE ? 1 : 2;
}

static int compare_events(const void *left, const void *right, void *grouping)
{
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	const struct cy_event_spec *a = &event_at(grouping, i)->spec;
	const struct cy_event_spec *b = &event_at(grouping, j)->spec;
	int order = rank(a) - rank(b);
	if (!order)
		order = strcmp(a->written, b->written);
	return order ? order : CY_COMPARE(i, j);
}

static bool is_in_a_group(const struct grouping *grouping, uint32_t event)
{
	CY_FOR_EACH(group, &grouping->groups)
		if (position_in(group, event) != NOWHERE)
			return true;
	return false;
}

static struct cy_error *find_loose(struct grouping *grouping, const struct cy_metric_vec *metrics,
				   struct cy_u32_vec *loose)
{
	CY_FOR_EACH(metric, metrics)
		CY_FOR_EACH(need, &metric->program->needs)
			if (!is_in_a_group(grouping, *need))
				CY_TRY_ALLOC(cy_u32_vec_push(loose, *need));
	if (loose->count)
		qsort_r(loose->items, loose->count, sizeof(uint32_t), compare_events, grouping);
	return NULL;
}

static struct cy_error *append_events(struct grouping *grouping,
				      const struct cy_metric_vec *metrics)
{
	CY_SCOPED(cy_u32_vec) loose = { 0 };
	CY_TRY(find_loose(grouping, metrics, &loose));
	// As in perf, top-down follows the default events, and other groups lead.
	bool groups_last = metrics->items[0].by_default;
	if (!groups_last)
		CY_TRY(append_groups(grouping));
	CY_FOR_EACH(event, &loose)
		if (grouping->place_of[*event] == NOWHERE)
			CY_TRY(append(grouping, *event, grouping->list->specs.count));
	return groups_last ? append_groups(grouping) : NULL;
}

static int find_in_list(const struct cy_event_list *list, const struct cy_event_spec *spec)
{
	for (size_t i = 0; i < list->specs.count; i++)
		if (cy_event_specs_count_alike(&list->specs.items[i], spec))
			return (int)i;
	return NOWHERE;
}

static struct cy_error *locate_events(const struct grouping *grouping, struct cy_metric *metric,
				      int index)
{
	const struct group *group = index == NOWHERE ? NULL : &grouping->groups.items[index];
	CY_FOR_EACH(need, &metric->program->needs) {
		int position = group ? position_in(group, *need) : NOWHERE;
		size_t place = position == NOWHERE ? (size_t)grouping->place_of[*need]
						   : group->start + (size_t)position;
		CY_TRY_ALLOC(cy_u32_vec_push(&metric->events, (uint32_t)place));
		if (metric->events.count == 1)
			metric->shown_on = place;
	}
	return NULL;
}

struct cy_error *cy_metric_groups_add(struct cy_metrics *set, struct cy_event_list *list,
				      const struct cy_plan_machine *machine)
{
	if (!set->chosen.count)
		return NULL;
	struct cy_metric_compiler *compiler = set->compiler;
	size_t event_count = compiler->events.count;
	CY_SCOPED(grouping) grouping = {
		compiler,
		machine,
		list,
		.group_of = calloc(set->chosen.count, sizeof(int)),
		.place_of = calloc(event_count, sizeof(int)),
	};
	compiler->inputs =
		CY_ARENA_NEW(&compiler->arena, double, CY_INPUT_FIRST_EVENT + event_count);
	CY_TRY_ALLOC(grouping.group_of && grouping.place_of && compiler->inputs);
	for (uint32_t i = 0; i < event_count; i++) {
		grouping.place_of[i] = find_in_list(list, &event_at(&grouping, i)->spec);
		compiler->inputs[CY_INPUT_FIRST_EVENT + i] = NAN;
	}
	CY_TRY(group_metrics(&grouping, &set->chosen));
	CY_TRY(append_events(&grouping, &set->chosen));
	for (size_t i = 0; i < set->chosen.count; i++)
		CY_TRY(locate_events(&grouping, &set->chosen.items[i], grouping.group_of[i]));
	return NULL;
}
