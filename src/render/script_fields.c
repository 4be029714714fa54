#include "render/script_fields.h"

#include <inttypes.h>
#include <time.h>

#include "abi/data_src.h"
#include "abi/page_size.h"
#include "abi/registers.h"
#include "render/script_branches.h"
#include "render/script_places.h"

enum {
	NAME_WIDTH = 16,
	TASK_WIDTH = 7,
	MISC_WIDTH = 6,
	SECONDS_WIDTH = 5,
	PERIOD_WIDTH = 10,
	WORD_WIDTH = 16,
	NS_PER_SECOND = 1000000000,
};

// Writes the number, and then the separator.
CY_INLINE void write_recurring(struct cy_out *out, struct cy_number_cache *cache, uint64_t value,
			       unsigned width, char separator)
{
	struct cy_number_text *slot = &cache->slots[value % CY_COUNT(cache->slots)];
	char *at = cy_out_room(out, CY_DIGITS_ROOM);
	if (CY_LIKELY(slot->value == value && slot->length)) {
		memcpy(at, slot->text, sizeof(slot->text));
	} else {
		char *end = cy_put_decimal(at, value, width, ' ');
		*end++ = separator;
		*slot = (struct cy_number_text){ .value = value, .length = (uint8_t)(end - at) };
		memcpy(slot->text, at, sizeof(slot->text));
	}
	out->at = at + slot->length;
}

static void write_comm(struct cy_script_line *line, const struct cy_hit *hit)
{
	struct cy_out *out = line->out;
	struct cy_text name = hit->thread->name;
	if (CY_UNLIKELY(line->layout->with_chain || name.length > NAME_WIDTH)) {
		cy_out_text(out, name);
		cy_out_char(out, ' ');
		return;
	}
	struct cy_name_text *slot =
		&line->names[cy_hash_pointer(name.start) % CY_COUNT(line->names)];
	if (CY_UNLIKELY(slot->name != name.start)) {
		slot->name = name.start;
		memset(slot->text, ' ', sizeof(slot->text));
		memcpy(slot->text + NAME_WIDTH - name.length, name.start, name.length);
	}
	char *at = cy_out_room(out, sizeof(slot->text));
	memcpy(at, slot->text, sizeof(slot->text));
	out->at = at + NAME_WIDTH + 1;
}

static void write_pid(struct cy_script_line *line, const struct cy_hit *hit)
{
	struct cy_out *out = line->out;
	cy_out_signed(out, hit->sample.pid, TASK_WIDTH);
	if (line->layout->fields & CY_FIELD(TID)) {
		int64_t tid = hit->sample.tid;
		cy_out_char(out, '/');
		cy_out_signed(out, tid, 0);
		cy_out_repeat(out, ' ',
			      TASK_WIDTH - (tid < 0) -
				      (int)cy_decimal_length((uint64_t)llabs(tid)));
	}
	cy_out_char(out, ' ');
}

static void write_tid(struct cy_script_line *line, const struct cy_hit *hit)
{
	if (CY_UNLIKELY(hit->sample.tid < 0))
		cy_out_printf(line->out, "%*" PRId32 " ", TASK_WIDTH, hit->sample.tid);
	else
		write_recurring(line->out, &line->tids, (uint64_t)hit->sample.tid, TASK_WIDTH, ' ');
}

static void write_cpu(struct cy_script_line *line, const struct cy_hit *hit)
{
	struct cy_out *out = line->out;
	if (hit->sample.cpu < 0) {
		cy_out_printf(out, "[%03" PRId32 "] ", hit->sample.cpu);
		return;
	}
	cy_out_char(out, '[');
	out->at =
		cy_put_decimal(cy_out_room(out, CY_DIGITS_ROOM), (uint64_t)hit->sample.cpu, 3, '0');
	cy_out_string(out, "] ");
}

// What the upper bits of `misc` mean depends on the type of the record.
static const char *misc_flags(uint32_t type, uint16_t misc)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return misc & PERF_RECORD_MISC_MMAP_DATA ? "M" : "";
	case PERF_RECORD_COMM:
		return misc & PERF_RECORD_MISC_COMM_EXEC ? "E" : "";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
			return "";
		return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S";
	default:
		return "";
	}
}

