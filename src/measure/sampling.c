#include "measure/sampling.h"

#include <inttypes.h>

#include "base/file.h"
#include "machine/access.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	DEFAULT_SPE_PERIOD = 4096,
	DEFAULT_STACK_DUMP = 8192,
	// The kernel cuts a dump to what a record can hold, forgetting the registers that follow
	// it.
	LARGEST_DUMP_BEFORE_REGISTERS = 52 << 10,
	LBR_CALL_STACK = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
			 PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
			 PERF_SAMPLE_BRANCH_HW_INDEX,
};

// Only x86 has more than one latency to tell.
#ifdef __x86_64__
#define WEIGHT_FIELD PERF_SAMPLE_WEIGHT_STRUCT
#else
#define WEIGHT_FIELD PERF_SAMPLE_WEIGHT
#endif

static const char default_event[] = "cycles";

bool cy_sampling_has_default_event(const struct cy_sampling *sampling)
{
	return sampling->events.items->source == default_event;
}

struct cy_error *cy_add_default_sampled_event(struct cy_event_list *list,
					      struct cy_event_context *context)
{
	size_t first = list->specs.count;
	CY_TRY(cy_event_list_parse(list, context, default_event));
	for (size_t i = first; i < list->specs.count; i++) {
		list->specs.items[i].most_precise = true;
		list->specs.items[i].attr.exclude_guest = true;
	}
	return NULL;
}

// 0 if there are no dumps.
static uint32_t dump_size(const struct cy_sampling *sampling)
{
	bool is_live = sampling->stack_mode == CY_STACKS_LIVE;
	if (!sampling->call_chains || sampling->kernel_chains ||
	    (!is_live && sampling->stack_mode != CY_STACKS_DWARF))
		return 0;
	uint32_t size =
		sampling->stack_size ?: (is_live ? CY_LARGEST_STACK_DUMP : DEFAULT_STACK_DUMP);
	return sampling->interrupt_registers ? CY_MIN(size, LARGEST_DUMP_BEFORE_REGISTERS) : size;
}

size_t cy_sampling_smallest_ring(const struct cy_sampling *sampling)
{
	size_t size = (size_t)getpagesize();
	while (size <= 2 * (size_t)dump_size(sampling))
		size *= 2;
	return size;
}

static struct cy_error *check_stacks(const struct cy_sampling *sampling)
{
	if (sampling->user_chains && sampling->kernel_chains)
		return cy_error_usage(
			"only one of --user-callchains and --kernel-callchains can be given");
	if (sampling->user_registers && cy_sampling_is_live(sampling))
		return cy_error_advise(
			cy_error_usage("--call-graph live uses up the registers of --user-regs"),
			"use --call-graph dwarf, or --intr-regs");
	if (dump_size(sampling) && !CY_HOST_REGISTERS)
		return cy_error_usage("stacks are unwound only on x86-64 and arm64");
	if (sampling->ring_size && sampling->ring_size < cy_sampling_smallest_ring(sampling))
		return cy_error_usage("dumps of %" PRIu32 " bytes need -m %zuK or more",
				      dump_size(sampling),
				      cy_sampling_smallest_ring(sampling) >> 10);
	return NULL;
}

static struct cy_error *check_filter(const struct cy_sampling *sampling,
				     const struct cy_event_note *filter)
{
	CY_FOR_EACH(spec, &sampling->events)
		if (spec->source == filter->events && spec->attr.type == PERF_TYPE_TRACEPOINT)
			return NULL;
	return cy_error_usage("--filter '%s' must follow an -e with a tracepoint", filter->text);
}

static struct cy_error *check_spe(const struct cy_sampling *sampling,
				  const struct cy_event_spec *spec, struct cy_warnings *warnings)
{
	if (spec->attr.freq || (sampling->frequency && !spec->attr.sample_period))
		return cy_error_advise(cy_error_usage("SPE cannot sample at a frequency"),
				       "give the operations between samples with -c");
	for (const struct cy_event_spec *other = sampling->events.items; other < spec; other++)
		if (other->pmu == spec->pmu)
			return cy_error_usage("%s takes only one event at a time", spec->pmu->name);
	if (sampling->call_chains || sampling->data_page_sizes || sampling->code_page_sizes)
		cy_warn(warnings, "the samples of %s will have no call stacks or page sizes",
			spec->pmu->name);
	return NULL;
}

static uint64_t highest_frequency(void)
{
	int64_t limit;
	return cy_read_integer(&limit, CY_KERNEL_SETTINGS "perf_event_max_sample_rate")
		       ? (uint64_t)limit
		       : CY_HIGHEST_FREQUENCY;
}

