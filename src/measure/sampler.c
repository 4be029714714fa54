#include "measure/sampler.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "machine/access.h"
#include "machine/pmus.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	SMALLEST_DEFAULT_RING = 512 << 10, // what the kernel lets any user lock for each CPU
	LARGEST_DEFAULT_RING = 4 << 20,
	TYPICAL_SAMPLE_SIZE = 48,
	TYPICAL_CHAIN_SIZE = 200,
};

static const struct cy_event_spec cycles = {
	.name = "cycles",
	.attr = { .type = PERF_TYPE_HARDWARE,
		  .config = PERF_COUNT_HW_CPU_CYCLES,
		  .exclude_guest = true },
	.most_precise = true,
};

static const struct cy_event_spec dummy = {
	.name = "dummy:u",
	.attr = { .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_DUMMY,
		  .exclude_kernel = true,
		  .exclude_hv = true },
};

static uint64_t allowed_frequency(uint64_t wanted, struct cy_warnings *warnings)
{
	int64_t limit;
	if (!cy_read_integer(&limit, CY_KERNEL_SETTINGS "perf_event_max_sample_rate") ||
	    wanted <= (uint64_t)limit)
		return wanted;
	if (wanted != CY_HIGHEST_FREQUENCY)
		cy_warn(warnings,
			"taking %" PRId64 " samples a second, not %" PRIu64
			": kernel.perf_event_max_sample_rate allows no more",
			limit, wanted);
	return (uint64_t)limit;
}

static uint64_t sample_fields(const struct cy_sampler *sampler, const struct cy_sampling *sampling,
			      const struct cy_target *target)
{
	uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	// Asked for the period as well as given one, a software event samples every occurrence.
	if (!sampling->period)
		fields |= PERF_SAMPLE_PERIOD;
	if (target->kind == CY_TARGET_CPUS || sampler->tracker)
		fields |= PERF_SAMPLE_CPU;
	if (sampler->counters.count > 1)
		fields |= PERF_SAMPLE_IDENTIFIER;
	return fields | (sampling->call_chains ? PERF_SAMPLE_CALLCHAIN : 0);
}

static struct cy_error *add_counter(struct cy_sampler *sampler, const struct cy_event_spec *spec)
{
	if (spec->read_group)
		return cy_error_usage("%s: the modifier S is not supported", spec->name);
	CY_TRY_ALLOC(cy_counter_vec_push(&sampler->counters, (struct cy_counter){ .spec = *spec }));
	return NULL;
}

static struct cy_error *choose_counters(struct cy_sampler *sampler,
					const struct cy_sampling *sampling,
					const struct cy_target *target)
{
	CY_FOR_EACH(spec, &sampling->events)
		CY_TRY(add_counter(sampler, spec));
	if (!sampling->events.count)
		CY_TRY(add_counter(sampler, &cycles));
	if (target->cpus.count == target->online_cpus.count)
		return NULL;
	// A program may be loaded on one CPU and sampled on another, so all must be watched.
	sampler->tracker = sampler->counters.count;
	return add_counter(sampler, &dummy);
}

static void set_attrs(struct cy_sampler *sampler, const struct cy_sampling *sampling,
		      const struct cy_target *target, struct cy_warnings *warnings)
{
	uint64_t rate =
		sampling->period
			?: allowed_frequency(sampling->frequency ?: DEFAULT_FREQUENCY, warnings);
	CY_FOR_EACH(counter, &sampler->counters) {
		struct cy_attr *attr = &counter->spec.attr;
		attr->freq = !sampling->period;
		attr->sample_period = rate;
		attr->sample_type = sample_fields(sampler, sampling, target);
		attr->sample_id_all = true;
		attr->read_format = PERF_FORMAT_ID | CY_FORMAT_LOST;
	}
	struct cy_attr *attr = &sampler->counters.items[sampler->tracker].spec.attr;
	attr->task = attr->comm = attr->comm_exec = true;
	attr->mmap = attr->mmap2 = attr->build_id = attr->ksymbol = true;
}

static bool is_cycles(const struct cy_attr *attr)
{
	return attr->type == cycles.attr.type && attr->config == cycles.attr.config;
}

static void use_the_clock(struct cy_event_spec *spec, struct cy_warnings *warnings)
{
	cy_warn(warnings, "%s, so cpu-clock is sampled in place of cycles",
		cy_has_hardware_counters() ? "this machine cannot sample cycles like that"
					   : "this machine exposes no hardware counters");
	spec->name = "cpu-clock";
	if (spec->levels_chosen && spec->attr.exclude_user != spec->attr.exclude_kernel)
		spec->name = spec->attr.exclude_user ? "cpu-clock:k" : "cpu-clock:u";
	spec->most_precise = false;
	spec->attr.type = PERF_TYPE_SOFTWARE;
	spec->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	spec->attr.precise_ip = 0;
}

