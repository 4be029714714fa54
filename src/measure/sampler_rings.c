#include "measure/sampler_rings.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "measure/allowances.h"

enum {
	SMALLEST_DEFAULT_RING = 512 << 10, // what the kernel lets any user lock for each CPU
	LARGEST_DEFAULT_RING = 4 << 20,
	LARGEST_RING_FOR_DUMPS = 32 << 20,
	LATEST_WAKEUP = 1 << 20,
	TYPICAL_SAMPLE_SIZE = 48,
	TYPICAL_CHAIN_SIZE = 200,
	TYPICAL_BRANCH_STACK_SIZE = 32 * 24,
	// All rings together get at most these fractions of the machine's memory.
	DEFAULT_MEMORY_DIVISOR = 64,
	CHOSEN_MEMORY_DIVISOR = 4,
	SHORTEST_SAFE_MS = 10,
};

static const char more_locked_memory[] = "raise 'ulimit -l' or kernel.perf_event_mlock_kb";

static bool has_dumps(const struct cy_sampler *sampler)
{
	CY_FOR_EACH(counter, &sampler->counters)
		if (counter->spec.attr.sample_stack_user)
			return true;
	return false;
}

// On a busy CPU, from the events that sample at a frequency.
static uint64_t bytes_a_second(const struct cy_sampler *sampler)
{
	uint64_t bytes = 0;
	CY_FOR_EACH(counter, &sampler->counters) {
		const struct cy_attr *attr = &counter->spec.attr;
		uint64_t chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN ? TYPICAL_CHAIN_SIZE : 0;
		uint64_t branches = attr->branch_sample_type ? TYPICAL_BRANCH_STACK_SIZE : 0;
		if (attr->freq && !cy_attr_is_dummy(attr))
			bytes += attr->sample_freq *
				 (TYPICAL_SAMPLE_SIZE + chain + branches + attr->sample_stack_user);
	}
	return bytes;
}

static bool may_come_in_floods(const struct cy_sampler *sampler)
{
	CY_FOR_EACH(counter, &sampler->counters) {
		const struct cy_attr *attr = &counter->spec.attr;
		if (attr->freq || cy_attr_is_dummy(attr))
			continue;
		if (cy_attr_is_counted_in_software(attr) || attr->sample_stack_user)
			return true;
	}
	return false;
}

// Room for a quarter of a second, since a busy machine keeps the recorder waiting for tens of
// milliseconds. No more than that, since rings cost time at the start and stay locked in memory.
static size_t default_size(const struct cy_sampler *sampler)
{
	size_t largest = has_dumps(sampler) ? LARGEST_RING_FOR_DUMPS : LARGEST_DEFAULT_RING;
	uint64_t wanted = may_come_in_floods(sampler) ? largest : bytes_a_second(sampler) / 4;
	size_t size = SMALLEST_DEFAULT_RING;
	while (size < wanted && size < largest)
		size *= 2;
	return size;
}

size_t cy_sampler_ring_size(const struct cy_sampler *sampler, const struct cy_sampling *sampling,
			    const struct cy_target *target)
{
	size_t size = sampling->ring_size ?: default_size(sampler);
	size_t rings = target->per_thread ? target->tids.count : target->online_cpus.count;
	size_t share = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize() / rings /
		       (sampling->ring_size ? CHOSEN_MEMORY_DIVISOR : DEFAULT_MEMORY_DIVISOR);
	while (size > share && size > SMALLEST_DEFAULT_RING)
		size /= 2;
	return size;
}

// Left to itself the kernel waits until a ring is half full, and dumps fill the other half within
// milliseconds. An early copy also finds them still in the processor's cache.
void cy_sampler_set_wakeups(struct cy_sampler *sampler, size_t size)
{
	if (!has_dumps(sampler))
		return;
	CY_FOR_EACH(counter, &sampler->counters) {
		counter->spec.attr.watermark = true;
		counter->spec.attr.wakeup_watermark = (uint32_t)CY_MIN(size / 8, LATEST_WAKEUP);
	}
}

bool cy_sampler_wakeups_suit(const struct cy_sampler *sampler, size_t size)
{
	return sampler->counters.items[sampler->tracker].spec.attr.wakeup_watermark <= size / 8;
}

static size_t ring_index(const struct cy_target *target, const struct cy_descriptor *descriptor)
{
	return target->per_thread ? cy_target_index_of(target, descriptor->tid)
				  : (size_t)descriptor->cpu;
}

