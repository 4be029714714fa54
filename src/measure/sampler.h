// A sampler is the kernel's side of a recording: counters that take samples, and one ring for each
// CPU, which all of that CPU's counters share. A target that goes by threads has one for each
// thread.
#pragma once

#include "base/warnings.h"
#include "measure/ring.h"
#include "measure/sampling.h"
#include "perfdata/header.h"

CY_DEFINE_VEC(cy_counter_vec, struct cy_counter);
CY_DEFINE_VEC(cy_ring_vec, struct cy_ring);

struct cy_sampler {
	struct cy_counter_vec counters;
	size_t tracker; // the counter that reports tasks and maps
	bool paused;
	size_t off_cpu;		   // the one that reports when threads block, or 0
	struct cy_ring_vec rings;  // by CPU number or thread, so some may not be mapped
	struct cy_int_vec cgroups; // the open folders that counters point to
};

// Both need cy_sampler_deinit() even if they fail. The first only chooses the counters and their
// attrs; the second goes on to open them.
struct cy_error *cy_sampler_plan(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings);
struct cy_error *cy_sampler_init(struct cy_sampler *sampler, const struct cy_sampling *sampling,
				 const struct cy_target *target, struct cy_warnings *warnings);
void cy_sampler_deinit(struct cy_sampler *sampler);

// The index after the last member of a leader's group.
static inline size_t cy_sampler_group_end(const struct cy_sampler *sampler, size_t leader)
{
	size_t end = leader + 1;
	while (end < sampler->counters.count && sampler->counters.items[end].spec.leader == leader)
		end++;
	return end;
}

// Appends the CPUs on which a group is opened: those of the target that its one hardware PMU
// serves.
struct cy_error *cy_sampler_group_cpus(const struct cy_counter *group, size_t size,
				       const struct cy_target *target, struct cy_int_vec *cpus);

static inline const struct cy_counter *cy_sampler_off_cpu(const struct cy_sampler *sampler)
{
	return sampler->off_cpu ? &sampler->counters.items[sampler->off_cpu] : NULL;
}

// Adds the events, as they were granted, with their names, ids and groups.
struct cy_error *cy_sampler_describe(const struct cy_sampler *sampler, struct cy_header *header);
void cy_sampler_switch(const struct cy_sampler *sampler, bool on);
// Stops or resumes the samples, while tasks and maps go on being reported. If the target starts
// later, the sampler begins paused, and cy_sampler_switch() does not change that.
void cy_sampler_pause(struct cy_sampler *sampler, bool paused);
// How many records never reached a ring. Kernels before 6.0 do not tell, which gives 0.
uint64_t cy_sampler_lost(const struct cy_sampler *sampler);
