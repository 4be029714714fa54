#include "measure/sampler_scopes.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "measure/cgroup.h"

// The index after the last event that came from this text, or the count of all if there is none.
static size_t end_of_source(const struct cy_event_spec_vec *events, const char *source)
{
	size_t end = events->count;
	while (source && end && events->items[end - 1].source != source)
		end--;
	return end;
}

// A list has a name for each event that was written since the last list. A single name is for
// all of those, and if no other list follows, for the rest too.
static struct cy_error *name_cgroups(const struct cy_sampling *sampling, struct cy_text *names)
{
	const struct cy_event_spec_vec *events = &sampling->events;
	size_t next = 0;
	CY_FOR_EACH(list, &sampling->cgroups) {
		bool single = !strchr(list->text, ',');
		size_t end = single && sampling->cgroups.count == 1
				     ? events->count
				     : end_of_source(events, list->events);
		struct cy_text rest = cy_text_of(list->text), name = rest;
		if (end <= next)
			return cy_error_usage("-G %s has no events before it", list->text);
		for (; next < end; next++) {
			size_t item = events->items[next].item;
			if (!single && item == next) {
				const char *comma = memchr(rest.start, ',', rest.length);
				name = (struct cy_text){ rest.start,
							 comma ? (size_t)(comma - rest.start)
							       : rest.length };
				rest.start += name.length + !!comma;
				rest.length -= name.length + !!comma;
			}
			names[next] = item < next ? names[item] : name;
		}
		if (!single && rest.length)
			return cy_error_usage(
				"-G %s names more cgroups than there are events before it",
				list->text);
	}
	return NULL;
}

struct cy_error *cy_sampler_enter_cgroups(struct cy_sampler *sampler,
					  const struct cy_sampling *sampling)
{
	if (!sampling->cgroups.count)
		return NULL;
	CY_AUTO_FREE struct cy_text *names = calloc(sampling->events.count, sizeof(*names));
	CY_TRY_ALLOC(names && cy_int_vec_reserve(&sampler->cgroups, sampler->counters.count));
	CY_TRY(name_cgroups(sampling, names));
	CY_FOR_EACH(counter, &sampler->counters) {
		// The events of our own making count as the first, but the tracker must see all.
		struct cy_text name = names[counter->spec.item];
		if (!name.length || counter == &sampler->counters.items[sampler->tracker])
			continue;
		CY_AUTO_FREE char *path = strndup(name.start, name.length);
		CY_TRY_ALLOC(path);
		int *folder = &sampler->cgroups.items[sampler->cgroups.count];
		CY_TRY(cy_cgroup_open(path, folder));
		sampler->cgroups.count++;
		counter->cgroup = folder;
	}
	return NULL;
}

static struct cy_error *explain_filter(const struct cy_counter *counter, const char *filter,
				       int errnum)
{
	const char *name = counter->spec.name;
	if (errnum != EINVAL)
		return cy_error_system(errnum, "cannot give %s the filter '%s'", name, filter);
	return cy_error_advise(
		cy_error_usage("the kernel does not understand the filter '%s' for %s", filter,
			       name),
		"compare fields with constants, as in 'fd == 1 && count > 8'; the event's 'format' "
		"file in tracefs lists its fields");
}

// The kernel takes one filter for an event, so several are joined.
static struct cy_error *set_filter(const struct cy_counter *counter,
				   const struct cy_event_notes *filters)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	const char *joined = NULL;
	CY_FOR_EACH(filter, filters) {
		if (filter->events != counter->spec.source)
			continue;
		joined = joined ? cy_arena_printf(&arena, "(%s) && (%s)", joined, filter->text)
				: filter->text;
		CY_TRY_ALLOC(joined);
	}
	CY_FOR_EACH(descriptor, &counter->descriptors)
		if (joined && ioctl(descriptor->fd, PERF_EVENT_IOC_SET_FILTER, joined) != 0)
			return explain_filter(counter, joined, errno);
	return NULL;
}

struct cy_error *cy_sampler_set_filters(const struct cy_sampler *sampler,
					const struct cy_sampling *sampling)
{
	CY_FOR_EACH(counter, &sampler->counters)
		if (counter->spec.attr.type == PERF_TYPE_TRACEPOINT)
			CY_TRY(set_filter(counter, &sampling->filters));
	return NULL;
}
