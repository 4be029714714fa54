// Opens the events of a run, group by group, and settles the fate of each.
#include <errno.h>

#include "machine/access.h"
#include "machine/topology.h"
#include "measure/cgroup.h"
#include "measure/counting_state.h"

static const uint64_t with_times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

static struct cy_error *add_source(const struct cy_counting *counting,
				   struct cy_counted_event *event, struct cy_descriptor at)
{
	int cpu = event->counter.spec.per_core ? cy_cpu_first_sibling(at.cpu, CY_DOMAIN_CORE)
					       : at.cpu;
	struct cy_count_source source = { at, cy_place_of(counting->request.places, cpu, at.tid) };
	CY_TRY_ALLOC(cy_count_source_vec_push(&event->sources, source));
	return NULL;
}

static bool has_source_in_socket(const struct cy_counted_event *event, int cpu)
{
	int socket = cy_cpu_domain_id(cpu, CY_DOMAIN_SOCKET);
	CY_FOR_EACH(source, &event->sources)
		if (cy_cpu_domain_id(source->at.cpu, CY_DOMAIN_SOCKET) == socket)
			return true;
	return false;
}

static struct cy_error *add_descriptors(const struct cy_counting *counting,
					struct cy_counted_event *event)
{
	CY_FOR_EACH(at, &event->counter.descriptors)
		if (!event->counter.spec.per_package || !has_source_in_socket(event, at->cpu))
			CY_TRY(add_source(counting, event, *at));
	return NULL;
}

static struct cy_error *add_clocks(const struct cy_counting *counting,
				   struct cy_counted_event *event)
{
	const struct cy_target *target = counting->request.target;
	if (event->counter.spec.tool == CY_TOOL_DURATION_TIME)
		return add_source(counting, event, (struct cy_descriptor){ -1, -1, -1 });
	if (target->kind == CY_TARGET_CPUS) {
		CY_FOR_EACH(cpu, &target->cpus)
			CY_TRY(add_source(counting, event, (struct cy_descriptor){ -1, *cpu, -1 }));
		return NULL;
	}
	CY_FOR_EACH(id, cy_counting_times_threads(counting) ? &target->tids : &target->pids)
		CY_TRY(add_source(counting, event, (struct cy_descriptor){ -1, -1, *id }));
	return NULL;
}

static struct cy_error *prepare(struct cy_counting *counting, size_t index)
{
	const struct cy_counting_request *request = &counting->request;
	struct cy_counted_event *event = &counting->events[index];
	const struct cy_event_spec *spec = &request->events->specs.items[index];
	cy_error_destroy(request->fates[index].failure);
	request->fates[index] = (struct cy_event_fate){ 0 };
	event->counter.spec = *spec;
	event->counter.spec.attr.read_format = with_times;
	event->counter.spec.attr.sample_period = event->counter.spec.attr.freq = 0;
	if (spec->tool)
		return add_clocks(counting, event);
	if (request->cgroups && request->cgroups[index] && *request->cgroups[index]) {
		CY_TRY(cy_cgroup_open(request->cgroups[index], &event->cgroup));
		event->counter.cgroup = &event->cgroup;
	}
	CY_SCOPED(cy_int_vec) served = { 0 };
	if (spec->pmu->cpus)
		CY_TRY(cy_parse_cpu_list(cy_text_of(spec->pmu->cpus), &served));
	return cy_target_cpus_for(request->target, &served, spec->pmu->is_core, &event->cpus);
}

static struct cy_error *open_counter(const struct cy_counting *counting,
				     struct cy_counted_event *event)
{
	const struct cy_target *target = counting->request.target;
	const struct cy_int_vec any = { (int[]){ -1 }, 1, 1 };
	if (!event->cpus.count)
		return cy_error_new("the PMU %s serves none of the chosen CPUs",
				    event->counter.spec.pmu->name);
	if (cy_event_is_uncore(&event->counter.spec))
		return cy_counter_open(&event->counter,
				       &(struct cy_target){ .kind = CY_TARGET_CPUS, .tids = any },
				       &event->cpus);
	bool anywhere =
		target->kind != CY_TARGET_CPUS && target->cpus.count == target->online_cpus.count;
	return cy_counter_open(&event->counter, target, anywhere ? &any : &event->cpus);
}

static struct cy_error *denial_of_the_kernel(void)
{
	struct cy_access access = cy_access_of_this_process();
	return cy_access_explain(&access, &(struct cy_attr){ 0 }, 0, EACCES);
}

