#include "measure/sampler.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "measure/refusals.h"

enum {
	SMALLEST_DEFAULT_RING = 512 << 10, // what the kernel lets any user lock for each CPU
	LARGEST_DEFAULT_RING = 4 << 20,
	TYPICAL_SAMPLE_SIZE = 48,
	TYPICAL_CHAIN_SIZE = 200,
	TYPICAL_BRANCH_STACK_SIZE = 32 * 24,
};

static struct cy_pmu software = { "software", PERF_TYPE_SOFTWARE };
static const struct cy_event_spec dummy = {
	.name = "dummy:u",
	.pmu = &software,
	.levels_chosen = true,
	.attr = { .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_DUMMY,
		  .exclude_kernel = true,
		  .exclude_hv = true },
};

// Appends the CPUs of the target that the PMU serves.
static struct cy_error *cpus_of(const struct cy_pmu *pmu, const struct cy_target *target,
				struct cy_int_vec *cpus)
{
	CY_SCOPED(cy_int_vec) served = { 0 };
	if (pmu->cpus)
		CY_TRY(cy_parse_cpu_list(cy_text_of(pmu->cpus), &served));
	return cy_target_cpus_for(target, &served, pmu->is_core || cy_pmu_is_spe(pmu), cpus);
}

// A group is opened where its one hardware PMU is.
static const struct cy_pmu *pmu_of_group(const struct cy_counter *group, size_t size)
{
	while (size > 1 && !group[size - 1].spec.pmu->cpus)
		size--;
	return group[size - 1].spec.pmu;
}

static struct cy_error *add_counter(struct cy_sampler *sampler, const struct cy_event_spec *spec,
				    size_t leader)
{
	if (spec->tool)
		return cy_error_advise(cy_error_usage("%s cannot be sampled", spec->name),
				       "'cyclops stat' measures it");
	struct cy_counter counter = { .spec = *spec };
	counter.spec.leader = leader;
	CY_TRY_ALLOC(cy_counter_vec_push(&sampler->counters, counter));
	return NULL;
}

// Leaves it out if it is for a kind of core that the target lacks.
static struct cy_error *add_group(struct cy_sampler *sampler, const struct cy_event_spec *specs,
				  size_t size, const struct cy_target *target, bool *needs_dummy)
{
	size_t leader = sampler->counters.count;
	for (size_t i = 0; i < size; i++)
		CY_TRY(add_counter(sampler, &specs[i], leader));
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	CY_TRY(cpus_of(pmu_of_group(&sampler->counters.items[leader], size), target, &cpus));
	if (!cpus.count)
		sampler->counters.count = leader;
	else if (!leader)
		*needs_dummy = cpus.count < target->online_cpus.count;
	return NULL;
}

static bool has_spe(const struct cy_sampler *sampler)
{
	CY_FOR_EACH(counter, &sampler->counters)
		if (cy_pmu_is_spe(counter->spec.pmu))
			return true;
	return false;
}

static struct cy_error *choose_counters(struct cy_sampler *sampler,
					const struct cy_sampling *sampling,
					const struct cy_target *target)
{
	const struct cy_event_list list = { .specs = sampling->events };
	bool needs_dummy = false;
	for (size_t i = 0, size; i < list.specs.count; i += size) {
		size = cy_event_group_size(&list, i);
		CY_TRY(add_group(sampler, &list.specs.items[i], size, target, &needs_dummy));
	}
	if (!sampler->counters.count)
		return cy_error_usage("none of the chosen CPUs has these events");
	if (!needs_dummy && !has_spe(sampler))
		return NULL;
	// A program may be loaded on one CPU and sampled on another, so all must be watched.
	// SPE is stopped whenever its buffer is full, and would miss some.
	sampler->tracker = sampler->counters.count;
	return add_counter(sampler, &dummy, sampler->tracker);
}

static void set_attrs(struct cy_sampler *sampler, const struct cy_sampling *sampling,
		      const struct cy_target *target, struct cy_warnings *warnings)
{
	cy_sampling_set_attrs(sampling, sampler->counters.items, sampler->counters.count,
			      sampling->cpus || target->kind == CY_TARGET_CPUS || sampler->tracker,
			      warnings);
	struct cy_attr *attr = &sampler->counters.items[sampler->tracker].spec.attr;
	attr->task = attr->comm = attr->comm_exec = true;
	attr->mmap = attr->mmap2 = attr->build_id = attr->ksymbol = true;
	attr->mmap_data = sampling->data_addresses || has_spe(sampler);
	// Packets do not always name their thread.
	attr->context_switch = has_spe(sampler);
}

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

static struct cy_error *open_counters(struct cy_sampler *sampler, const struct cy_target *target,
				      struct cy_warnings *warnings)
{
	for (size_t first = 0, end; first < sampler->counters.count; first = end) {
		end = cy_sampler_group_end(sampler, first);
		struct group group = { &sampler->counters.items[first], end - first,
				       &target->online_cpus };
		CY_SCOPED(cy_int_vec) cpus = { 0 };
		if (first != sampler->tracker) {
			CY_TRY(cpus_of(pmu_of_group(group.items, group.count), target, &cpus));
			group.cpus = &cpus;
		}
		CY_TRY(open_group(group, target, warnings));
	}
	bool denied_kernel = false;
	CY_FOR_EACH(counter, &sampler->counters) {
		denied_kernel |= counter->denied_kernel;
		if (counter->denied_kernel && cy_counter_needs_the_kernel(counter))
			cy_warn(warnings, "%s happens in the kernel, so it will have no samples",
				counter->spec.name);
	}
	if (denied_kernel)
		cy_warn(warnings, "only user code is sampled: the kernel's needs root, or "
				  "kernel.perf_event_paranoid at 1 or less");
	return NULL;
}

