#include "abi/sample.h"

static const uint64_t trailer_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
				       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
				       PERF_SAMPLE_IDENTIFIER;

// Fields that most recordings have, and that take one word each.
static const uint64_t plain_fields =
	trailer_fields | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD;

struct decoder {
	struct cy_cursor body;
	uint64_t *scratch; // the part not yet used
};

void cy_sample_init(struct cy_sample *sample, const struct cy_attr *attr)
{
	*sample = (struct cy_sample){
		.pid = -1,
		.tid = -1,
		.cpu = -1,
		.period = attr->sample_period,
		.data_src = CY_DATA_SRC_NONE,
	};
}

static const cy_packed_u64 *read_words(struct decoder *decoder, uint64_t count, size_t group)
{
	const cy_packed_u64 *words = cy_cursor_array(&decoder->body, count, group * 8);
	if (!words || !decoder->body.swapped)
		return words;
	uint64_t *copy = decoder->scratch;
	for (size_t i = 0; i < count * group; i++)
		*decoder->scratch++ = __builtin_bswap64(words[i]);
	return copy;
}

static size_t count_of(uint64_t type, uint64_t fields)
{
	return (size_t)__builtin_popcountll(type & fields);
}

static void read_readings(struct decoder *decoder, uint64_t format, struct cy_readings *readings)
{
	size_t times =
		count_of(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	readings->count = 1;
	// A group has the times once, before its values; a lone value is followed by them.
	if (format & PERF_FORMAT_GROUP) {
		readings->count = cy_cursor_u64(&decoder->body);
		cy_cursor_array(&decoder->body, times, 8);
		times = 0;
	}
	readings->id_at = format & PERF_FORMAT_ID ? 1 + times : 0;
	readings->stride = 1 + times + count_of(format, PERF_FORMAT_ID | CY_FORMAT_LOST);
	readings->words = read_words(decoder, readings->count, readings->stride);
}

// A big-endian compiler takes bit fields from the top of the word down.
static uint64_t reorder_branch_flags(uint64_t flags)
{
	static const uint8_t widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 1 };
	uint64_t reordered = 0;
	unsigned used = 0;
	for (size_t i = 0; i < CY_COUNT(widths); used += widths[i++])
		reordered |= cy_bits(flags, 64 - used - widths[i], widths[i]) << used;
	return reordered;
}

static void read_branches(struct decoder *decoder, uint64_t kinds, struct cy_sample *sample)
{
	sample->branch_count = cy_cursor_u64(&decoder->body);
	if (kinds & PERF_SAMPLE_BRANCH_HW_INDEX)
		sample->branch_hw_index = cy_cursor_u64(&decoder->body);
	uint64_t *copy = decoder->scratch;
	sample->branches = (const void *)read_words(decoder, sample->branch_count, 3);
	for (; copy < decoder->scratch; copy += 3)
		copy[2] = reorder_branch_flags(copy[2]);
	if (kinds & CY_SAMPLE_BRANCH_COUNTERS)
		sample->branch_counters = read_words(decoder, sample->branch_count, 1);
}

static void read_registers(struct decoder *decoder, uint64_t mask, struct cy_registers *registers)
{
	registers->abi = cy_cursor_u64(&decoder->body);
	registers->mask = registers->abi ? mask : 0;
	registers->values = read_words(decoder, count_of(registers->mask, UINT64_MAX), 1);
}

static struct cy_cursor read_user_stack(struct cy_cursor *body)
{
	struct cy_cursor stack = cy_cursor_split(body, cy_cursor_u64(body));
	uint64_t filled = stack.left ? cy_cursor_u64(body) : 0;
	stack.left = CY_MIN(stack.left, filled);
	return stack;
}

static void read_weight(struct cy_cursor *body, uint64_t type, struct cy_sample *sample)
{
	sample->weight = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->instruction_latency = (uint16_t)(sample->weight >> 32);
		sample->retire_latency = (uint16_t)(sample->weight >> 48);
		sample->weight = (uint32_t)sample->weight;
	}
}

// The fields from TID to CPU, which a sample and a trailer have in the same order.
CY_INLINE void read_context(struct cy_cursor *body, uint64_t type, struct cy_sample *sample)
{
	if (type & PERF_SAMPLE_TID) {
		sample->pid = (int32_t)cy_cursor_u32(body);
		sample->tid = (int32_t)cy_cursor_u32(body);
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_ADDR)
		sample->addr = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_ID)
		sample->id = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_STREAM_ID)
		sample->stream_id = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_CPU) {
		sample->cpu = (int32_t)cy_cursor_u32(body);
		cy_cursor_u32(body);
	}
}

