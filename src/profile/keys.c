#include "profile/keys.h"

#include <inttypes.h>
#include <strings.h>

#include "abi/branch.h"
#include "abi/data_src.h"
#include "abi/page_size.h"

// Most keys are one expression over the subject, and one statement that writes the value.
#define VALUE(name, expression)                                \
	static uint64_t name(const struct cy_subject *subject) \
	{                                                      \
		return (uint64_t)(expression);                 \
	}
#define WRITER(name) \
	static void name(struct cy_out *out, const struct cy_frames *frames, uint64_t value)

// Values that stand for a thread or an interned string are its address.
static const void *pointer_in(uint64_t value)
{
	return (const void *)(uintptr_t)value; // NOLINT(performance-no-int-to-ptr)
}

WRITER(write_number)
{
	cy_out_decimal(out, value, 0);
}

// ---- Tasks ----

// The first name that a thread gets also covers its past, so a nameless one stands for itself.
// The top bit, which no pointer has, says so.
static const uint64_t nameless = CY_BIT(63);

VALUE(comm_of, subject->hit->thread->first_name ? (uintptr_t)subject->hit->thread->name.start
						: (uintptr_t)subject->hit->thread | nameless)
VALUE(thread_of, (uintptr_t)subject->hit->thread)
VALUE(cpu_of, (int64_t)subject->hit->sample.cpu)
VALUE(time_of, (subject->hit->sample.time + subject->time_shift) / subject->time_quantum *
		       subject->time_quantum)

static uint64_t process_of(const struct cy_subject *subject)
{
	const struct cy_thread *thread = subject->hit->thread;
	return (uintptr_t)(cy_replay_thread(subject->replay, thread->pid) ?: thread);
}

const struct cy_thread *cy_key_thread(uint64_t value)
{
	return pointer_in(value);
}

WRITER(write_comm)
{
	if (!(value & nameless)) {
		cy_out_string(out, pointer_in(value));
		return;
	}
	const struct cy_thread *thread = pointer_in(value & ~nameless);
	cy_out_string(out, thread->first_name ?: thread->name.start);
}

WRITER(write_thread)
{
	const struct cy_thread *thread = pointer_in(value);
	cy_out_printf(out, "%7d:%s", thread->tid, thread->name.start);
}

WRITER(write_cpu)
{
	cy_out_printf(out, "%.3d", (int)value);
}

WRITER(write_time)
{
	cy_out_printf(out, "%" PRIu64 ".%06" PRIu64, value / 1000000000, value % 1000000000 / 1000);
}

WRITER(write_time_in_ns)
{
	cy_out_printf(out, "%" PRIu64 ".%09" PRIu64, value / 1000000000, value % 1000000000);
}

const struct cy_key cy_key_time_in_ns = { "time",	    "Time",	   time_of,
					  write_time_in_ns, CY_KEY_NUMBER, PERF_SAMPLE_TIME };

// ---- Inputs ----

VALUE(origin_of, (uintptr_t)subject->origin)

WRITER(write_host)
{
	const struct cy_origin *origin = pointer_in(value);
	cy_out_string(out, *origin->host ? origin->host : "[unknown]");
}

WRITER(write_file)
{
	const struct cy_origin *origin = pointer_in(value);
	cy_out_string(out, origin->path);
}

// ---- Code and data ----

static uint64_t exact_leaf_of(const struct cy_subject *subject)
{
	struct cy_place leaf = cy_replay_leaf(subject->replay, subject->hit);
	return cy_frames_spot(subject->frames, &leaf);
}

VALUE(address_of, subject->hit->sample.addr)

VALUE(vector_of, subject->hit->sample.simd << 8 | subject->hit->sample.predicate)

WRITER(write_vector)
{
	static const char *const extensions[] = {
		[CY_SIMD_SVE] = "SVE", [CY_SIMD_SME] = "SME", [CY_SIMD_ASE] = "ASE"
	};
	static const char predicates[] = {
		[CY_PREDICATE_UNKNOWN] = '.',  [CY_PREDICATE_PARTIAL] = 'p',
		[CY_PREDICATE_EMPTY] = 'e',    [CY_PREDICATE_FULL] = 'f',
		[CY_PREDICATE_DISABLED] = 'd',
	};
	if (value >> 8 != CY_SIMD_NONE)
		cy_out_printf(out, "[%c] %s", predicates[value & 0xff], extensions[value >> 8]);
}

WRITER(write_object_name)
{
	cy_out_string(out, pointer_in(value) ?: "[unknown]");
}

