#include "render/dump_sample.h"

#include <inttypes.h>

#include "abi/branch.h"
#include "abi/page_size.h"
#include "abi/registers.h"

static void write_word(struct cy_out *out, uint64_t word)
{
	out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), word, 16, '0');
}

static void start_entry(struct cy_out *out, size_t index, uint64_t word)
{
	cy_out_string(out, "..... ");
	cy_out_decimal(out, index, 2);
	cy_out_string(out, ": ");
	write_word(out, word);
}

static const char *marker_name(uint64_t entry)
{
	switch (entry) {
	case PERF_CONTEXT_HV:
		return "HV";
	case PERF_CONTEXT_KERNEL:
		return "KERNEL";
	case PERF_CONTEXT_USER:
		return "USER";
	case CY_CONTEXT_USER_DEFERRED:
		return "USER_DEFERRED";
	case PERF_CONTEXT_GUEST:
		return "GUEST";
	case PERF_CONTEXT_GUEST_KERNEL:
		return "GUEST_KERNEL";
	case PERF_CONTEXT_GUEST_USER:
		return "GUEST_USER";
	default:
		return NULL;
	}
}

static void write_chain(struct cy_out *out, const struct cy_sample *sample)
{
	cy_out_printf(out, "... FP chain: nr:%" PRIu32 "\n", sample->chain_length);
	for (size_t i = 0; i < sample->chain_length; i++) {
		const char *marker = marker_name(sample->chain[i]);
		start_entry(out, i, sample->chain[i]);
		if (marker)
			cy_out_printf(out, " (PERF_CONTEXT_%s)", marker);
		cy_out_char(out, '\n');
	}
}

static void write_branch(struct cy_out *out, size_t index, const struct cy_branch *branch,
			 struct cy_text architecture)
{
	static const struct {
		uint64_t flag;
		char letter;
	} letters[] = {
		{ CY_BRANCH_MISPREDICTED, 'M' },   { CY_BRANCH_PREDICTED, 'P' },
		{ CY_BRANCH_NOT_TAKEN, 'N' },	   { CY_BRANCH_ABORT, 'A' },
		{ CY_BRANCH_IN_TRANSACTION, 'T' },
	};
	start_entry(out, index, branch->from);
	cy_out_string(out, " -> ");
	write_word(out, branch->to);
	cy_out_char(out, ' ');
	cy_out_decimal(out, cy_branch_cycles(branch->flags), 0);
	cy_out_string(out, " cycles ");
	for (size_t i = 0; i < CY_COUNT(letters); i++)
		cy_out_bytes(out, branch->flags & letters[i].flag ? &letters[i].letter : " ", 1);
	cy_out_char(out, ' ');
	cy_out_hex(out, branch->flags >> CY_BRANCH_FIRST_RESERVED_BIT, 0);
	cy_out_char(out, ' ');
	cy_branch_write_type(out, branch->flags, architecture);
	cy_out_char(out, ' ');
	if (cy_branch_speculation(branch->flags))
		cy_branch_write_speculation(out, branch->flags);
	cy_out_char(out, '\n');
}

static void write_branches(struct cy_out *out, const struct cy_sample *sample,
			   struct cy_counter_layout counters, struct cy_text architecture)
{
	cy_out_printf(out, "... branch stack: nr:%zu\n", sample->branch_count);
	for (size_t i = 0; i < sample->branch_count; i++)
		write_branch(out, i, &sample->branches[i], architecture);
	if (!sample->branch_counters)
		return;
	cy_out_printf(out,
		      "... branch stack counters: nr:%zu (counter width: %u max counter nr:%u)\n",
		      sample->branch_count, counters.width, counters.count);
	for (size_t i = 0; i < sample->branch_count; i++) {
		start_entry(out, i, sample->branch_counters[i]);
		cy_out_char(out, '\n');
	}
}

static void write_registers(struct cy_out *out, const char *kind,
			    const struct cy_registers *registers, struct cy_text architecture)
{
	if (!registers->abi)
		return;
	cy_out_printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s-bit\n", kind, registers->mask,
		      registers->abi == PERF_SAMPLE_REGS_ABI_32 ? "32" : "64");
	const struct cy_register_names *names = cy_register_names(architecture);
	const cy_packed_u64 *value = registers->values;
	for (uint64_t mask = registers->mask; mask; mask &= mask - 1)
		cy_out_printf(out, ".... %-5s 0x%016" PRIx64 "\n",
			      names->of[__builtin_ctzll(mask)] ?: "unknown", *value++);
}

static void write_readings(struct cy_out *out, const struct cy_sample *sample)
{
	cy_out_string(out, "... sample_read:\n");
	for (size_t i = 0; i < sample->readings.count; i++) {
		uint64_t id, value = cy_sample_reading(sample, i, &id);
		cy_out_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64 "\n", id, value);
	}
}

static void write_page_size(struct cy_out *out, const char *kind, uint64_t size)
{
	cy_out_printf(out, " .. %s page size: ", kind);
	cy_write_page_size(out, size);
	cy_out_char(out, '\n');
}

static void write_access(struct cy_out *out, uint64_t fields, const struct cy_sample *sample)
{
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		cy_out_printf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			      sample->instruction_latency, sample->retire_latency);
	else if (fields & PERF_SAMPLE_WEIGHT)
		cy_out_printf(out, "... weight: %" PRIu64 "\n", sample->weight);
	if (fields & PERF_SAMPLE_DATA_SRC)
		cy_out_printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_src);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		cy_out_printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->phys_addr);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		write_page_size(out, "data", sample->data_page_size);
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		write_page_size(out, "code", sample->code_page_size);
	if (fields & PERF_SAMPLE_TRANSACTION)
		cy_out_printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
}

void cy_dump_sample(struct cy_out *out, const struct cy_header *header,
		    const struct cy_event *event, uint16_t misc, const struct cy_sample *sample,
		    struct cy_counter_layout counters)
{
	uint64_t fields = event->attr.sample_type;
	struct cy_text architecture = cy_header_text(header, CY_FEATURE_ARCH);
	cy_out_printf(out,
		      "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
		      misc, sample->pid, sample->tid, sample->ip, sample->period, sample->addr);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		write_chain(out, sample);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		write_branches(out, sample, counters, architecture);
	write_registers(out, "user", &sample->user_registers, architecture);
	write_registers(out, "intr", &sample->interrupt_registers, architecture);
	if (fields & PERF_SAMPLE_STACK_USER)
		cy_out_printf(out, "... ustack: size %zu\n", sample->user_stack.left);
	write_access(out, fields, sample);
	if (fields & PERF_SAMPLE_CGROUP)
		cy_out_printf(out, "... cgroup: %" PRIu64 "\n", sample->cgroup);
	if (fields & PERF_SAMPLE_READ)
		write_readings(out, sample);
	cy_out_printf(out, " ... event: %s\n", event->name);
}
