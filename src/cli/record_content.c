// The options that say what a sample holds, and which other records there are.
#include <strings.h>
#include <time.h>

#include "abi/registers.h"
#include "cli/record.h"
#include "cli/record_branches.h"

#define SETS(field) CY_SETS(struct cy_record_settings, sampling.field)

static struct cy_sampling *sampling_of(void *settings)
{
	return &((struct cy_record_settings *)settings)->sampling;
}

static struct cy_error *parse_stack_size(struct cy_text text, uint32_t *ret)
{
	uint64_t size;
	if (!cy_text_to_number(cy_text_trim(text), &size) || !size || size > CY_LARGEST_STACK_DUMP)
		return cy_error_usage("'%.*s' is not a number of bytes from 1 to %d",
				      CY_TEXT_ARGS(text), CY_LARGEST_STACK_DUMP);
	*ret = (uint32_t)(size + 7) / 8 * 8;
	return NULL;
}

static struct cy_error *parse_depth(struct cy_text text, uint16_t *ret)
{
	uint64_t depth;
	if (!cy_text_to_number(cy_text_trim(text), &depth) || !depth || depth > UINT16_MAX)
		return cy_error_usage("'%.*s' is not a number of frames from 1 to %d",
				      CY_TEXT_ARGS(text), UINT16_MAX);
	*ret = (uint16_t)depth;
	return NULL;
}

struct cy_error *cy_record_set_call_graph(void *settings, const char *value)
{
	static const char *const modes[] = {
		[CY_STACKS_FP] = "fp",
		[CY_STACKS_LBR] = "lbr",
		[CY_STACKS_DWARF] = "dwarf",
		[CY_STACKS_LIVE] = "live",
	};
	struct cy_sampling *sampling = sampling_of(settings);
	const char *comma = strchrnul(value, ',');
	struct cy_text word = { value, (size_t)(comma - value) };
	sampling->call_chains = strcasecmp(value, "none") != 0;
	sampling->stack_mode = CY_STACKS_FP;
	sampling->stack_size = sampling->max_frames = 0;
	if (!sampling->call_chains)
		return NULL;
	while (!cy_text_is_nocase(word, modes[sampling->stack_mode]))
		if (++sampling->stack_mode == CY_COUNT(modes))
			return cy_error_usage("'%s' is not fp, dwarf, live, lbr or none", value);
	if (!*comma)
		return NULL;
	if (sampling->stack_mode == CY_STACKS_LBR)
		return cy_error_usage("lbr takes no size");
	return sampling->stack_mode == CY_STACKS_FP
		       ? parse_depth(cy_text_of(comma + 1), &sampling->max_frames)
		       : parse_stack_size(cy_text_of(comma + 1), &sampling->stack_size);
}

static struct cy_error *set_branch_filter(void *settings, const char *value)
{
	uint64_t *filter = &sampling_of(settings)->branch_filter;
	if (*filter)
		return cy_error_usage("only one -b or -j can be given");
	return cy_parse_branch_filter(value ?: "any", filter);
}

static struct cy_error *list_registers(struct cy_error *err, const struct cy_register_names *names)
{
	CY_SCOPED(cy_out) list;
	cy_out_init_memory(&list);
	for (unsigned i = 0; i < CY_COUNT(names->of); i++)
		if (CY_HOST_REGISTERS & CY_BIT(i))
			cy_out_printf(&list, " %s", names->of[i]);
	struct cy_text text = cy_out_contents(&list);
	return cy_error_advise(err, "the registers are%.*s", CY_TEXT_ARGS(text));
}

// No list means all of the general registers.
static struct cy_error *parse_registers(const char *list, uint64_t *ret)
{
	const struct cy_register_names *names = cy_register_names(cy_text_of(CY_HOST_ARCHITECTURE));
	uint64_t mask = 0;
	for (struct cy_text rest = cy_text_of(list ?: ""), word;
	     cy_text_take_item(&rest, ',', &word);) {
		uint64_t bits = 0;
		for (unsigned i = 0; i < CY_COUNT(names->of); i++)
			if (names->of[i] && cy_text_is_nocase(word, names->of[i]))
				bits |= CY_BIT(i);
		if (!bits)
			return list_registers(
				cy_error_usage("'%.*s' is not a register", CY_TEXT_ARGS(word)),
				names);
		mask |= bits;
	}
	*ret = mask ?: CY_HOST_REGISTERS;
	return NULL;
}

static struct cy_error *set_user_registers(void *settings, const char *value)
{
	return parse_registers(value, &sampling_of(settings)->user_registers);
}

static struct cy_error *set_interrupt_registers(void *settings, const char *value)
{
	return parse_registers(value, &sampling_of(settings)->interrupt_registers);
}