static void write_misc(struct cy_script_line *line, const struct cy_hit *hit)
{
	static const char *const modes[] = { "", "K", "U", "H", "G", "g", "6", "7" };
	const char *mode = modes[hit->misc & PERF_RECORD_MISC_CPUMODE_MASK];
	const char *flags = misc_flags(line->record_type, hit->misc);
	cy_out_string(line->out, mode);
	cy_out_string(line->out, flags);
	cy_out_repeat(line->out, ' ', MISC_WIDTH - (ptrdiff_t)(strlen(mode) + strlen(flags)));
}

CY_INLINE char *put_six_digits(char *at, uint32_t value)
{
	memcpy(at, &cy_digit_pairs[(size_t)(value / 10000) * 2], 2);
	memcpy(at + 2, &cy_digit_pairs[(size_t)(value / 100 % 100) * 2], 2);
	memcpy(at + 4, &cy_digit_pairs[(size_t)(value % 100) * 2], 2);
	return at + 6;
}

CY_INLINE void write_fraction(struct cy_script_line *line, uint64_t time)
{
	uint32_t nanoseconds = (uint32_t)(time % NS_PER_SECOND);
	char *at = cy_out_room(line->out, 2 * (size_t)CY_DIGITS_ROOM);
	at = put_six_digits(at, nanoseconds / 1000);
	line->out->at =
		line->options->nanoseconds ? cy_put_decimal(at, nanoseconds % 1000, 3, '0') : at;
}

static uint64_t wall_time(const struct cy_header *header, uint64_t time)
{
	struct cy_cursor clock = header->features[CY_FEATURE_CLOCK_DATA];
	cy_cursor_u64(&clock); // the version, and which clock it is
	uint64_t wall = cy_cursor_u64(&clock);
	return wall + (time - cy_cursor_u64(&clock));
}

static void write_time_of_day(struct cy_script_line *line, const struct cy_hit *hit)
{
	uint64_t wall = wall_time(cy_replay_header(line->replay), hit->sample.time);
	time_t second = (time_t)(wall / NS_PER_SECOND);
	struct tm local;
	if ((second != line->date_second || !line->date[0]) && localtime_r(&second, &local) &&
	    strftime(line->date, sizeof(line->date), "%F %T", &local))
		line->date_second = second;
	cy_out_string(line->out, line->date);
	cy_out_char(line->out, '.');
	write_fraction(line, wall);
	cy_out_char(line->out, ' ');
}

static uint64_t shown_time(struct cy_script_line *line, uint64_t time)
{
	const struct cy_script_options *options = line->options;
	if (!options->time_from_first && !options->time_from_previous)
		return time;
	uint64_t origin = line->time_origin ?: time;
	line->time_origin = options->time_from_first ? origin : time;
	return time > origin ? time - origin : 0;
}

static void write_time(struct cy_script_line *line, const struct cy_hit *hit)
{
	uint64_t time = shown_time(line, hit->sample.time);
	write_recurring(line->out, &line->seconds, time / NS_PER_SECOND, SECONDS_WIDTH, '.');
	write_fraction(line, time);
	cy_out_string(line->out, ": ");
}

static void write_period(struct cy_script_line *line, const struct cy_hit *hit)
{
	write_recurring(line->out, &line->periods, hit->sample.period, PERIOD_WIDTH, ' ');
}

static void write_event(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_padded_text(line->out, line->layout->event_label);
}

static void write_trace(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_tracepoint_write(line->layout->tracepoint, line->out, hit);
}

// perf puts a space between a level and its outcome even when there is no outcome.
static void write_level(struct cy_out *draft, uint64_t data_src)
{
	cy_data_src_write_level(draft, data_src);
	bool has_outcome = data_src >> PERF_MEM_LVL_SHIFT & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS);
	const char *text = cy_out_contents(draft).start;
	if (!has_outcome && !cy_ends_with(text, "N/A") && !cy_ends_with(text, " "))
		cy_out_char(draft, ' ');
}