WRITER(write_object)
{
	write_object_name(out, frames, (uintptr_t)frames->all.items[value].object);
}

static void write_mark(struct cy_out *out, uint32_t mode)
{
	static const char marks[] = "?k.Hgu??";
	cy_out_bytes(out, (char[]){ '[', marks[mode], ']', ' ' }, CY_KEY_MARK_LENGTH);
}

// As "%#.16x" has it, zero gets no prefix.
WRITER(write_address)
{
	cy_out_string(out, value ? "0x" : "");
	out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), value, 16, '0');
}

WRITER(write_symbol)
{
	struct cy_frame frame = cy_frames_of_spot(frames, value);
	write_mark(out, frame.mode);
	if (frame.function)
		cy_out_bytes(out, frame.function, frame.function_length);
	else
		write_address(out, frames, frame.offset);
	if (frame.inlined)
		cy_out_string(out, " (inlined)");
}

WRITER(write_source_line)
{
	const struct cy_frame *frame = &frames->all.items[value];
	struct cy_line line = cy_frame_line(frames, frame);
	if (frame->by_address && !line.file)
		cy_out_printf(out, "%s+%" PRIu64, frame->function, frame->detail);
	else
		cy_out_printf(out, "%s:%u", line.file ?: "??", line.number);
}

WRITER(write_source_file)
{
	cy_out_string(out, cy_frame_line(frames, &frames->all.items[value]).file ?: "??");
}

WRITER(write_symbol_and_offset)
{
	struct cy_frame frame = cy_frames_of_spot(frames, value);
	write_symbol(out, frames, value);
	if (frame.function) {
		cy_out_string(out, "+0x");
		cy_out_hex(out, frame.detail, 0);
	}
}

// The offset of zero is left out.
WRITER(write_branch_end)
{
	(cy_frames_of_spot(frames, value).detail ? write_symbol_and_offset
						 : write_symbol)(out, frames, value);
}

// Most places are in a function that has its number, and the others need none.
CY_INLINE uint64_t function_or_spot(const struct cy_subject *subject, const struct cy_place *place)
{
	return place->function ? cy_frames_number(subject->frames, place, CY_BY_FUNCTION)
			       : cy_frames_spot(subject->frames, place);
}

static uint64_t object_name_of(const struct cy_subject *subject, const struct cy_place *place)
{
	return (uintptr_t)cy_frames_object_name(subject->frames, place);
}

// Without a symbol these two show the whole address, not the offset in a file.
static uint64_t code_symbol_of(const struct cy_subject *subject)
{
	struct cy_place code = cy_replay_leaf(subject->replay, subject->hit);
	code.map = code.function ? code.map : NULL;
	return function_or_spot(subject, &code);
}

static uint64_t data_symbol_of(const struct cy_subject *subject)
{
	struct cy_place data = subject->data;
	data.map = data.function ? data.map : NULL;
	return cy_frames_spot(subject->frames, &data);
}

VALUE(data_object_of, object_name_of(subject, &subject->data))

// By its offset, a line of a mapped file is the same in each process that shares it.
static uint64_t data_line_of(const struct cy_subject *subject)
{
	struct cy_place line = cy_replay_data(subject->replay, subject->hit,
					      subject->hit->sample.addr & ~UINT64_C(63));
	return cy_frames_spot(subject->frames, &line);
}

// ---- Memory accesses ----

VALUE(weight_of, subject->hit->sample.weight)
VALUE(instruction_latency_of, subject->hit->sample.instruction_latency)
VALUE(retire_latency_of, subject->hit->sample.retire_latency)

VALUE(data_page_size_of, subject->hit->sample.data_page_size)
VALUE(code_page_size_of, subject->hit->sample.code_page_size)