static struct cy_error *set_clock(void *settings, const char *value)
{
	static const struct {
		const char *name, *short_name;
		int id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	struct cy_sampling *sampling = sampling_of(settings);
	const char *name = value + (strncasecmp(value, "clock_", 6) == 0 ? 6 : 0);
	uint64_t number;
	bool is_number = cy_text_to_number(cy_text_of(value), &number);
	for (size_t i = 0; i < CY_COUNT(clocks); i++) {
		if (strcasecmp(name, clocks[i].name) == 0 ||
		    strcasecmp(name, clocks[i].short_name) == 0 ||
		    (is_number && number == (uint64_t)clocks[i].id)) {
			sampling->has_clock = true;
			sampling->clock = clocks[i].id;
			return NULL;
		}
	}
	return cy_error_usage("'%s' is not monotonic, monotonic_raw, realtime, boottime or tai",
			      value);
}

static struct cy_error *leave_out_build_ids(void *settings, const char *value)
{
	struct cy_record_settings *own = settings;
	own->sampling.no_build_ids = own->no_cache = true;
	return NULL;
}

const struct cy_option cy_record_content_options[] = {
	{ 'g', NULL, NULL, "call stacks, by frame pointers", SETS(call_chains) },
	{ 0, "call-graph", "MODE[,SIZE]",
	  "call stacks: fp is -g; dwarf keeps SIZE bytes of the stack (8192) to unwind later; live unwinds SIZE bytes (65528) while recording; lbr uses Intel's branch registers; none",
	  CY_CALLS(cy_record_set_call_graph) },
	{ 0, "user-callchains", NULL, "only the user's part of stacks", SETS(user_chains) },
	{ 0, "kernel-callchains", NULL, "only the kernel's part", SETS(kernel_chains) },
	{ 0, "off-cpu", NULL, "also the time that threads are blocked, with their stacks",
	  SETS(off_cpu) },
	{ 'd', "data", NULL, "the data's address, and what served it", SETS(data_addresses) },
	{ 'W', "weight", NULL, "the latency", SETS(weights) },
	{ 0, "sample-mem-info", NULL, "what served the data, without its address",
	  SETS(data_sources) },
	{ 0, "transaction", NULL, "why a transaction aborted", SETS(transactions) },
	{ 0, "running-time", NULL, "with the counts of :S, how long each event ran",
	  SETS(running_times) },
	{ 0, "phys-data", NULL, "the data's physical address", SETS(physical_addresses) },
	{ 0, "data-page-size", NULL, "the size of the data's page", SETS(data_page_sizes) },
	{ 0, "code-page-size", NULL, "the size of the code's page", SETS(code_page_sizes) },
	{ 0, "sample-cpu", NULL, "the CPU", SETS(cpus) },
	{ 0, "sample-identifier", NULL, "the event's id", SETS(identifiers) },
	{ 'P', "period", NULL, "the period, even if it is fixed", SETS(periods) },
	{ 'R', "raw-samples", NULL, "the event's raw data, and the CPU", SETS(raw) },
	{ 0, "user-regs", "[=REG,...]", "registers of the user's code (all)",
	  CY_CALLS(set_user_registers) },
	{ 'I', "intr-regs", "[=REG,...]", "registers where the sample was taken (all)",
	  CY_CALLS(set_interrupt_registers) },
	{ 'b', "branch-any", NULL, "the last branches taken", CY_CALLS(set_branch_filter) },
	{ 'j', "branch-filter", "FILTER,...",
	  "those of some kinds: any any_call any_ret call ind_call ind_jmp cond abort_tx stack; in some code: u k hv in_tx no_tx; with more or less detail: save_type priv counter hw_index no_flags no_cycles",
	  CY_CALLS(set_branch_filter) },
	{ 'k', "clockid", "CLOCK", "times by monotonic, monotonic_raw, realtime, boottime or tai",
	  CY_CALLS(set_clock) },
	{ 's', "stat", NULL, "a record of each thread's counts when it ends", SETS(thread_counts) },
	{ 0, "switch-events", NULL, "a record of each context switch", SETS(switches) },
	{ 0, "namespaces", NULL, "a record of the namespaces that tasks enter", SETS(namespaces) },
	{ 0, "data-mmap", NULL, "the maps of data as well as code", SETS(data_maps) },
	{ 'B', "no-buildid", NULL,
	  "no build ids in the header or in maps, and nothing in the cache",
	  CY_CALLS(leave_out_build_ids) },
	{ 'T', "timestamp", NULL, "samples always have their times", CY_ACCEPTED },
	{ 0, "buildid-mmap", NULL, "maps have build ids wherever the kernel gives them",
	  CY_ACCEPTED },
	{ 0, "aio", "[=N]", "the file is written straight from the buffers", CY_ACCEPTED },
	{ 0 },
};
