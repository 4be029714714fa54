// A hit does not lead back to its record, and a record may give several hits or none. So the
// rewriter stands between the source and the replay, hands on one record at a time, and gives it
// out when the replay asks for the next.
#include "replay/rewrite.h"

struct cy_rewriter {
	struct cy_source single;
	struct cy_visitor visitor;
	struct cy_source *source;
	struct cy_replay *replay;
	struct cy_rewrite_sink *sink;

	struct cy_batch rest; // of the source's batch
	const void *current;  // the record that the replay has, or null
	bool unwound;	      // the next two are its stack
	struct cy_u64_vec chain;
	enum cy_stack_end end;

	struct cy_stack_tally tally;
	struct cy_sample_scratch scratch;
	uint8_t rewritten[CY_RECORD_MAX_SIZE];
};

void cy_rewrite_attr(struct cy_attr *attr)
{
	if (!cy_attr_has_dumps(attr))
		return;
	attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_USER);
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_regs_user = attr->sample_stack_user = 0;
	attr->exclude_callchain_user = false;
}

struct cy_dump_extent cy_dump_extent_of(const struct cy_record *record,
					const struct cy_sample *sample)
{
	size_t start = (size_t)(sample->user_stack.at - record->body.at) - sizeof(uint64_t);
	struct cy_cursor field = cy_cursor_slice(record->body, start, sizeof(uint64_t));
	uint64_t size = cy_cursor_u64(&field);
	return (struct cy_dump_extent){ start, start + size + (size ? 2 : 1) * sizeof(uint64_t) };
}

struct cy_error *cy_header_copy(struct cy_header *to, const struct cy_header *from)
{
	CY_FOR_EACH(event, &from->events) {
		if ((*event)->synthetic)
			continue;
		struct cy_event *copy;
		CY_TRY(cy_header_add_event(to, &(*event)->attr, &copy));
		CY_FOR_EACH(id, &(*event)->ids)
			CY_TRY(cy_header_add_id(to, copy, *id));
	}
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++)
		if (cy_header_has(from, bit))
			CY_TRY(cy_header_add_feature(to, bit, from->features[bit]));
	CY_FOR_EACH(event, &to->events)
		CY_TRY(cy_header_name_event(to, *event,
					    cy_text_of(from->events.items[(*event)->index]->name)));
	return NULL;
}

static uint64_t marker_of(enum cy_mode mode)
{
	if (mode == CY_MODE_HYPERVISOR)
		return PERF_CONTEXT_HV;
	return mode == CY_MODE_KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
}

static struct cy_error *note_stack(struct cy_rewriter *rewriter, struct cy_stack stack)
{
	struct cy_u64_vec *chain = &rewriter->chain;
	CY_TRY_ALLOC(cy_u64_vec_reserve(chain, 2 * stack.count + 1));
	chain->count = 0;
	enum cy_mode mode = CY_MODE_UNKNOWN;
	CY_FOR_EACH(place, &stack) {
		if (place->mode != mode)
			chain->items[chain->count++] = marker_of(mode = place->mode);
		chain->items[chain->count++] = place->address;
	}
	rewriter->end = stack.end;
	rewriter->unwound = true;
	return NULL;
}

static struct cy_error *visit(struct cy_visitor *visitor, struct cy_replay *replay,
			      const struct cy_hit *hit)
{
	struct cy_rewriter *rewriter = CY_CONTAINER_OF(visitor, struct cy_rewriter, visitor);
	struct cy_rewrite_sink *sink = rewriter->sink;
	bool wanted = hit->sample.user_stack.at && !rewriter->unwound && !sink->keeps_dumps;
	if (!wanted && !sink->see)
		return NULL;
	struct cy_stack stack = cy_replay_stack(replay, hit);
	if (wanted)
		CY_TRY(note_stack(rewriter, stack));
	return sink->see ? sink->see(sink, replay, hit, stack) : NULL;
}

// The replay makes records of its own, the maps of a jitdump's code, in this machine's byte order.
static struct cy_error *visit_other(struct cy_visitor *visitor, struct cy_replay *replay,
				    const struct cy_record *record, const struct cy_hit *hit)
{
	struct cy_rewriter *rewriter = CY_CONTAINER_OF(visitor, struct cy_rewriter, visitor);
	if (cy_record_bytes(record) == rewriter->current || rewriter->source->header->swapped)
		return NULL;
	return rewriter->sink->keep(rewriter->sink, record);
}

static size_t size_of_words(uint64_t bits)
{
	return (size_t)__builtin_popcountll(bits) * sizeof(uint64_t);
}