static struct cy_error *open_counter(struct cy_counter *counter, const struct cy_target *target,
				     const struct cy_int_vec *cpus, struct cy_warnings *warnings)
{
	struct cy_error *err = cy_counter_open(counter, target, cpus);
	if (err && counter->absent && is_cycles(&counter->spec.attr)) {
		cy_error_destroy(err);
		use_the_clock(&counter->spec, warnings);
		err = cy_counter_open(counter, target, cpus);
	}
	return err ? cy_error_wrap(err, "cannot sample %s", counter->spec.name) : NULL;
}

static struct cy_error *open_counters(struct cy_sampler *sampler, const struct cy_target *target,
				      struct cy_warnings *warnings)
{
	bool denied_kernel = false;
	for (size_t i = 0; i < sampler->counters.count; i++) {
		struct cy_counter *counter = &sampler->counters.items[i];
		CY_TRY(open_counter(counter, target,
				    i == sampler->tracker ? &target->online_cpus : &target->cpus,
				    warnings));
		denied_kernel |= counter->denied_kernel;
	}
	if (denied_kernel)
		cy_warn(warnings, "only user code is sampled: the kernel's needs root, or "
				  "kernel.perf_event_paranoid at 1 or less");
	return NULL;
}

// Returns an errno, or 0.
static int map_rings_of_size(struct cy_sampler *sampler, size_t size)
{
	CY_FOR_EACH(ring, &sampler->rings)
		cy_ring_unmap(ring);
	CY_FOR_EACH(descriptor, &sampler->counters.items[sampler->tracker].descriptors) {
		struct cy_ring *ring = cy_ring_vec_reach(&sampler->rings, (size_t)descriptor->cpu);
		if (!ring)
			return ENOMEM;
		if (!ring->control && !cy_ring_map(ring, descriptor->fd, size))
			return errno;
	}
	return 0;
}

// Room for a quarter of a second, since a busy machine keeps the recorder waiting for tens of
// milliseconds. No more than that, since rings cost time at the start and stay locked in memory.
static size_t default_ring_size(const struct cy_sampler *sampler)
{
	uint64_t bytes_a_second = 0;
	CY_FOR_EACH(counter, &sampler->counters) {
		const struct cy_attr *attr = &counter->spec.attr;
		uint64_t chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN ? TYPICAL_CHAIN_SIZE : 0;
		bytes_a_second +=
			attr->freq ? attr->sample_freq * (TYPICAL_SAMPLE_SIZE + chain) : 0;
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

struct cy_error *cy_sampler_init(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings)
{
	*sampler = (struct cy_sampler){ 0 };
	CY_TRY(choose_counters(sampler, sampling, target));
	set_attrs(sampler, sampling, target, warnings);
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

static struct cy_error *describe(const struct cy_counter *counter, struct cy_header *header)
{
	const char *name = counter->spec.name;
	if (counter->denied_kernel)
		name = cy_arena_printf(&header->arena, "%s%su", name, strchr(name, ':') ? "" : ":");
	CY_TRY_ALLOC(name);
	struct cy_event *event;
	CY_TRY(cy_header_add_event(header, &counter->spec.attr, &event));
	CY_TRY(cy_header_name_event(header, event, cy_text_of(name)));
	CY_FOR_EACH(descriptor, &counter->descriptors) {
		uint64_t id;
		if (ioctl(descriptor->fd, PERF_EVENT_IOC_ID, &id) != 0)
			return cy_error_system(errno, "cannot get the id of %s", name);
		CY_TRY(cy_header_add_id(header, event, id));
	}
	return NULL;
}

struct cy_error *cy_sampler_describe(const struct cy_sampler *sampler, struct cy_header *header)
{
	CY_FOR_EACH(counter, &sampler->counters)
		CY_TRY(describe(counter, header));
	return NULL;
}

void cy_sampler_switch(const struct cy_sampler *sampler, bool on)
{
	// Backwards, so that the tracker is on before the samples that need it, if it is the dummy.
	for (size_t i = sampler->counters.count; i--;)
		cy_counter_switch(&sampler->counters.items[i], on);
}

uint64_t cy_sampler_lost(const struct cy_sampler *sampler)
{
	uint64_t lost = 0;
	CY_FOR_EACH(counter, &sampler->counters) {
		CY_FOR_EACH(descriptor, &counter->descriptors) {
			struct {
				uint64_t value, id, lost;
			} reading;
			if (read(descriptor->fd, &reading, sizeof(reading)) == sizeof(reading))
				lost += reading.lost;
		}
	}
	return lost;
}
