// The attr describes one event to the kernel, and to whoever reads a recording. The project has its
// own declaration because the system's header may be older than the kernel and the files at hand.
// For the same reason, constants newer than Linux 5.15 are defined here, with a CY_ prefix.
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the bit fields assume this order");

struct cy_attr {
	uint32_t type;
	uint32_t size;
	uint64_t config;
	union {
		uint64_t sample_period;
		uint64_t sample_freq;
	};
	uint64_t sample_type;
	uint64_t read_format;
	union {
		uint64_t flags;
		struct {
			uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
			uint64_t exclude_user : 1, exclude_kernel : 1, exclude_hv : 1;
			uint64_t exclude_idle : 1, mmap : 1, comm : 1, freq : 1, inherit_stat : 1;
			uint64_t enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2;
			uint64_t mmap_data : 1, sample_id_all : 1, exclude_host : 1;
			uint64_t exclude_guest : 1, exclude_callchain_kernel : 1;
			uint64_t exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1;
			uint64_t use_clockid : 1, context_switch : 1, write_backward : 1;
			uint64_t namespaces : 1, ksymbol : 1, bpf_event : 1, aux_output : 1;
			uint64_t cgroup : 1, text_poke : 1, build_id : 1, inherit_thread : 1;
			uint64_t remove_on_exec : 1, sigtrap : 1, defer_callchain : 1;
			uint64_t defer_output : 1;
		};
	};
	union {
		uint32_t wakeup_events;
		uint32_t wakeup_watermark;
	};
	uint32_t bp_type;
	uint64_t config1; // also a breakpoint's address
	uint64_t config2; // also a breakpoint's length
	uint64_t branch_sample_type;
	uint64_t sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack;
	uint16_t reserved;
	uint32_t aux_sample_size;
	uint32_t aux_action;
	uint64_t sig_data;
	uint64_t config3;
	uint64_t config4;
};

_Static_assert(sizeof(struct cy_attr) == 144, "the layout is the kernel's");

#define CY_FORMAT_LOST CY_BIT(4)
#define CY_SAMPLE_BRANCH_COUNTERS CY_BIT(19)
#define CY_CONTEXT_USER_DEFERRED ((uint64_t)-640)

// Reads an attr of any size from a recording, in this machine's byte order: fields that the writer
// lacked are zero, and those unknown here are skipped. `size` stays the writer's.
void cy_attr_read(struct cy_cursor *cursor, struct cy_attr *ret);

// The smallest size ever published that holds every field that is set. Kernels and perfs refuse a
// size larger than their own.
uint32_t cy_attr_smallest_size(const struct cy_attr *attr);