static void open_event(struct cy_counting *counting, size_t index, const struct cy_counter *leader)
{
	struct cy_counted_event *event = &counting->events[index];
	struct cy_counter *counter = &event->counter;
	struct cy_event_fate *fate = &counting->request.fates[index];
	cy_counter_deinit(counter);
	cy_error_destroy(fate->failure);
	counter->leader = leader;
	fate->failure = open_counter(counting, event);
	fate->unsupported = fate->failure && (counter->absent || counter->errnum == EINVAL);
	fate->denied_kernel = counter->denied_kernel;
	// Some PMUs cannot leave the kernel out, and refuse the second try as malformed.
	if (counter->denied_kernel &&
	    (fate->failure ? counter->errnum == EINVAL : cy_counter_needs_the_kernel(counter))) {
		cy_counter_deinit(counter);
		cy_error_destroy(fate->failure);
		fate->failure = denial_of_the_kernel();
		fate->unsupported = false;
	}
}

// False if an event that opens alone is refused as a member. Those that do not are left out.
static bool open_together(struct cy_counting *counting, size_t first, size_t end)
{
	const struct cy_counter *leader = NULL;
	for (size_t i = first; i < end; i++) {
		const struct cy_counter *counter = &counting->events[i].counter;
		if (counter->spec.tool)
			continue;
		open_event(counting, i, leader);
		if (leader && (counter->errnum == EINVAL || counter->errnum == ENOSPC)) {
			open_event(counting, i, NULL);
			if (counter->descriptors.count)
				return false;
		}
		if (!leader && counter->descriptors.count)
			leader = counter;
	}
	return true;
}

static void open_group(struct cy_counting *counting, size_t first, size_t end)
{
	if (open_together(counting, first, end))
		return;
	bool weak = false;
	for (size_t i = first; i < end; i++) {
		weak |= counting->events[i].counter.spec.weak_group;
		cy_counter_deinit(&counting->events[i].counter);
	}
	for (size_t i = first; i < end; i++) {
		struct cy_event_fate *fate = &counting->request.fates[i];
		fate->group_broken = weak;
		if (counting->events[i].counter.spec.tool || fate->failure)
			continue;
		if (weak)
			open_event(counting, i, NULL);
		else
			fate->failure = cy_error_new("the kernel refused its group");
		fate->group_too_large = !weak;
	}
}

static struct cy_error *open_presence(struct cy_counting *counting)
{
	struct cy_counted_event *presence = &counting->presence;
	presence->counter.spec.attr = (struct cy_attr){ .type = PERF_TYPE_SOFTWARE,
							.config = PERF_COUNT_SW_DUMMY,
							.read_format = with_times,
							.exclude_kernel = true,
							.exclude_hv = true };
	const struct cy_target *target = counting->request.target;
	struct cy_error *err = cy_counter_open(&presence->counter, target, &target->cpus);
	return err ? cy_error_wrap(err, "cannot tell which CPUs the tasks run on")
		   : add_descriptors(counting, presence);
}

static struct cy_error *settle(struct cy_counting *counting, size_t index)
{
	const struct cy_target *target = counting->request.target;
	struct cy_counted_event *event = &counting->events[index];
	struct cy_event_fate *fate = &counting->request.fates[index];
	CY_TRY_ALLOC(fate->failure != &cy_error_no_memory);
	fate->confined = event->counter.descriptors.count && target->kind != CY_TARGET_CPUS &&
			 !cy_event_is_uncore(&event->counter.spec) &&
			 event->cpus.count < target->online_cpus.count;
	if (fate->confined && !counting->presence.sources.count)
		CY_TRY(open_presence(counting));
	return add_descriptors(counting, event);
}

struct cy_error *cy_counting_create(const struct cy_counting_request *request,
				    struct cy_counting **ret)
{
	size_t count = request->events->specs.count;
	CY_AUTO(cy_counting) *counting =
		calloc(1, sizeof(*counting) + count * sizeof(*counting->events));
	CY_TRY_ALLOC(counting);
	counting->request = *request;
	counting->count = count;
	for (size_t first = 0, end; first < count; first = end) {
		end = first + cy_event_group_size(request->events, first);
		if (!cy_counting_includes(counting, first))
			continue;
		for (size_t i = first; i < end; i++)
			CY_TRY(prepare(counting, i));
		open_group(counting, first, end);
		for (size_t i = first; i < end; i++)
			CY_TRY(settle(counting, i));
	}
	*ret = CY_STEAL(counting);
	return NULL;
}

static void close_event(struct cy_counted_event *event)
{
	if (event->counter.cgroup)
		close(event->cgroup);
	cy_counter_deinit(&event->counter);
	cy_int_vec_deinit(&event->cpus);
	cy_count_source_vec_deinit(&event->sources);
}

void cy_counting_destroy(struct cy_counting *counting)
{
	if (!counting)
		return;
	for (size_t i = counting->count; i--;)
		close_event(&counting->events[i]);
	close_event(&counting->presence);
	free(counting);
}