struct mapping {
	struct cy_sampler *sampler;
	const struct cy_target *target;
	size_t size;
};

// Returns an errno, or 0.
static int map_missing_rings(const struct mapping *mapping, const struct cy_counter *owner)
{
	__auto_type map = owner->spec.attr.write_backward ? cy_ring_map_backward : cy_ring_map;
	CY_FOR_EACH(descriptor, &owner->descriptors) {
		struct cy_ring *ring = cy_ring_vec_reach(&mapping->sampler->rings,
							 ring_index(mapping->target, descriptor));
		if (!ring)
			return ENOMEM;
		if (!ring->control && !map(ring, descriptor->fd, mapping->size))
			return errno;
	}
	return 0;
}

// The tracker owns the rings, except where SPE must, to have its AUX ring beside them.
static int map_all(const struct mapping *mapping)
{
	struct cy_sampler *sampler = mapping->sampler;
	int errnum = 0;
	CY_FOR_EACH(ring, &sampler->rings)
		cy_ring_unmap(ring);
	CY_FOR_EACH(counter, &sampler->counters)
		if (!errnum && cy_pmu_is_spe(counter->spec.pmu))
			errnum = map_missing_rings(mapping, counter);
	return errnum ?: map_missing_rings(mapping, &sampler->counters.items[sampler->tracker]);
}

// An ordinary user may lock kernel.perf_event_mlock_kb for each CPU, less what their other
// recordings hold, and RLIMIT_MEMLOCK on top. Only trying tells how much that is.
static struct cy_error *map_largest(struct mapping *mapping, size_t smallest)
{
	int errnum = map_all(mapping);
	if (errnum == EPERM && cy_allow_more_locked_memory())
		errnum = map_all(mapping);
	while ((errnum == EPERM || errnum == ENOMEM) && mapping->size / 2 >= smallest) {
		mapping->size /= 2;
		errnum = map_all(mapping);
	}
	if (errnum == EPERM)
		return cy_error_advise(
			cy_error_new("even buffers of %zu KiB are more than you may lock",
				     mapping->size >> 10),
			"end your other recordings, or %s", more_locked_memory);
	return errnum ? cy_error_system(errnum, "cannot get buffers of %zu KiB",
					mapping->size >> 10)
		      : NULL;
}

static struct cy_error *share_rings(const struct mapping *mapping, const struct cy_counter *counter)
{
	const struct cy_ring_vec *rings = &mapping->sampler->rings;
	CY_FOR_EACH(descriptor, &counter->descriptors) {
		size_t index = ring_index(mapping->target, descriptor);
		bool has_ring = index < rings->count && rings->items[index].control;
		if (!has_ring && mapping->target->per_thread) // that one thread has ended
			continue;
		if (!has_ring)
			return cy_error_new("the threads ended before they could be sampled");
		int owner = rings->items[index].fd;
		if (descriptor->fd != owner &&
		    ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, owner) != 0)
			return cy_error_system(errno, "cannot give %s a buffer",
					       counter->spec.name);
	}
	return NULL;
}

struct cy_error *cy_sampler_map_rings(struct cy_sampler *sampler,
				      const struct cy_sampling *sampling,
				      const struct cy_target *target, size_t *size)
{
	struct mapping mapping = { sampler, target, *size };
	CY_TRY(map_largest(&mapping, cy_sampling_smallest_ring(sampling)));
	*size = mapping.size;
	CY_FOR_EACH(counter, &sampler->counters)
		CY_TRY(share_rings(&mapping, counter));
	return NULL;
}

void cy_sampler_judge_rings(const struct cy_sampler *sampler, const struct cy_sampling *sampling,
			    size_t size, struct cy_warnings *warnings)
{
	uint64_t rate = bytes_a_second(sampler);
	if (size < sampling->ring_size)
		cy_warn(warnings, "each buffer has %zu KiB, not %zu: you may lock no more%s%s",
			size >> 10, sampling->ring_size >> 10, geteuid() ? "; " : "",
			geteuid() ? more_locked_memory : "");
	else if (!sampling->ring_size && has_dumps(sampler) &&
		 size * 1000 < rate * SHORTEST_SAFE_MS)
		cy_warn(warnings,
			"the buffers hold only %.1f ms of stacks, so samples may be lost: lower -F, "
			"or %s",
			1000.0 * (double)size / (double)rate, more_locked_memory);
}
