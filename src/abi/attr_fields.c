#include "abi/attr_fields.h"

static const struct cy_attr_bit sample_bits[] = {
	{ "IP", 0 },
	{ "TID", 1 },
	{ "TIME", 2 },
	{ "ADDR", 3 },
	{ "READ", 4 },
	{ "CALLCHAIN", 5 },
	{ "ID", 6 },
	{ "CPU", 7 },
	{ "PERIOD", 8 },
	{ "STREAM_ID", 9 },
	{ "RAW", 10 },
	{ "BRANCH_STACK", 11 },
	{ "REGS_USER", 12 },
	{ "STACK_USER", 13 },
	{ "IDENTIFIER", 16 },
	{ "REGS_INTR", 18 },
	{ "DATA_SRC", 15 },
	{ "WEIGHT", 14 },
	{ "TRANSACTION", 17 },
	{ "PHYS_ADDR", 19 },
	{ "AUX", 20 },
	{ "CGROUP", 21 },
	{ "DATA_PAGE_SIZE", 22 },
	{ "CODE_PAGE_SIZE", 23 },
	{ "WEIGHT_STRUCT", 24 },
	{ 0 },
};

static const struct cy_attr_bit read_bits[] = {
	{ "TOTAL_TIME_ENABLED", 0 },
	{ "TOTAL_TIME_RUNNING", 1 },
	{ "ID", 2 },
	{ "GROUP", 3 },
	{ "LOST", 4 },
	{ 0 },
};

static const struct cy_attr_bit branch_bits[] = {
	{ "USER", 0 },	     { "KERNEL", 1 },	  { "HV", 2 },
	{ "ANY", 3 },	     { "ANY_CALL", 4 },	  { "ANY_RETURN", 5 },
	{ "IND_CALL", 6 },   { "ABORT_TX", 7 },	  { "IN_TX", 8 },
	{ "NO_TX", 9 },	     { "COND", 10 },	  { "CALL_STACK", 11 },
	{ "IND_JUMP", 12 },  { "CALL", 13 },	  { "NO_FLAGS", 14 },
	{ "NO_CYCLES", 15 }, { "TYPE_SAVE", 16 }, { "HW_INDEX", 17 },
	{ "PRIV_SAVE", 18 }, { "COUNTERS", 19 },  { 0 },
};

#define BIT_OF(member) (8 * offsetof(struct cy_attr, member))
#define WHOLE(member) #member, BIT_OF(member), 8 * sizeof(((struct cy_attr *)0)->member)