static void write_data_src(struct cy_script_line *line, const struct cy_hit *hit)
{
	static const struct {
		const char *label;
		void (*write)(struct cy_out *out, uint64_t data_src);
	} parts[] = {
		{ " |OP ", cy_data_src_write_op },    { "|LVL ", write_level },
		{ "|SNP ", cy_data_src_write_snoop }, { "|TLB ", cy_data_src_write_tlb },
		{ "|LCK ", cy_data_src_write_lock },  { "|BLK ", cy_data_src_write_blocked },
	};
	struct cy_out *draft = &line->draft;
	cy_out_clear(draft);
	cy_out_hex(draft, hit->sample.data_src, WORD_WIDTH);
	for (size_t i = 0; i < CY_COUNT(parts); i++) {
		cy_out_string(draft, parts[i].label);
		parts[i].write(draft, hit->sample.data_src);
	}
	// The column is as wide as the widest text so far.
	struct cy_text text = cy_out_contents(draft);
	line->widest_data_src = CY_MAX(line->widest_data_src, text.length);
	cy_out_text(line->out, text);
	cy_out_repeat(line->out, ' ', (ptrdiff_t)(line->widest_data_src - text.length));
}

static void write_region(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_string(line->out, " |REGION ");
	cy_data_src_write_region(line->out, hit->sample.data_src);
}

static void write_weight(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_decimal(line->out, hit->sample.weight, WORD_WIDTH);
}

static void write_instruction_latency(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_decimal(line->out, hit->sample.instruction_latency, WORD_WIDTH);
}

static void write_retire_latency(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_decimal(line->out, hit->sample.retire_latency, WORD_WIDTH);
}

static void write_cgroup(struct cy_script_line *line, const struct cy_hit *hit)
{
	const struct cy_text *path = cy_cgroup_map_find(&line->cgroups, hit->sample.cgroup);
	cy_out_char(line->out, ' ');
	cy_out_printable(line->out, path ? *path : cy_text_of("unknown"));
}

static void write_registers(struct cy_script_line *line, const struct cy_registers *registers)
{
	if (!registers->abi)
		return;
	struct cy_out *out = line->out;
	const struct cy_register_names *names = cy_register_names(line->architecture);
	const cy_packed_u64 *value = registers->values;
	cy_out_string(out, " ABI:");
	cy_out_decimal(out, registers->abi, 0);
	cy_out_char(out, ' ');
	for (uint64_t mask = registers->mask; mask; mask &= mask - 1) {
		int number = __builtin_ctzll(mask);
		const char *name = names->of[number];
		if (name) {
			cy_out_repeat(out, ' ', 5 - (ptrdiff_t)strlen(name));
			cy_out_string(out, name);
		} else {
			cy_out_printf(out, "unknown%d", number);
		}
		cy_out_string(out, ":0x");
		cy_out_hex(out, *value++, 0);
		cy_out_char(out, ' ');
	}
}

static void write_interrupt_registers(struct cy_script_line *line, const struct cy_hit *hit)
{
	write_registers(line, &hit->sample.interrupt_registers);
}

static void write_user_registers(struct cy_script_line *line, const struct cy_hit *hit)
{
	write_registers(line, &hit->sample.user_registers);
}

static void write_physical_address(struct cy_script_line *line, const struct cy_hit *hit)
{
	cy_out_hex(line->out, hit->sample.phys_addr, WORD_WIDTH);
}

static void write_page_size(struct cy_out *out, uint64_t size)
{
	cy_out_char(out, ' ');
	cy_write_page_size(out, size);
}

static void write_data_page_size(struct cy_script_line *line, const struct cy_hit *hit)
{
	write_page_size(line->out, hit->sample.data_page_size);
}

static void write_code_page_size(struct cy_script_line *line, const struct cy_hit *hit)
{
	write_page_size(line->out, hit->sample.code_page_size);
}

