#include "measure/sampler.h"

#include <errno.h>

#include "measure/refusals.h"
#include "measure/sampler_rings.h"
#include "measure/sampler_scopes.h"

static bool is_cycles(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

static void use_the_clock(struct cy_event_spec *spec, struct cy_warnings *warnings)
{
	cy_warn(warnings, "%s, so cpu-clock is sampled in place of cycles",
		cy_has_hardware_counters() ? "this machine cannot sample cycles like that"
					   : "this machine exposes no hardware counters");
	const char *name = "cpu-clock";
	if (spec->levels_chosen && spec->attr.exclude_user != spec->attr.exclude_kernel)
		name = spec->attr.exclude_user ? "cpu-clock:k" : "cpu-clock:u";
	spec->name = spec->renamed ? spec->name : name;
	spec->most_precise = false;
	spec->attr.type = PERF_TYPE_SOFTWARE;
	spec->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	spec->attr.precise_ip = 0;
}

static struct cy_error *open_counter(struct cy_counter *counter, const struct cy_target *target,
				     const struct cy_int_vec *cpus, struct cy_warnings *warnings)
{
	struct cy_error *err = cy_counter_open(counter, target, cpus);
	if (err && counter->absent && is_cycles(&counter->spec.attr) &&
	    !counter->spec.attr.branch_sample_type) {
		cy_error_destroy(err);
		use_the_clock(&counter->spec, warnings);
		err = cy_counter_open(counter, target, cpus);
	}
	if (!err)
		return NULL;
	return cy_error_wrap(cy_error_first(cy_explain_sampling_refusal(counter), err),
			     "cannot sample %s", counter->spec.name);
}

struct group {
	struct cy_counter *items;
	size_t count;
	const struct cy_int_vec *cpus;
};

// After a failure, all are closed and as they were.
static struct cy_error *open_all(struct group group, const struct cy_target *target, bool together,
				 struct cy_warnings *warnings)
{
	CY_SCOPED(cy_counter_vec) before = { 0 };
	CY_FOR_EACH(counter, &group)
		CY_TRY_ALLOC(cy_counter_vec_push(&before, *counter));
	struct cy_error *err = NULL;
	for (size_t i = 0; i < group.count && !err; i++) {
		group.items[i].leader = together && i ? group.items : NULL;
		err = open_counter(&group.items[i], target, group.cpus, warnings);
	}
	for (size_t i = 0; i < before.count && err; i++) {
		cy_counter_deinit(&group.items[i]);
		group.items[i] = before.items[i];
	}
	return err;
}

static bool opens_otherwise(struct group group, const struct cy_target *target, bool together)
{
	CY_AUTO(cy_error) *err = open_all(group, target, together, NULL);
	return !err;
}

static struct cy_error *open_group(struct group group, const struct cy_target *target,
				   struct cy_warnings *warnings)
{
	CY_AUTO(cy_error) *err = open_all(group, target, true, warnings);
	if (!err)
		return NULL;
	const struct cy_event_spec *leader = &group.items->spec;
	struct cy_target childless = *target;
	childless.no_children = true;
	if (leader->read_group && opens_otherwise(group, &childless, true)) {
		cy_warn(warnings,
			"%s does not follow new threads and children: with the modifier S, that "
			"needs Linux 6.12",
			leader->name);
		return NULL;
	}
	if (!leader->weak_group || leader->read_group || !opens_otherwise(group, target, false))
		return CY_STEAL(err);
	cy_warn(warnings, "the group of %s does not open, so its events are sampled apart",
		leader->name);
	for (size_t i = 1; i < group.count; i++)
		group.items[i].spec.leader += i;
	return NULL;
}

// Anyone may learn when their threads are switched, though not where.
static struct cy_error *open_off_cpu(struct group group, const struct cy_target *target,
				     struct cy_warnings *warnings)
{
	struct cy_counter *counter = group.items;
	CY_AUTO(cy_error) *err = open_counter(counter, target, group.cpus, warnings);
	if (!err || (counter->errnum != EACCES && counter->errnum != EPERM))
		return CY_STEAL(err);
	struct cy_attr *attr = &counter->spec.attr;
	counter->spec.name = "offcpu-switches";
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->exclude_kernel = attr->exclude_hv = true;
	attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr->sample_regs_user = attr->sample_stack_user = 0;
	cy_warn(warnings, "blocked time will show, but its stacks need CAP_PERFMON, or "
			  "kernel.perf_event_paranoid at 1 or less");
	return open_counter(counter, target, group.cpus, warnings);
}

static struct cy_error *open_group_at(struct cy_sampler *sampler, size_t first,
				      const struct cy_target *target, struct cy_warnings *warnings)
{
	struct group group = { &sampler->counters.items[first],
			       cy_sampler_group_end(sampler, first) - first,
			       target->per_thread ? &target->cpus : &target->online_cpus };
	if (first == sampler->tracker) {
		struct cy_target from_the_start = *target;
		from_the_start.starts_later = false;
		return open_group(group, &from_the_start, warnings);
	}
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	CY_TRY(cy_sampler_group_cpus(group.items, group.count, target, &cpus));
	group.cpus = &cpus;
	return group.items == cy_sampler_off_cpu(sampler) ? open_off_cpu(group, target, warnings)
							  : open_group(group, target, warnings);
}

static void warn_of_denials(const struct cy_sampler *sampler, struct cy_warnings *warnings)
{
	bool denied_kernel = false;
	CY_FOR_EACH(counter, &sampler->counters) {
		denied_kernel |= counter->denied_kernel;
		if (counter->denied_kernel && cy_counter_needs_the_kernel(counter))
			cy_warn(warnings, "%s happens in the kernel, so it will have no samples",
				counter->spec.name);
		if (counter->lacks_page_sizes && !counter->leader)
			cy_warn(warnings, "%s will have no page sizes: those need Linux 5.11",
				counter->spec.name);
	}
	if (denied_kernel)
		cy_warn(warnings, "only user code is sampled: the kernel's needs root, or "
				  "kernel.perf_event_paranoid at 1 or less");
}

static struct cy_error *open_counters(struct cy_sampler *sampler, const struct cy_target *target,
				      struct cy_warnings *warnings)
{
	for (size_t first = 0, end; first < sampler->counters.count; first = end) {
		end = cy_sampler_group_end(sampler, first);
		CY_TRY(open_group_at(sampler, first, target, warnings));
	}
	warn_of_denials(sampler, warnings);
	return NULL;
}

// *size is that of the rings to try first, or 0, and becomes that of those granted.
static struct cy_error *start(struct cy_sampler *sampler, const struct cy_sampling *sampling,
			      const struct cy_target *target, struct cy_warnings *warnings,
			      size_t *size)
{
	CY_TRY(cy_sampler_plan(sampler, sampling, target, warnings));
	*size = *size ?: cy_sampler_ring_size(sampler, sampling, target);
	if (!sampling->unbuffered)
		cy_sampler_set_wakeups(sampler, *size);
	CY_TRY(cy_sampler_enter_cgroups(sampler, sampling));
	CY_TRY(open_counters(sampler, target, warnings));
	CY_TRY(cy_sampler_set_filters(sampler, sampling));
	return cy_sampler_map_rings(sampler, sampling, target, size);
}

struct cy_error *cy_sampler_init(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings)
{
	size_t size = 0;
	CY_TRY(start(sampler, sampling, target, warnings, &size));
	// An event is told when to wake us as it is opened, before it is known what rings it gets.
	if (!cy_sampler_wakeups_suit(sampler, size)) {
		cy_sampler_deinit(sampler);
		CY_TRY(start(sampler, sampling, target, NULL, &size));
	}
	cy_sampler_judge_rings(sampler, sampling, size, warnings);
	return NULL;
}

void cy_sampler_deinit(struct cy_sampler *sampler)
{
	CY_FOR_EACH(ring, &sampler->rings)
		cy_ring_unmap(ring);
	CY_FOR_EACH(counter, &sampler->counters)
		cy_counter_deinit(counter);
	CY_FOR_EACH(folder, &sampler->cgroups)
		close(*folder);
	cy_int_vec_deinit(&sampler->cgroups);
	cy_ring_vec_deinit(&sampler->rings);
	cy_counter_vec_deinit(&sampler->counters);
}

void cy_sampler_switch(const struct cy_sampler *sampler, bool on)
{
	// Backwards, so that the tracker is on before the samples that need it, if it is the dummy.
	for (size_t i = sampler->counters.count; i--;)
		if (!on || !sampler->paused || i == sampler->tracker)
			cy_counter_switch(&sampler->counters.items[i], on);
}

void cy_sampler_pause(struct cy_sampler *sampler, bool paused)
{
	sampler->paused = paused;
	for (size_t i = sampler->tracker ?: sampler->counters.count; i--;)
		cy_counter_switch(&sampler->counters.items[i], !paused);
}

// A reading is the value, perhaps two times, the id and the losses. A group's begins with their
// number.
static uint64_t lost_by(const struct cy_counter *counter, size_t group_size)
{
	const struct cy_attr *attr = &counter->spec.attr;
	size_t times = attr->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED ? 2 : 0;
	size_t index = times + (attr->read_format & PERF_FORMAT_GROUP ? 3 : 2);
	size_t words = times + 1 + 3 * group_size;
	CY_AUTO_FREE uint64_t *reading = calloc(words, sizeof(*reading));
	uint64_t lost = 0;
	if (!reading || !attr->sample_period || !(attr->read_format & CY_FORMAT_LOST))
		return 0;
	CY_FOR_EACH(descriptor, &counter->descriptors)
		if (read(descriptor->fd, reading, words * sizeof(*reading)) > 0)
			lost += reading[index];
	return lost;
}

uint64_t cy_sampler_lost(const struct cy_sampler *sampler)
{
	uint64_t lost = 0;
	for (size_t i = 0; i < sampler->counters.count; i++)
		lost += lost_by(&sampler->counters.items[i], cy_sampler_group_end(sampler, i) - i);
	return lost;
}