// Returns an errno, or 0.
static int map_missing_rings(struct cy_sampler *sampler, const struct cy_counter *owner,
			     size_t size)
{
	CY_FOR_EACH(descriptor, &owner->descriptors) {
		struct cy_ring *ring = cy_ring_vec_reach(&sampler->rings, (size_t)descriptor->cpu);
		if (!ring)
			return ENOMEM;
		if (!ring->control && !cy_ring_map(ring, descriptor->fd, size))
			return errno;
	}
	return 0;
}

// The tracker owns the rings, except where SPE must, to have its AUX ring beside them.
static int map_rings_of_size(struct cy_sampler *sampler, size_t size)
{
	int errnum = 0;
	CY_FOR_EACH(ring, &sampler->rings)
		cy_ring_unmap(ring);
	CY_FOR_EACH(counter, &sampler->counters)
		if (!errnum && cy_pmu_is_spe(counter->spec.pmu))
			errnum = map_missing_rings(sampler, counter, size);
	return errnum
		       ?: map_missing_rings(sampler, &sampler->counters.items[sampler->tracker],
					    size);
}

// Room for a quarter of a second, since a busy machine keeps the recorder waiting for tens of
// milliseconds. No more than that, since rings cost time at the start and stay locked in memory.
static size_t default_ring_size(const struct cy_sampler *sampler)
{
	uint64_t bytes_a_second = 0;
	CY_FOR_EACH(counter, &sampler->counters) {
		const struct cy_attr *attr = &counter->spec.attr;
		if (attr->type == PERF_TYPE_TRACEPOINT && !attr->freq) // nothing bounds its rate
			return LARGEST_DEFAULT_RING;
		uint64_t chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN ? TYPICAL_CHAIN_SIZE : 0;
		uint64_t branches = attr->branch_sample_type ? TYPICAL_BRANCH_STACK_SIZE : 0;
		bytes_a_second +=
			attr->freq ? attr->sample_freq * (TYPICAL_SAMPLE_SIZE + chain + branches)
				   : 0;
	}
	size_t size = SMALLEST_DEFAULT_RING;
	while (size < bytes_a_second / 4 && size < LARGEST_DEFAULT_RING)
		size *= 2;
	return size;
}

static struct cy_error *map_rings(struct cy_sampler *sampler, size_t wanted)
{
	size_t size = wanted ?: default_ring_size(sampler);
	int errnum = map_rings_of_size(sampler, size);
	// What an ordinary user may lock is limited, and shared with their other recordings.
	while (!wanted && (errnum == EPERM || errnum == ENOMEM) && size > (size_t)getpagesize())
		errnum = map_rings_of_size(sampler, size /= 2);
	if (errnum == EPERM)
		return cy_error_advise(
			cy_error_new("buffers of %zu KiB a CPU are more than you may lock",
				     size >> 10),
			"ask for less with -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb");
	if (errnum)
		return cy_error_system(errnum, "cannot get buffers of %zu KiB a CPU", size >> 10);
	return NULL;
}

static struct cy_error *share_rings(const struct cy_sampler *sampler,
				    const struct cy_counter *counter)
{
	CY_FOR_EACH(descriptor, &counter->descriptors) {
		size_t cpu = (size_t)descriptor->cpu;
		if (cpu >= sampler->rings.count || !sampler->rings.items[cpu].control)
			return cy_error_new("the threads ended before they could be sampled");
		int owner = sampler->rings.items[cpu].fd;
		if (descriptor->fd != owner &&
		    ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, owner) != 0)
			return cy_error_system(errno, "cannot give %s a buffer",
					       counter->spec.name);
	}
	return NULL;
}

struct cy_error *cy_sampler_plan(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings)
{
	*sampler = (struct cy_sampler){ 0 };
	CY_TRY(cy_sampling_check(sampling, warnings));
	CY_TRY(choose_counters(sampler, sampling, target));
	set_attrs(sampler, sampling, target, warnings);
	return NULL;
}

struct cy_error *cy_sampler_init(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings)
{
	CY_TRY(cy_sampler_plan(sampler, sampling, target, warnings));
	CY_TRY(open_counters(sampler, target, warnings));
	CY_TRY(map_rings(sampler, sampling->ring_size));
	CY_FOR_EACH(counter, &sampler->counters)
		CY_TRY(share_rings(sampler, counter));
	return NULL;
}

void cy_sampler_deinit(struct cy_sampler *sampler)
{
	CY_FOR_EACH(ring, &sampler->rings)
		cy_ring_unmap(ring);
	CY_FOR_EACH(counter, &sampler->counters)
		cy_counter_deinit(counter);
	cy_ring_vec_deinit(&sampler->rings);
	cy_counter_vec_deinit(&sampler->counters);
}

void cy_sampler_switch(const struct cy_sampler *sampler, bool on)
{
	// Backwards, so that the tracker is on before the samples that need it, if it is the dummy.
	for (size_t i = sampler->counters.count; i--;)
		cy_counter_switch(&sampler->counters.items[i], on);
}

// A reading is the value, the id and the losses. A group's has their number in front of all.
static uint64_t lost_by(const struct cy_counter *counter, size_t group_size)
{
	const struct cy_attr *attr = &counter->spec.attr;
	size_t index = attr->read_format & PERF_FORMAT_GROUP ? 3 : 2, words = 1 + 3 * group_size;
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