// Where a sample's call chain is, or would be.
static size_t chain_offset(const struct cy_attr *attr, const struct cy_sample *sample)
{
	size_t offset = size_of_words(
		attr->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
				     PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
	if (!(attr->sample_type & PERF_SAMPLE_READ))
		return offset;
	if (attr->read_format & PERF_FORMAT_GROUP)
		offset += size_of_words(attr->read_format &
					(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
					 PERF_FORMAT_TOTAL_TIME_RUNNING));
	return offset + sample->readings.count * sample->readings.stride * sizeof(uint64_t);
}

static uint8_t *put_word(uint8_t *at, uint64_t word, bool swapped)
{
	word = swapped ? __builtin_bswap64(word) : word;
	return mempcpy(at, &word, sizeof(word));
}

static void put_header(uint8_t *at, uint16_t misc, uint16_t size, bool swapped)
{
	struct perf_event_header header = { PERF_RECORD_SAMPLE, misc, size };
	if (swapped)
		header = (struct perf_event_header){ __builtin_bswap32(header.type),
						     __builtin_bswap16(misc),
						     __builtin_bswap16(size) };
	memcpy(at, &header, sizeof(header));
}

// The body is a head, the chain, a middle, the registers and dump, and a tail.
static struct cy_record splice(struct cy_rewriter *rewriter, const struct cy_record *record,
			       const struct cy_attr *attr, const struct cy_sample *sample)
{
	const uint8_t *body = record->body.at;
	bool swapped = record->body.swapped;
	struct cy_dump_extent dump = cy_dump_extent_of(record, sample);
	size_t head = chain_offset(attr, sample), middle = head, middle_end = dump.start;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		middle += (1 + sample->chain_length) * sizeof(uint64_t);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		middle_end -= sizeof(uint64_t) + size_of_words(sample->user_registers.mask);
	size_t tail_size = record->body.left - dump.end;

	// Without a stack, as of a guest or of counters that did not move, the chain stays.
	bool replaced = rewriter->unwound && rewriter->chain.count;
	const cy_packed_u64 *chain = replaced ? rewriter->chain.items : sample->chain;
	size_t length = replaced ? rewriter->chain.count : sample->chain_length;
	enum cy_stack_end end = rewriter->unwound ? rewriter->end : CY_STACK_END_UNKNOWN;
	size_t others = CY_RECORD_HEADER_SIZE + head + middle_end - middle + tail_size;
	size_t room = (CY_RECORD_MAX_SIZE - others) / sizeof(uint64_t) - 1;
	if (length > room) {
		length = room;
		end = CY_STACK_END_DEPTH_LIMIT;
	}
	rewriter->tally.ends[end]++;

	uint8_t *start = rewriter->rewritten;
	uint8_t *at = put_word(mempcpy(start + CY_RECORD_HEADER_SIZE, body, head), length, swapped);
	for (size_t i = 0; i < length; i++)
		at = put_word(at, chain[i], swapped);
	at = mempcpy(at, body + middle, middle_end - middle);
	at = mempcpy(at, body + dump.end, tail_size);
	put_header(start, cy_misc_with_stack_end(record->misc, end), (uint16_t)(at - start),
		   swapped);
	return cy_record_at(start, swapped);
}

static struct cy_error *give_out(struct cy_rewriter *rewriter, const void *bytes)
{
	const struct cy_header *header = rewriter->source->header;
	struct cy_record record = cy_record_at(bytes, header->swapped);
	const struct cy_event *event =
		record.type == PERF_RECORD_SAMPLE ? cy_header_event_of(header, &record) : NULL;
	if (event && cy_attr_has_dumps(&event->attr) && !rewriter->sink->keeps_dumps) {
		struct cy_sample sample;
		cy_sample_init(&sample, &event->attr);
		// The replay has counted it as damage, and the new attr would make nonsense of it.
		if (!cy_sample_decode(&sample, &event->attr, &record, &rewriter->scratch))
			return NULL;
		record = splice(rewriter, &record, &event->attr, &sample);
	}
	return rewriter->sink->keep(rewriter->sink, &record);
}

static struct cy_error *next_single(struct cy_source *single, struct cy_batch *ret)
{
	struct cy_rewriter *rewriter = CY_CONTAINER_OF(single, struct cy_rewriter, single);
	struct cy_batch *rest = &rewriter->rest;
	if (rewriter->current)
		CY_TRY(give_out(rewriter, CY_STEAL(rewriter->current)));
	rewriter->unwound = false;
	if (!rest->count)
		CY_TRY(rewriter->source->next(rewriter->source, rest));
	*ret = *rest;
	if (rest->count) {
		ret->count = 1;
		rewriter->current = *rest->items++;
		rest->count--;
	}
	return NULL;
}

static struct cy_error *preview(struct cy_source *single, struct cy_previewer *previewer)
{
	struct cy_source *source = CY_CONTAINER_OF(single, struct cy_rewriter, single)->source;
	return source->preview(source, previewer);
}

static void shed(struct cy_source *single)
{
	struct cy_source *source = CY_CONTAINER_OF(single, struct cy_rewriter, single)->source;
	source->shed(source);
}

struct cy_error *cy_rewriter_create(struct cy_source *source,
				    const struct cy_replay_options *options,
				    struct cy_rewriter **ret)
{
	CY_AUTO(cy_rewriter) *rewriter = calloc(1, sizeof(*rewriter));
	CY_TRY_ALLOC(rewriter);
	rewriter->source = source;
	rewriter->visitor = (struct cy_visitor){ visit, visit_other };
	rewriter->single = (struct cy_source){
		.header = source->header,
		.next = next_single,
		.preview = source->preview ? preview : NULL,
		.shed = source->shed ? shed : NULL,
	};
	struct cy_replay_options deep = *options;
	deep.max_stack = CY_DEEPEST_REWRITTEN_STACK;
	CY_TRY(cy_replay_create(&rewriter->single, &deep, &rewriter->replay));
	*ret = CY_STEAL(rewriter);
	return NULL;
}

void cy_rewriter_destroy(struct cy_rewriter *rewriter)
{
	if (!rewriter)
		return;
	cy_replay_destroy(rewriter->replay);
	cy_u64_vec_deinit(&rewriter->chain);
	free(rewriter);
}

struct cy_error *cy_rewriter_run(struct cy_rewriter *rewriter, struct cy_rewrite_sink *sink)
{
	rewriter->sink = sink;
	return cy_replay_run(rewriter->replay, &rewriter->visitor);
}

struct cy_replay *cy_rewriter_replay(const struct cy_rewriter *rewriter)
{
	return rewriter->replay;
}

struct cy_stack_tally cy_rewriter_tally(const struct cy_rewriter *rewriter)
{
	return rewriter->tally;
}
