#include "cyclops/counters.h"

#include <math.h>
#include <stdio.h>

#include "api/boundary.h"
#include "measure/counting.h"

struct written_event {
	struct cyclops_count count;
	size_t item; // what its specs have in common
};

CY_DEFINE_VEC(written_event_vec, struct written_event);

struct cyclops_counters {
	struct cy_event_context context;
	struct cy_event_list list;
	struct cy_target target;
	struct cy_places places;
	struct cy_event_fate *fates;
	struct cy_counting *counting;
	struct cy_counts counts;
	struct written_event_vec written;
};

CY_DEFINE_AUTO(cyclops_counters);

static struct cy_error *aim_at_caller(struct cyclops_counters *counters, bool whole_process)
{
	char id[16];
	snprintf(id, sizeof(id), "%d", whole_process ? getpid() : gettid());
	struct cy_target_request request = { .pids = whole_process ? id : NULL,
					     .tids = whole_process ? NULL : id };
	CY_TRY(cy_target_init(&counters->target, &request, 0));
	return cy_places_find(&counters->places, &counters->target);
}

static struct cy_error *open_events(struct cyclops_counters *counters)
{
	size_t count = counters->list.specs.count;
	CY_TRY_ALLOC(counters->fates = calloc(count, sizeof(*counters->fates)));
	CY_TRY(cy_counts_init(&counters->counts, count, counters->places.all.count));
	struct cy_counting_request request = { &counters->list, &counters->target,
					       &counters->places, .fates = counters->fates };
	return cy_counting_create(&request, &counters->counting);
}

static struct cyclops_count describe(const struct cyclops_counters *counters, size_t item)
{
	const struct cy_event_spec_vec *specs = &counters->list.specs;
	struct cyclops_count count = { specs->items[item].name, specs->items[item].unit };
	for (size_t i = item; i < specs->count; i++) {
		if (specs->items[i].item != item)
			continue;
		if (i != item && !specs->items[i].renamed)
			count.name = specs->items[i].written;
		count.failure = count.failure ?: cy_api_error(counters->fates[i].failure);
		count.user_only |= counters->fates[i].denied_kernel;
	}
	count.value = count.failure ? NAN : 0;
	return count;
}

static struct cy_error *create(const char *events, const struct cyclops_counters_options *given,
			       struct cyclops_counters **ret)
{
	struct cyclops_counters_options options = { 0 };
	CY_TRY(cy_api_copy_options(&options, sizeof(options), given));
	CY_TRY(cy_api_check_flags(options.flags, CYCLOPS_COUNTERS_PROCESS));
	CY_AUTO(cyclops_counters) *counters = calloc(1, sizeof(*counters));
	CY_TRY_ALLOC(counters);
	CY_TRY_ALLOC(events = cy_arena_strdup(&counters->list.arena, events));
	CY_TRY(cy_event_list_parse(&counters->list, &counters->context, events));
	CY_TRY(aim_at_caller(counters, options.flags & CYCLOPS_COUNTERS_PROCESS));
	CY_TRY(open_events(counters));
	for (size_t i = 0; i < counters->list.specs.count; i++) {
		const struct cy_event_spec *spec = &counters->list.specs.items[i];
		if (spec->item != i || spec->implied)
			continue;
		struct written_event event = { describe(counters, i), i };
		CY_TRY_ALLOC(written_event_vec_push(&counters->written, event));
	}
	*ret = CY_STEAL(counters);
	return NULL;
}

struct cyclops_error *cyclops_counters_create(const char *events,
					      const struct cyclops_counters_options *options,
					      struct cyclops_counters **ret)
{
	return cy_api_error(create(events, options, ret));
}

void cyclops_counters_destroy(struct cyclops_counters *counters)
{
	if (!counters)
		return;
	written_event_vec_deinit(&counters->written);
	cy_counts_deinit(&counters->counts);
	cy_counting_destroy(counters->counting);
	for (size_t i = 0; counters->fates && i < counters->list.specs.count; i++)
		cy_error_destroy(counters->fates[i].failure);
	free(counters->fates);
	cy_places_deinit(&counters->places);
	cy_target_deinit(&counters->target);
	cy_event_list_deinit(&counters->list);
	cy_event_context_deinit(&counters->context);
	free(counters);
}

void cyclops_counters_start(struct cyclops_counters *counters)
{
	cy_counting_switch(counters->counting, true);
}

void cyclops_counters_stop(struct cyclops_counters *counters)
{
	cy_counting_switch(counters->counting, false);
}

static void add_up(const struct cyclops_counters *counters, struct written_event *event)
{
	const struct cy_event_spec_vec *specs = &counters->list.specs;
	struct cy_count sum = { 0 };
	for (size_t i = event->item; i < specs->count; i++) {
		if (specs->items[i].item != event->item)
			continue;
		struct cy_count part = cy_counts_total(&counters->counts, i);
		part.value *= specs->items[i].scale;
		cy_count_add(&sum, &part);
	}
	event->count.coverage = cy_count_coverage(&sum);
	event->count.value = event->count.coverage > 0 ? sum.value : NAN;
}

void cyclops_counters_read(struct cyclops_counters *counters)
{
	cy_counting_read(counters->counting, &counters->counts, NULL);
	CY_FOR_EACH(event, &counters->written)
		if (!event->count.failure)
			add_up(counters, event);
}

const struct cyclops_count *cyclops_counters_get(const struct cyclops_counters *counters,
						 size_t index)
{
	return index < counters->written.count ? &counters->written.items[index].count : NULL;
}
