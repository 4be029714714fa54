#include "perfdata/spe_info.h"

enum {
	VERSION_1_SIZE = 16,
};

bool cy_auxtrace_decode(const struct cy_record *record, struct cy_auxtrace *ret)
{
	struct cy_cursor body = record->body;
	uint64_t size = cy_cursor_u64(&body);
	ret->offset = cy_cursor_u64(&body);
	ret->reference = cy_cursor_u64(&body);
	ret->stream = cy_cursor_u32(&body);
	ret->tid = (int32_t)cy_cursor_u32(&body);
	ret->cpu = (int32_t)cy_cursor_u32(&body);
	ret->bytes = cy_cursor_of(record->body.at + record->body.left, size, false);
	return !body.failed;
}

bool cy_header_has_spe(const struct cy_header *header)
{
	struct cy_cursor info = header->trace_info;
	return cy_cursor_u32(&info) == CY_SPE_TRACE_TYPE;
}

static struct cy_cursor info_words(const struct cy_header *header)
{
	struct cy_cursor words = header->trace_info;
	cy_cursor_u64(&words); // the trace's type
	return words;
}

const struct cy_event *cy_spe_event(const struct cy_header *header)
{
	struct cy_cursor words = info_words(header);
	if (words.left != VERSION_1_SIZE)
		cy_cursor_array(&words, 2, 8); // the version, and the header's length
	uint64_t type = cy_cursor_u64(&words);
	CY_FOR_EACH(event, &header->events)
		if ((*event)->attr.type == type)
			return *event;
	return header->events.items[0];
}

static uint32_t model_of(uint64_t midr)
{
	return (uint32_t)CY_SPE_MODEL(cy_bits(midr, 24, 8), cy_bits(midr, 4, 12));
}

static struct cy_spe_core core_of_machine(const struct cy_header *header)
{
	uint64_t midr;
	bool known = cy_text_to_number(cy_header_text(header, CY_FEATURE_CPUID), &midr);
	return (struct cy_spe_core){ .model = known ? model_of(midr) : 0 };
}

// Older recorders wrote fewer words, and what they left out reads as zero.
static struct cy_spe_core take_core(struct cy_cursor *words, uint64_t *cpu)
{
	cy_cursor_u64(words); // a magic number
	*cpu = cy_cursor_u64(words);
	uint64_t count = cy_cursor_u64(words);
	struct cy_cursor own = cy_cursor_split(words, CY_MIN(count, words->left) * 8);
	struct cy_spe_core core = { .model = model_of(cy_cursor_u64(&own)) };
	cy_cursor_array(&own, 2, 8); // its PMU's type and least interval
	core.events = cy_cursor_u64(&own);
	return core;
}

struct cy_spe_core cy_spe_core_of(const struct cy_header *header, int32_t cpu)
{
	struct cy_cursor words = info_words(header);
	if (words.left == VERSION_1_SIZE)
		return core_of_machine(header);
	cy_cursor_u64(&words); // the version
	uint64_t header_words = cy_cursor_u64(&words);
	cy_cursor_u64(&words); // the PMU's type
	uint64_t count = cy_cursor_u64(&words);
	cy_cursor_array(&words, header_words - CY_SPE_INFO_HEADER_WORDS, 8);

	struct cy_spe_core first = { 0 };
	bool alike = true;
	for (uint64_t i = 0, its_cpu; i < count && words.left; i++) {
		struct cy_spe_core core = take_core(&words, &its_cpu);
		if (cpu >= 0 && its_cpu == (uint64_t)cpu)
			return core;
		first = i ? first : core;
		alike &= core.model == first.model;
	}
	return alike ? first : (struct cy_spe_core){ 0 };
}

struct cy_spe_clock cy_spe_clock_of(const struct cy_header *header)
{
	struct cy_cursor body = header->time_conversion;
	struct cy_spe_clock clock = { .mask = UINT64_MAX };
	clock.shift = cy_cursor_u64(&body) % 64;
	clock.multiplier = cy_cursor_u64(&body) ?: 1;
	clock.zero = cy_cursor_u64(&body);
	uint64_t base = cy_cursor_u64(&body), mask = cy_cursor_u64(&body);
	cy_cursor_u8(&body); // whether the zero is valid
	if (cy_cursor_u8(&body)) {
		clock.base = base;
		clock.mask = mask;
	}
	return clock;
}