const struct cy_attr_field cy_attr_fields[] = {
	{ WHOLE(type) },
	{ WHOLE(size) },
	{ WHOLE(config), CY_ATTR_HEX },
	{ WHOLE(sample_period), .label = "{ sample_period, sample_freq }" },
	{ WHOLE(sample_type), CY_ATTR_BITS, .bits = sample_bits },
	{ WHOLE(read_format), CY_ATTR_BITS, .bits = read_bits },
	{ "disabled", BIT_OF(flags) + 0, 1 },
	{ "inherit", BIT_OF(flags) + 1, 1 },
	{ "pinned", BIT_OF(flags) + 2, 1 },
	{ "exclusive", BIT_OF(flags) + 3, 1 },
	{ "exclude_user", BIT_OF(flags) + 4, 1 },
	{ "exclude_kernel", BIT_OF(flags) + 5, 1 },
	{ "exclude_hv", BIT_OF(flags) + 6, 1 },
	{ "exclude_idle", BIT_OF(flags) + 7, 1 },
	{ "mmap", BIT_OF(flags) + 8, 1 },
	{ "comm", BIT_OF(flags) + 9, 1 },
	{ "freq", BIT_OF(flags) + 10, 1 },
	{ "inherit_stat", BIT_OF(flags) + 11, 1 },
	{ "enable_on_exec", BIT_OF(flags) + 12, 1 },
	{ "task", BIT_OF(flags) + 13, 1 },
	{ "watermark", BIT_OF(flags) + 14, 1 },
	{ "precise_ip", BIT_OF(flags) + 15, 2 },
	{ "mmap_data", BIT_OF(flags) + 17, 1 },
	{ "sample_id_all", BIT_OF(flags) + 18, 1 },
	{ "exclude_host", BIT_OF(flags) + 19, 1 },
	{ "exclude_guest", BIT_OF(flags) + 20, 1 },
	{ "exclude_callchain_kernel", BIT_OF(flags) + 21, 1 },
	{ "exclude_callchain_user", BIT_OF(flags) + 22, 1 },
	{ "mmap2", BIT_OF(flags) + 23, 1 },
	{ "comm_exec", BIT_OF(flags) + 24, 1 },
	{ "use_clockid", BIT_OF(flags) + 25, 1 },
	{ "context_switch", BIT_OF(flags) + 26, 1 },
	{ "write_backward", BIT_OF(flags) + 27, 1 },
	{ "namespaces", BIT_OF(flags) + 28, 1 },
	{ "ksymbol", BIT_OF(flags) + 29, 1 },
	{ "bpf_event", BIT_OF(flags) + 30, 1 },
	{ "aux_output", BIT_OF(flags) + 31, 1 },
	{ "cgroup", BIT_OF(flags) + 32, 1 },
	{ "text_poke", BIT_OF(flags) + 33, 1 },
	{ "build_id", BIT_OF(flags) + 34, 1 },
	{ "inherit_thread", BIT_OF(flags) + 35, 1 },
	{ "remove_on_exec", BIT_OF(flags) + 36, 1 },
	{ "sigtrap", BIT_OF(flags) + 37, 1 },
	{ "defer_callchain", BIT_OF(flags) + 38, 1 },
	{ "defer_output", BIT_OF(flags) + 39, 1 },
	{ "unknown_flags", BIT_OF(flags) + 40, 24, CY_ATTR_HEX },
	{ WHOLE(wakeup_events), .label = "{ wakeup_events, wakeup_watermark }" },
	{ WHOLE(bp_type) },
	{ WHOLE(config1), CY_ATTR_HEX, "{ bp_addr, config1 }" },
	{ WHOLE(config2), CY_ATTR_HEX, "{ bp_len, config2 }" },
	{ WHOLE(branch_sample_type), CY_ATTR_BITS, .bits = branch_bits },
	{ WHOLE(sample_regs_user), CY_ATTR_HEX },
	{ WHOLE(sample_stack_user) },
	{ WHOLE(clockid), CY_ATTR_SIGNED },
	{ WHOLE(sample_regs_intr), CY_ATTR_HEX },
	{ WHOLE(aux_watermark) },
	{ WHOLE(sample_max_stack) },
	{ WHOLE(aux_sample_size) },
	{ WHOLE(sig_data) },
	{ "aux_start_paused", BIT_OF(aux_action), 1 },
	{ "aux_pause", BIT_OF(aux_action) + 1, 1 },
	{ "aux_resume", BIT_OF(aux_action) + 2, 1 },
	{ WHOLE(config3), CY_ATTR_HEX },
	{ WHOLE(config4), CY_ATTR_HEX },
	{ 0 },
};

uint64_t cy_attr_field_value(const struct cy_attr_field *field, const struct cy_attr *attr)
{
	const cy_packed_u64 *words = (const cy_packed_u64 *)attr;
	return cy_bits(words[field->first_bit / 64], field->first_bit % 64, field->width);
}

const char *cy_attr_type_name(uint32_t type)
{
	static const char *const names[] = {
		"PERF_TYPE_HARDWARE", "PERF_TYPE_SOFTWARE", "PERF_TYPE_TRACEPOINT",
		"PERF_TYPE_HW_CACHE", "PERF_TYPE_RAW",	    "PERF_TYPE_BREAKPOINT",
	};
	return type < CY_COUNT(names) ? names[type] : NULL;
}
