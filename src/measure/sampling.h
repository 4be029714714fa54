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
	CY_LARGEST_STACK_DUMP = 65528
};

// Zero is the default of each but the events, of which there must be one.
struct cy_sampling {
	struct cy_event_spec_vec events;
	uint64_t frequency;	   // samples a second
	uint64_t period;	   // events a sample, in place of a frequency
	size_t ring_size;	   // a power of two of pages, in bytes
	size_t aux_size;	   // the same, for SPE's packets
	bool all_user, all_kernel; // for events that do not choose for themselves
	bool off_cpu;		   // what a reader needs to tell the time that threads were blocked
	// The kernel writes backwards and over the oldest records, so rings are mapped read-only.
	// Events start disabled if the target's request says `starts_later`.
	bool overwrite;
	bool has_clock; // times are those of `clock`, not of the kernel's own for sampling
	int clock;	// a clockid_t
	// What a sample holds besides its place, thread and time.
	bool call_chains;
	enum cy_stack_mode stack_mode; // how those are taken
	uint32_t stack_size;	       // of a dump
	uint64_t branch_filter;	       // an attr's branch_sample_type
	bool data_addresses;	       // with their data sources
	bool physical_addresses, data_page_sizes, code_page_sizes, weights, cpus;
};

static inline bool cy_sampling_is_live(const struct cy_sampling *sampling)
{
	return sampling->call_chains && sampling->stack_mode == CY_STACKS_LIVE;
}

// Appends the event that is sampled when none is named.
struct cy_error *cy_add_default_sampled_event(struct cy_event_list *list,
					      struct cy_event_context *context);

// Refuses what contradicts itself.
struct cy_error *cy_sampling_check(const struct cy_sampling *sampling,
				   struct cy_warnings *warnings);

// Sets the rate of each, and what its samples hold.
void cy_sampling_set_attrs(const struct cy_sampling *sampling, struct cy_counter *counters,
			   size_t count, bool with_cpu, struct cy_warnings *warnings);