// clang-format off
const struct cy_script_field_info cy_script_fields[CY_SCRIPT_FIELDS] = {
	[CY_SCRIPT_COMM] = { "comm", "the thread's name", write_comm },
	[CY_SCRIPT_PID] = { "pid", "the process's id", write_pid, PERF_SAMPLE_TID },
	[CY_SCRIPT_TID] = { "tid", "the thread's id", write_tid, PERF_SAMPLE_TID,
		.yields_to = CY_FIELD(PID) },
	[CY_SCRIPT_CPU] = { "cpu", "the CPU's number", write_cpu, PERF_SAMPLE_CPU,
		"-a, -C or --sample-cpu" },
	[CY_SCRIPT_MISC] = { "misc", "the mode: K kernel, U user, H hypervisor, G and g guest",
		write_misc },
	[CY_SCRIPT_TOD] = { "tod", "the local date and time of day", write_time_of_day,
		PERF_SAMPLE_TIME, "-T" },
	[CY_SCRIPT_TIME] = { "time", "the time in seconds", write_time, PERF_SAMPLE_TIME, "-T" },
	[CY_SCRIPT_PERIOD] = { "period", "how many events the sample stands for", write_period },
	[CY_SCRIPT_EVENT] = { "event", "the event's name", write_event },
	[CY_SCRIPT_FLAGS] = { "flags", "the kind and outcome of a traced branch",
		cy_script_write_flags },
	[CY_SCRIPT_TRACE] = { "trace", "a tracepoint's data", write_trace },
	[CY_SCRIPT_ADDR] = { "addr", "the address of the data", cy_script_write_addr,
		PERF_SAMPLE_ADDR, "-d" },
	[CY_SCRIPT_DATA_SRC] = { "data_src", "what served a memory access", write_data_src,
		PERF_SAMPLE_DATA_SRC, "-d" },
	[CY_SCRIPT_REGION] = { "region", "the region of memory that served it", write_region,
		PERF_SAMPLE_DATA_SRC, "-d" },
	[CY_SCRIPT_WEIGHT] = { "weight", "the cost of an access, in cycles as a rule", write_weight,
		PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	[CY_SCRIPT_INS_LAT] = { "ins_lat", "the instruction's latency", write_instruction_latency,
		PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	[CY_SCRIPT_RETIRE_LAT] = { "retire_lat", "the latency of its retirement",
		write_retire_latency, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	[CY_SCRIPT_CGROUP] = { "cgroup", "the path of the thread's cgroup", write_cgroup,
		PERF_SAMPLE_CGROUP, "--all-cgroups" },
	[CY_SCRIPT_IP] = { "ip", "the instruction's address, or the call chain", cy_script_write_ip,
		PERF_SAMPLE_IP },
	[CY_SCRIPT_SYM] = { "sym", "with ip: the function" },
	[CY_SCRIPT_SYMOFF] = { "symoff", "with sym: the offset in the function" },
	[CY_SCRIPT_DSO] = { "dso", "with ip or a branch stack: the object's path" },
	[CY_SCRIPT_DSOFF] = { "dsoff", "the same, and the offset in the object" },
	[CY_SCRIPT_SRCLINE] = { "srcline", "with ip: the source file and line" },
	[CY_SCRIPT_IREGS] = { "iregs", "the registers at the interrupt", write_interrupt_registers,
		PERF_SAMPLE_REGS_INTR, "-I" },
	[CY_SCRIPT_UREGS] = { "uregs", "the registers in user mode", write_user_registers,
		PERF_SAMPLE_REGS_USER, "--user-regs" },
	[CY_SCRIPT_BRSTACK] = { "brstack", "the last branches, as addresses",
		cy_script_write_branches },
	[CY_SCRIPT_BRSTACKSYM] = { "brstacksym", "the same, as functions and offsets",
		cy_script_write_branches, .yields_to = CY_FIELD(BRSTACK) },
	[CY_SCRIPT_BRSTACKOFF] = { "brstackoff", "the same, as offsets in objects",
		cy_script_write_branches, .yields_to = CY_FIELD(BRSTACK) | CY_FIELD(BRSTACKSYM) },
	[CY_SCRIPT_BRCNTR] = { "brcntr", "with each branch: the events since the one before" },
	[CY_SCRIPT_PHYS_ADDR] = { "phys_addr", "the physical address of the data",
		write_physical_address, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	[CY_SCRIPT_DATA_PAGE_SIZE] = { "data_page_size", "the size of the data's page",
		write_data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	[CY_SCRIPT_CODE_PAGE_SIZE] = { "code_page_size", "the size of the instruction's page",
		write_code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
};
// clang-format on