#define DATA_SOURCE_FIELD(name, bits)                           \
	VALUE(name##_of, subject->hit->sample.data_src &(bits)) \
	WRITER(write_##name)                                    \
	{                                                       \
		cy_data_src_write_##name(out, value);           \
	}

DATA_SOURCE_FIELD(level, CY_DATA_SRC_LEVEL_BITS)
DATA_SOURCE_FIELD(snoop, CY_DATA_SRC_SNOOP_BITS)
DATA_SOURCE_FIELD(tlb, CY_DATA_SRC_TLB_BITS)
DATA_SOURCE_FIELD(lock, CY_DATA_SRC_LOCK_BITS)
DATA_SOURCE_FIELD(blocked, CY_DATA_SRC_BLOCKED_BITS)
DATA_SOURCE_FIELD(region, CY_DATA_SRC_REGION_BITS)

// The mark is that of the instruction, and rides in bits that no physical address uses.
enum {
	MODE_AT = 61
};

VALUE(physical_address_of,
      cy_bits(subject->hit->sample.phys_addr, 0, MODE_AT) | (uint64_t)subject->hit->mode << MODE_AT)

WRITER(write_physical_address)
{
	write_mark(out, (uint32_t)(value >> MODE_AT));
	write_address(out, frames, cy_bits(value, 0, MODE_AT));
}

WRITER(write_page_size)
{
	cy_write_page_size(out, value);
}

// ---- Branches ----

VALUE(source_object_of, object_name_of(subject, &subject->branch.from))
VALUE(target_object_of, object_name_of(subject, &subject->branch.to))
VALUE(source_of, function_or_spot(subject, &subject->branch.from))
VALUE(target_of, function_or_spot(subject, &subject->branch.to))
VALUE(exact_source_of, cy_frames_spot(subject->frames, &subject->branch.from))
VALUE(exact_target_of, cy_frames_spot(subject->frames, &subject->branch.to))
VALUE(prediction_of, subject->branch.flags &(CY_BRANCH_MISPREDICTED | CY_BRANCH_PREDICTED))
VALUE(in_transaction_of, subject->branch.flags &CY_BRANCH_IN_TRANSACTION ? 'T' : '.')
VALUE(abort_of, subject->branch.flags &CY_BRANCH_ABORT ? 'A' : '.')
VALUE(taken_of, subject->branch.flags &CY_BRANCH_NOT_TAKEN ? 'N' : 'Y')
VALUE(cycles_of, cy_branch_cycles(subject->branch.flags))

WRITER(write_prediction)
{
	if (value & CY_BRANCH_PREDICTED)
		cy_out_char(out, 'N');
	else
		cy_out_string(out, value ? "Y" : "N/A");
}

WRITER(write_letter)
{
	cy_out_char(out, (char)value);
}

WRITER(write_cycles)
{
	if (value)
		cy_out_decimal(out, value, 0);
	else
		cy_out_char(out, '-');
}

// perf ends the rows of an explicit sort by "symbol..." with columns that only its browser fills.
VALUE(nothing_of, 0)

WRITER(write_no_ipc)
{
	cy_out_string(out, "-      -");
}

// For branches it has a dash where the target has no symbol, and elsewhere a zero that stands for
// no measurement, which is left blank here.
VALUE(target_is_nameless, !subject->branch.to.function)

WRITER(write_no_branch_ipc)
{
	cy_out_string(out, value ? "-" : "");
}

#define SYMBOLS (CY_KEY_MARKED | CY_KEY_SYMBOLS)
#define SUMMED (CY_KEY_NUMBER | CY_KEY_SUMMED)
#define WEIGHTS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)

const struct cy_key cy_keys[] = {
	{ "pid", "    Pid:Command", thread_of, write_thread, CY_KEY_THREAD },
	{ "comm", "Command", comm_of, write_comm },
	{ "dso", "Shared Object", NULL, write_object },
	{ "symbol", "Symbol", NULL, write_symbol, SYMBOLS },
	{ "symoff", "Symbol Offset", exact_leaf_of, write_symbol_and_offset, SYMBOLS },
	{ "srcline", "Source:Line", NULL, write_source_line, CY_KEY_LINES },
	{ "srcfile", "Source File", NULL, write_source_file, CY_KEY_LINES },
	{ "tgid", "   Tgid:Command", process_of, write_thread, CY_KEY_THREAD },
	{ "cpu", "CPU", cpu_of, write_cpu, CY_KEY_NUMBER, PERF_SAMPLE_CPU },
	{ "time", "Time", time_of, write_time, CY_KEY_NUMBER, PERF_SAMPLE_TIME },
	{ "simd", "Simd", vector_of, write_vector },
	{ "addr", "Address", address_of, write_address, CY_KEY_NUMBER, PERF_SAMPLE_ADDR },
	{ "host", "Host", origin_of, write_host },
	{ "file", "File", origin_of, write_file, CY_KEY_ORIGIN },

	{ "mem", "Memory access", level_of, write_level, 0, PERF_SAMPLE_DATA_SRC },
	{ "snoop", "Snoop", snoop_of, write_snoop, 0, PERF_SAMPLE_DATA_SRC },
	{ "tlb", "TLB access", tlb_of, write_tlb, 0, PERF_SAMPLE_DATA_SRC },
	{ "locked", "Locked", lock_of, write_lock, 0, PERF_SAMPLE_DATA_SRC },
	{ "blocked", "Blocked", blocked_of, write_blocked, 0, PERF_SAMPLE_DATA_SRC },
	{ "region", "Region", region_of, write_region, 0, PERF_SAMPLE_DATA_SRC },
	{ "symbol_daddr", "Data Symbol", data_symbol_of, write_symbol_and_offset,
	  SYMBOLS | CY_KEY_DATA, PERF_SAMPLE_ADDR },
	{ "dso_daddr", "Data Object", data_object_of, write_object_name, CY_KEY_DATA,
	  PERF_SAMPLE_ADDR },
	{ "dcacheline", "Data Cacheline", data_line_of, write_symbol_and_offset, SYMBOLS,
	  PERF_SAMPLE_ADDR },
	{ "symbol_iaddr", "Code Symbol", code_symbol_of, write_symbol, SYMBOLS },
	{ "phys_daddr", "Data Physical Address", physical_address_of, write_physical_address,
	  CY_KEY_MARKED, PERF_SAMPLE_PHYS_ADDR },
	{ "data_page_size", "Data Page Size", data_page_size_of, write_page_size, 0,
	  PERF_SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", "Code Page Size", code_page_size_of, write_page_size, 0,
	  PERF_SAMPLE_CODE_PAGE_SIZE },
	{ "local_weight", "Local Weight", weight_of, write_number, CY_KEY_NUMBER, WEIGHTS },
	{ "weight", "Weight", weight_of, write_number, SUMMED, WEIGHTS },
	{ "local_ins_lat", "Local INSTR Latency", instruction_latency_of, write_number,
	  CY_KEY_NUMBER, WEIGHTS },
	{ "ins_lat", "INSTR Latency", instruction_latency_of, write_number, SUMMED, WEIGHTS },
	{ "local_p_stage_cyc", "Local Retire Latency", retire_latency_of, write_number,
	  CY_KEY_NUMBER, WEIGHTS },
	{ "p_stage_cyc", "Retire Latency", retire_latency_of, write_number, SUMMED, WEIGHTS },
	{ "local_retire_lat", "Local Retire Latency", retire_latency_of, write_number,
	  CY_KEY_NUMBER, WEIGHTS },
	{ "retire_lat", "Retire Latency", retire_latency_of, write_number, SUMMED, WEIGHTS },

	{ "dso_from", "Source Shared Object", source_object_of, write_object_name, CY_KEY_BRANCH },
	{ "dso_to", "Target Shared Object", target_object_of, write_object_name, CY_KEY_BRANCH },
	{ "symbol_from", "Source Symbol", source_of, write_symbol, CY_KEY_BRANCH | SYMBOLS },
	{ "symbol_to", "Target Symbol", target_of, write_symbol, CY_KEY_BRANCH | SYMBOLS },
	{ "addr_from", "Source Address", exact_source_of, write_branch_end,
	  CY_KEY_BRANCH | SYMBOLS },
	{ "addr_to", "Target Address", exact_target_of, write_branch_end, CY_KEY_BRANCH | SYMBOLS },
	{ "mispredict", "Branch Mispredicted", prediction_of, write_prediction, CY_KEY_BRANCH },
	{ "in_tx", "Branch in transaction", in_transaction_of, write_letter, CY_KEY_BRANCH },
	{ "abort", "Transaction abort", abort_of, write_letter, CY_KEY_BRANCH },
	{ "taken", "Branch Taken", taken_of, write_letter, CY_KEY_BRANCH },
	{ "cycles", "Basic Block Cycles", cycles_of, write_cycles, CY_KEY_BRANCH | CY_KEY_NUMBER },
	{ "ipc_null", "IPC   [IPC Coverage]", nothing_of, write_no_ipc },
	{ "ipc_lbr", "IPC   [IPC Coverage]", target_is_nameless, write_no_branch_ipc,
	  CY_KEY_BRANCH },
	{ 0 },
};

const struct cy_key *cy_key_find(struct cy_text name)
{
	const struct cy_key *first = NULL;
	for (const struct cy_key *key = cy_keys; key->name; key++) {
		if (cy_text_is_nocase(name, key->name))
			return key;
		if (!first && strncasecmp(key->name, name.start, name.length) == 0)
			first = key;
	}
	return first;
}
