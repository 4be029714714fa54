// Chooses a sampler's counters, those of our own making too, and their attrs. Nothing is opened.
#include "measure/sampler.h"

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

static const struct cy_event_spec cpu_clock = {
	.name = "cpu-clock",
	.pmu = &software,
	.attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
};
static const struct cy_event_spec off_cpu_stacks = {
	.name = "offcpu-stacks",
	.pmu = &software,
	.levels_chosen = true,
	.attr = { .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		  .sample_period = 1 },
};

struct cy_error *cy_sampler_group_cpus(const struct cy_counter *group, size_t size,
				       const struct cy_target *target, struct cy_int_vec *cpus)
{
	while (size > 1 && !group[size - 1].spec.pmu->cpus)
		size--;
	const struct cy_pmu *pmu = group[size - 1].spec.pmu;
	CY_SCOPED(cy_int_vec) served = { 0 };
	if (pmu->cpus && !target->per_thread)
		CY_TRY(cy_parse_cpu_list(cy_text_of(pmu->cpus), &served));
	return cy_target_cpus_for(target, &served, pmu->is_core || cy_pmu_is_spe(pmu), cpus);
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
	CY_TRY(cy_sampler_group_cpus(&sampler->counters.items[leader], size, target, &cpus));
	if (!cpus.count)
		sampler->counters.count = leader;
	else if (!leader)
		*needs_dummy = !target->per_thread && cpus.count < target->online_cpus.count;
	return NULL;
}

static bool has_spe(const struct cy_sampler *sampler)
{
	CY_FOR_EACH(counter, &sampler->counters)
		if (cy_pmu_is_spe(counter->spec.pmu))
			return true;
	return false;
}

static struct cy_error *add_chosen_events(struct cy_sampler *sampler,
					  const struct cy_sampling *sampling,
					  const struct cy_target *target, bool *needs_dummy)
{
	// Time on a CPU must be in the unit of time off it.
	if (sampling->off_cpu && cy_sampling_has_default_event(sampling))
		return add_group(sampler, &cpu_clock, 1, target, needs_dummy);
	const struct cy_event_list list = { .specs = sampling->events };
	for (size_t i = 0, size; i < list.specs.count; i += size) {
		size = cy_event_group_size(&list, i);
		CY_TRY(add_group(sampler, &list.specs.items[i], size, target, needs_dummy));
	}
	if (!sampler->counters.count)
		return cy_error_usage("none of the chosen CPUs has these events");
	if (target->per_thread && has_spe(sampler))
		return cy_error_usage("SPE cannot be recorded with --per-thread");
	return NULL;
}

static struct cy_error *choose_counters(struct cy_sampler *sampler,
					const struct cy_sampling *sampling,
					const struct cy_target *target)
{
	bool needs_dummy = false;
	CY_TRY(add_chosen_events(sampler, sampling, target, &needs_dummy));
	if (sampling->off_cpu) {
		sampler->off_cpu = sampler->counters.count;
		CY_TRY(add_counter(sampler, &off_cpu_stacks, sampler->off_cpu));
	}
	// A program may be loaded on one CPU and sampled on another, so all must be watched. So
	// must the times before it enters a cgroup, or when sampling is paused. SPE is stopped
	// whenever its buffer is full.
	if (!needs_dummy && !has_spe(sampler) && !sampling->cgroups.count && !sampling->pausable &&
	    !target->starts_later)
		return NULL;
	sampler->tracker = sampler->counters.count;
	return add_counter(sampler, &dummy, sampler->tracker);
}

static void set_attrs(struct cy_sampler *sampler, const struct cy_sampling *sampling,
		      const struct cy_target *target, struct cy_warnings *warnings)
{
	struct cy_counter *counters = sampler->counters.items;
	cy_sampling_set_attrs(sampling, counters, sampler->counters.count,
			      sampling->cpus || target->kind == CY_TARGET_CPUS || sampler->tracker,
			      warnings);
	struct cy_attr *attr = &counters[sampler->tracker].spec.attr;
	attr->task = attr->comm = attr->comm_exec = true;
	attr->mmap = attr->mmap2 = attr->ksymbol = true;
	attr->build_id = !sampling->no_build_ids;
	attr->namespaces = sampling->namespaces;
	// perf finds a binary's unwinding rules through its maps of data.
	attr->mmap_data = sampling->data_maps || sampling->data_addresses || has_spe(sampler) ||
			  (sampling->call_chains && sampling->stack_mode == CY_STACKS_DWARF);
	if (sampler->off_cpu)
		cy_sampling_set_off_cpu_attr(sampling, &counters[sampler->off_cpu].spec.attr);
	else // SPE's packets do not always name their thread.
		attr->context_switch = sampling->switches || has_spe(sampler);
}

struct cy_error *cy_sampler_plan(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings)
{
	*sampler = (struct cy_sampler){ .paused = target->starts_later };
	CY_TRY(cy_sampling_check(sampling, warnings));
	if (sampling->cgroups.count && target->kind != CY_TARGET_CPUS)
		return cy_error_usage("-G cannot be used with -p, -t or -u");
	CY_TRY(choose_counters(sampler, sampling, target));
	set_attrs(sampler, sampling, target, warnings);
	return NULL;
}
