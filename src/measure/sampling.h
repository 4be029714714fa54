// What to sample and how often, and the attrs that follow from that.
#pragma once

#include "measure/counter.h"

#define CY_HIGHEST_FREQUENCY UINT64_MAX

enum cy_stack_mode {
	CY_STACKS_FP,	 // the kernel follows frame pointers
	CY_STACKS_LBR,	 // the user's part comes from the processor's stack of calls
	CY_STACKS_DWARF, // samples hold the user's registers and a dump of the stack
	CY_STACKS_LIVE,	 // the same, and the recorder unwinds them
};

enum {
	CY_LARGEST_STACK_DUMP = 65528,
	CY_MOST_EVENT_NOTES = 64,
};

// The general registers that the kernel can sample, as a mask of an attr.
#if defined(__x86_64__)
#define CY_HOST_ARCHITECTURE "x86_64"
#define CY_HOST_REGISTERS UINT64_C(0xff0fff) // not DS, ES, FS or GS
#elif defined(__aarch64__)
#define CY_HOST_ARCHITECTURE "aarch64"
#define CY_HOST_REGISTERS (CY_BIT(33) - 1)
#else
#define CY_HOST_ARCHITECTURE ""
#define CY_HOST_REGISTERS UINT64_C(0)
#endif

// The values of an option that speaks of the events before it.
struct cy_event_notes {
	struct cy_event_note {
		const char *events; // the `source` of the last of them, or null if there were none
		const char *text;
	} items[CY_MOST_EVENT_NOTES];
	size_t count;
};

// Zero is the default of each but the events, of which there must be one.
struct cy_sampling {
	struct cy_event_spec_vec events;
	struct cy_event_notes filters, cgroups;
	uint64_t frequency;	    // samples a second
	uint64_t default_frequency; // for events that would otherwise get 4000
	uint64_t period;	    // events a sample, in place of a frequency
	size_t ring_size;	    // a power of two of pages, in bytes
	size_t aux_size;	    // the same, for SPE's packets
	bool all_user, all_kernel;  // for events that do not choose for themselves
	bool strict_frequency;	    // one above the kernel's limit is refused, not lowered
	bool unbuffered;	    // every sample wakes the reader
	bool off_cpu; // what a reader needs to tell the time that threads were blocked
	// The kernel writes backwards and over the oldest records, so rings are mapped read-only.
	// Events start disabled if the target's request says `starts_later`.
	bool overwrite;
	bool pausable;	// cy_sampler_pause() will be called, as `starts_later` implies
	bool has_clock; // times are those of `clock`, not of the kernel's own for sampling
	int clock;	// a clockid_t
	// Records besides samples.
	bool switches, namespaces, thread_counts, data_maps, no_build_ids, all_build_ids;
	// What a sample holds besides its place, thread and time.
	bool call_chains;
	enum cy_stack_mode stack_mode;		      // how those are taken
	uint32_t stack_size;			      // of a dump
	uint16_t max_frames;			      // that the kernel follows
	bool user_chains, kernel_chains;	      // that part of them alone
	uint64_t user_registers, interrupt_registers; // an attr's masks
	uint64_t branch_filter;			      // an attr's branch_sample_type
	bool data_addresses;			      // with their data sources
	bool physical_addresses, data_page_sizes, code_page_sizes, weights, cpus;
	bool identifiers, periods, raw, data_sources, transactions, running_times;
};

static inline bool cy_sampling_is_live(const struct cy_sampling *sampling)
{
	return sampling->call_chains && sampling->stack_mode == CY_STACKS_LIVE;
}

static inline bool cy_attr_is_dummy(const struct cy_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

// The least that has room for two samples.
size_t cy_sampling_smallest_ring(const struct cy_sampling *sampling);

bool cy_sampling_has_default_event(const struct cy_sampling *sampling);
// Appends the event that is sampled when none is named.
struct cy_error *cy_add_default_sampled_event(struct cy_event_list *list,
					      struct cy_event_context *context);

// Refuses what contradicts itself.
struct cy_error *cy_sampling_check(const struct cy_sampling *sampling,
				   struct cy_warnings *warnings);

// Makes an attr, which has been through the next, that of the stacks at which threads leave a CPU.
void cy_sampling_set_off_cpu_attr(const struct cy_sampling *sampling, struct cy_attr *attr);
// Sets the rate of each, and what its samples hold.
void cy_sampling_set_attrs(const struct cy_sampling *sampling, struct cy_counter *counters,
			   size_t count, bool with_cpu, struct cy_warnings *warnings);

// cpu-clock and task-clock, which a timer samples.
bool cy_attr_is_clock(const struct cy_attr *attr);
// Tracepoints, breakpoints and the other software events, which the kernel counts one by one.
bool cy_attr_is_counted_in_software(const struct cy_attr *attr);