static void read_tail(struct decoder *decoder, const struct cy_attr *attr, struct cy_sample *sample)
{
	struct cy_cursor *body = &decoder->body;
	uint64_t type = attr->sample_type;
	if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		read_weight(body, type, sample);
	if (type & PERF_SAMPLE_DATA_SRC)
		sample->data_src = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_TRANSACTION)
		sample->transaction = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_REGS_INTR)
		read_registers(decoder, attr->sample_regs_intr, &sample->interrupt_registers);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		sample->phys_addr = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_CGROUP)
		sample->cgroup = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		sample->data_page_size = cy_cursor_u64(body);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		sample->code_page_size = cy_cursor_u64(body);
}

static bool read_rest(struct decoder *decoder, const struct cy_attr *attr, struct cy_sample *sample)
{
	struct cy_cursor *body = &decoder->body;
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_READ)
		read_readings(decoder, attr->read_format, &sample->readings);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		uint64_t length = cy_cursor_u64(body);
		sample->chain = read_words(decoder, length, 1);
		sample->chain_length = (uint32_t)length;
	}
	if (type & PERF_SAMPLE_RAW)
		sample->raw = cy_cursor_split(body, cy_cursor_u32(body));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		read_branches(decoder, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		read_registers(decoder, attr->sample_regs_user, &sample->user_registers);
	if (type & PERF_SAMPLE_STACK_USER)
		sample->user_stack = read_user_stack(body);
	read_tail(decoder, attr, sample);
	return !body->failed;
}

bool cy_sample_decode(struct cy_sample *sample, const struct cy_attr *attr,
		      const struct cy_record *record, struct cy_sample_scratch *scratch)
{
	struct cy_cursor body = record->body;
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_IDENTIFIER)
		sample->id = cy_cursor_u64(&body);
	if (type & PERF_SAMPLE_IP)
		sample->ip = cy_cursor_u64(&body);
	read_context(&body, type, sample);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = cy_cursor_u64(&body);
	if (!(type & ~plain_fields))
		return !body.failed;
	return read_rest(&(struct decoder){ body, scratch->words }, attr, sample);
}

size_t cy_attr_trailer_size(const struct cy_attr *attr)
{
	return attr->sample_id_all ? 8 * count_of(attr->sample_type, trailer_fields) : 0;
}

bool cy_sample_decode_trailer(struct cy_sample *sample, const struct cy_attr *attr,
			      const struct cy_record *record)
{
	if (!attr->sample_id_all)
		return true;
	struct cy_cursor body = record->body;
	cy_cursor_bytes(&body, body.left - cy_attr_trailer_size(attr));
	read_context(&body, attr->sample_type & trailer_fields, sample);
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		sample->id = cy_cursor_u64(&body);
	return !body.failed;
}

// `before` are the fields that precede this one in a sample, `after` those that follow in a
// trailer.
static struct cy_field_place place_of(const struct cy_attr *attr, uint64_t field, uint64_t before,
				      uint64_t after)
{
	if (!(attr->sample_type & field))
		return (struct cy_field_place){ -1, -1 };
	int in_trailer = 8 * (int)count_of(attr->sample_type, field | after);
	return (struct cy_field_place){ 8 * (int)count_of(attr->sample_type, before),
					attr->sample_id_all ? in_trailer : -1 };
}

struct cy_field_place cy_attr_id_place(const struct cy_attr *attr)
{
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		return place_of(attr, PERF_SAMPLE_IDENTIFIER, 0, 0);
	return place_of(attr, PERF_SAMPLE_ID,
			PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
			PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
}

struct cy_field_place cy_attr_time_place(const struct cy_attr *attr)
{
	return place_of(attr, PERF_SAMPLE_TIME,
			PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
			trailer_fields & ~(uint64_t)PERF_SAMPLE_TID);
}

size_t cy_attr_chain_place(const struct cy_attr *attr)
{
	uint64_t type = attr->sample_type;
	bool is_fixed = type & PERF_SAMPLE_CALLCHAIN && !(type & PERF_SAMPLE_READ);
	return is_fixed ? 8 * count_of(type, plain_fields) : 0;
}