static struct cy_error *check_frequency(uint64_t wanted)
{
	uint64_t limit = highest_frequency();
	if (wanted == CY_HIGHEST_FREQUENCY || wanted <= limit)
		return NULL;
	return cy_error_advise(cy_error_new("cannot take %" PRIu64 " samples a second: "
					    "kernel.perf_event_max_sample_rate is %" PRIu64,
					    wanted, limit),
			       "lower -F, or leave out --strict-freq");
}

struct cy_error *cy_sampling_check(const struct cy_sampling *sampling, struct cy_warnings *warnings)
{
	if (sampling->frequency && sampling->period)
		return cy_error_usage("only one of -F and -c can be given");
	if (sampling->all_user && sampling->all_kernel)
		return cy_error_usage("only one of --all-user and --all-kernel can be given");
	if (sampling->stack_mode == CY_STACKS_LBR && sampling->branch_filter)
		return cy_error_advise(
			cy_error_usage("--call-graph lbr needs the registers that -b and -j use"),
			"-g takes call stacks by frame pointers");
	if (sampling->strict_frequency)
		CY_TRY(check_frequency(sampling->frequency));
	CY_FOR_EACH(spec, &sampling->events)
		if (cy_pmu_is_spe(spec->pmu))
			CY_TRY(check_spe(sampling, spec, warnings));
	CY_FOR_EACH(filter, &sampling->filters)
		CY_TRY(check_filter(sampling, filter));
	return check_stacks(sampling);
}

// An event's own term decides, then the option. With neither, tracepoints and breakpoints are
// sampled every time, and a listed event at the period that its vendor suggests.
static void set_rate(const struct cy_sampling *sampling, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	if (attr->sample_period)
		return;
	bool every_time = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
	uint64_t period = sampling->period;
	if (!period && !sampling->frequency)
		period = every_time ? 1 : spec->default_period;
	if (!period && cy_pmu_is_spe(spec->pmu))
		period = cy_pmu_capability(spec->pmu, "min_interval", 0) ?: DEFAULT_SPE_PERIOD;
	uint64_t frequency = sampling->frequency ?: sampling->default_frequency;
	attr->freq = !period;
	attr->sample_period = period ?: frequency ?: DEFAULT_FREQUENCY;
}

// Returns whether it warned.
static bool limit_frequency(struct cy_attr *attr, struct cy_warnings *warnings)
{
	if (!attr->freq)
		return false;
	uint64_t wanted = attr->sample_freq, limit = highest_frequency();
	if (wanted <= limit)
		return false;
	attr->sample_freq = limit;
	if (wanted == CY_HIGHEST_FREQUENCY)
		return false;
	cy_warn(warnings,
		"taking %" PRIu64 " samples a second, not %" PRIu64
		": kernel.perf_event_max_sample_rate allows no more",
		limit, wanted);
	return true;
}

bool cy_attr_is_clock(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool cy_attr_is_counted_in_software(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && !cy_attr_is_clock(attr));
}

// Asked for the period as well as given one, an event that is counted in software samples every
// occurrence.
static bool can_tell_its_period(const struct cy_attr *attr)
{
	return attr->freq || attr->sample_period == 1 || !cy_attr_is_counted_in_software(attr);
}

static uint64_t own_fields(const struct cy_sampling *sampling, const struct cy_event_spec *spec)
{
	const struct cy_attr *attr = &spec->attr;
	bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	bool has_period = (attr->freq || is_tracepoint || sampling->periods || sampling->raw) &&
			  can_tell_its_period(attr);
	return (has_period ? PERF_SAMPLE_PERIOD : 0) | (is_tracepoint ? PERF_SAMPLE_RAW : 0) |
	       (spec->read_group ? PERF_SAMPLE_READ : 0);
}

static uint64_t chosen_fields(const struct cy_sampling *sampling)
{
	return (sampling->data_addresses ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC : 0) |
	       (sampling->physical_addresses ? PERF_SAMPLE_PHYS_ADDR : 0) |
	       (sampling->data_page_sizes ? PERF_SAMPLE_DATA_PAGE_SIZE : 0) |
	       (sampling->code_page_sizes ? PERF_SAMPLE_CODE_PAGE_SIZE : 0) |
	       (sampling->data_sources ? PERF_SAMPLE_DATA_SRC : 0) |
	       (sampling->transactions ? PERF_SAMPLE_TRANSACTION : 0) |
	       (sampling->raw ? PERF_SAMPLE_RAW : 0) |
	       (sampling->user_registers ? PERF_SAMPLE_REGS_USER : 0) |
	       (sampling->interrupt_registers ? PERF_SAMPLE_REGS_INTR : 0) |
	       (sampling->weights ? WEIGHT_FIELD : 0);
}

// SPE's attr takes no samples, but tells readers which fields to give those that they make.
static void describe_spe_samples(struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	const struct cy_pmu_term *physical = cy_pmu_find_term(spec->pmu, cy_text_of("pa_enable"));
	if (physical && attr->sample_type & PERF_SAMPLE_PHYS_ADDR)
		attr->config |= physical->bits;
	if (physical && attr->config & physical->bits)
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	if (attr->sample_type & WEIGHT_FIELD)
		attr->sample_type =
			(attr->sample_type & ~(uint64_t)WEIGHT_FIELD) | PERF_SAMPLE_WEIGHT;
	attr->sample_type |= PERF_SAMPLE_DATA_SRC;
}

static void set_stacks(const struct cy_sampling *sampling, struct cy_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = attr->sample_max_stack ?: sampling->max_frames;
	attr->exclude_callchain_kernel = sampling->user_chains;
	attr->sample_stack_user = dump_size(sampling);
	attr->exclude_callchain_user = sampling->kernel_chains || attr->sample_stack_user;
	if (!attr->sample_stack_user)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= CY_HOST_REGISTERS;
}

static void set_contents(const struct cy_sampling *sampling, struct cy_event_spec *spec)
{
	struct cy_attr *attr = &spec->attr;
	attr->sample_type |= chosen_fields(sampling);
	attr->branch_sample_type =
		sampling->stack_mode == CY_STACKS_LBR ? LBR_CALL_STACK : sampling->branch_filter;
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->sample_regs_user = sampling->user_registers;
	attr->sample_regs_intr = sampling->interrupt_registers;
	if (cy_pmu_is_spe(spec->pmu))
		describe_spe_samples(spec);
	else if (sampling->call_chains)
		set_stacks(sampling, attr);
}

static void set_levels(const struct cy_sampling *sampling, struct cy_event_spec *spec)
{
	if (spec->levels_chosen || (!sampling->all_user && !sampling->all_kernel))
		return;
	spec->attr.exclude_kernel = sampling->all_user;
	spec->attr.exclude_user = sampling->all_kernel;
	spec->levels_chosen = true;
}

// Under a leader with the modifier S, a member only counts, and is read in the leader's samples.
// Readers show it as if it had taken those samples, so it claims the same fields.
static void leave_sampling_to(struct cy_attr *leader, struct cy_attr *member)
{
	leader->read_format |= PERF_FORMAT_GROUP;
	member->read_format = leader->read_format;
	member->sample_type = leader->sample_type;
	member->branch_sample_type = leader->branch_sample_type;
	member->sample_regs_user = leader->sample_regs_user;
	member->sample_regs_intr = leader->sample_regs_intr;
	member->sample_stack_user = leader->sample_stack_user;
	member->sample_period = member->freq = 0;
}

// What events must agree on to share a ring, and readers to parse its records.
static void set_records(const struct cy_sampling *sampling, struct cy_attr *attr)
{
	attr->sample_id_all = true;
	attr->write_backward = sampling->overwrite;
	attr->use_clockid = sampling->has_clock;
	attr->clockid = sampling->clock;
	attr->inherit_stat = sampling->thread_counts;
	attr->read_format = PERF_FORMAT_ID | CY_FORMAT_LOST;
	if (sampling->unbuffered)
		attr->wakeup_events = 1;
	if (sampling->thread_counts || sampling->running_times)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
}

void cy_sampling_set_off_cpu_attr(const struct cy_sampling *sampling, struct cy_attr *attr)
{
	attr->sample_type &= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			     PERF_SAMPLE_IDENTIFIER;
	attr->branch_sample_type = attr->sample_regs_user = attr->sample_regs_intr = 0;
	set_stacks(sampling, attr);
	// A switch happens in the kernel, so the event itself cannot leave that out.
	attr->exclude_callchain_kernel |= sampling->all_user;
	attr->context_switch = true;
}

void cy_sampling_set_attrs(const struct cy_sampling *sampling, struct cy_counter *counters,
			   size_t count, bool with_cpu, struct cy_warnings *warnings)
{
	for (size_t i = 0; i < count; i++)
		with_cpu |= counters[i].spec.attr.type == PERF_TYPE_TRACEPOINT;
	uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			  (with_cpu || sampling->raw ? PERF_SAMPLE_CPU : 0) |
			  (count > 1 || sampling->identifiers ? PERF_SAMPLE_IDENTIFIER : 0) |
			  (sampling->call_chains ? PERF_SAMPLE_CALLCHAIN : 0);
	for (size_t i = 0; i < count; i++) {
		struct cy_event_spec *spec = &counters[i].spec,
				     *leader = &counters[spec->leader].spec;
		set_rate(sampling, spec);
		spec->attr.sample_type = fields | own_fields(sampling, spec);
		if (!cy_attr_is_dummy(&spec->attr))
			set_contents(sampling, spec);
		set_levels(sampling, spec);
		set_records(sampling, &spec->attr);
		if (spec != leader && leader->read_group)
			leave_sampling_to(&leader->attr, &spec->attr);
		if (limit_frequency(&spec->attr, warnings))
			warnings = NULL;
	}
}
