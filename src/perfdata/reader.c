// The source for recordings. It scans the streams, orders their records, and fills batches. For a
// large file that work runs in a thread of its own, a few batches ahead of the caller; a pipe is
// read in the caller's thread, because scanning it still changes the header.
#include "base/relay.h"
#include "perfdata/order.h"
#include "perfdata/recording.h"
#include "perfdata/source.h"

enum {
	BATCH_RECORDS = 16 << 10,
	SLOTS = 4,
	SMALLEST_FOR_THREAD = 4 << 20,
	// A real round is seldom both this large and this well compressed.
	LARGE_ROUND = 256 << 20,
	MOST_RATIO = 256,
};

CY_DEFINE_VEC(record_vec, const void *);

struct slot {
	struct record_vec records;
	struct cy_chunk_vec last_used; // free once this batch has been used
	uint64_t bytes_done;
};

struct reader {
	struct cy_source source;
	struct cy_recording recording;

	// The scanning side.
	struct cy_order order;
	size_t part;
	uint64_t earlier_parts_size;
	uint64_t safe_time;   // no record of a later round is earlier than this
	uint64_t released_to; // no record that still waits is this early
	uint64_t forced_to;   // the newest that was released to save memory
	size_t stamped;	      // how many of the passed chunks know their newest time
	bool disordered;      // an earlier one came after that
	bool sampling;	      // the start-up records are over
	struct cy_error *outcome;

	struct slot slots[SLOTS];
	struct cy_relay relay;
	bool threaded;
	bool started;
};

static bool is_scanned(const struct reader *reader)
{
	return reader->part == reader->recording.parts.count;
}

// Without a time on every record, ordering the samples would move them past their maps.
CY_INLINE uint64_t time_of(const struct cy_header *header, const struct cy_record *record)
{
	const struct cy_event *event = cy_header_event_of(header, record);
	if (!event || !event->attr.sample_id_all)
		return 0;
	uint64_t time = cy_record_field(record, event->time_place);
	return time == UINT64_MAX ? 0 : time;
}

static void release(struct reader *reader, uint64_t limit)
{
	const struct cy_run_vec *runs = &reader->order.runs;
	cy_order_release(&reader->order, limit);
	reader->disordered |= runs->count && runs->items[0].time < reader->forced_to;
}

// Every buffer was emptied once since the previous round, so nothing from before that can follow.
// The files of a directory are written apart, and their rounds say nothing about each other.
static void finish_round(struct reader *reader)
{
	if (reader->recording.header.layout == CY_LAYOUT_DIRECTORY)
		return;
	release(reader, reader->safe_time);
	reader->safe_time = reader->order.newest;
}

static struct cy_error *note_recorders_record(struct reader *reader, const struct cy_record *record)
{
	reader->sampling |= cy_record_ends_start_up(record);
	if (record->type == CY_RECORD_FINISHED_ROUND)
		finish_round(reader);
	if (reader->recording.header.layout != CY_LAYOUT_PIPE)
		return NULL;
	return cy_header_add_record(&reader->recording.header, record);
}

// Scans until the part ends, a round ends, or the stream has moved on by a chunk.
static struct cy_error *scan(struct reader *reader, struct cy_stream *stream, struct slot *slot,
			     bool *ended)
{
	const struct cy_header *header = &reader->recording.header;
	for (size_t chunks = stream->passed->count; stream->passed->count == chunks;) {
		const void *bytes;
		CY_TRY(cy_stream_next(stream, &bytes));
		*ended = !bytes;
		if (*ended)
			break;
		struct cy_record record;
		cy_record_init(&record, bytes, stream->swapped);
		if (CY_UNLIKELY(record.type >= CY_RECORD_FIRST_OF_RECORDER)) {
			CY_TRY_ALLOC(record_vec_push(&slot->records, bytes));
			return note_recorders_record(reader, &record);
		}
		uint64_t time = time_of(header, &record);
		CY_TRY_ALLOC(time ? cy_order_add(&reader->order, time, bytes)
				  : record_vec_push(&slot->records, bytes));
		reader->sampling |= record.type == PERF_RECORD_SAMPLE;
	}
	return NULL;
}

// The header often knows why the records end too soon, which says more than where they do.
static struct cy_error *explain_end(const struct reader *reader, struct cy_error *err)
{
	const char *damage = reader->part ? NULL : reader->recording.header.damage;
	if (damage)
		err = err ? cy_error_wrap(err, "%s", damage) : cy_error_damaged("%s", damage);
	if (!err)
		return NULL;
	err = cy_error_wrap(err, "%s", reader->recording.parts.items[reader->part].name);
	return err->kind == CY_ERROR_DAMAGED
		       ? cy_error_advise(err, "every whole record before that was read")
		       : err;
}

// zstd can make gigabytes of a small file, and without rounds they would all wait in memory. Only a
// new chunk can change the answer.
static bool waits_too_much(const struct reader *reader, uint64_t bytes_read)
{
	if (reader->stamped == reader->recording.passed.count)
		return false;
	uint64_t held = 0;
	CY_FOR_EACH(chunk, &reader->recording.passed)
		held += chunk->mapped ? 0 : chunk->size;
	return held > LARGE_ROUND && held / MOST_RATIO > bytes_read;
}

static void force_out(struct reader *reader)
{
	release(reader, UINT64_MAX);
	reader->forced_to = reader->order.newest;
}

static void finish_scanning(struct reader *reader)
{
	release(reader, UINT64_MAX);
	if (reader->disordered && !reader->outcome)
		reader->outcome = cy_error_damaged(
			"%s: some records were read out of order, since over %d MiB of inflated "
			"ones were waiting; samples may have the wrong names",
			reader->recording.parts.items[0].name, LARGE_ROUND >> 20);
}

// Damage ends one part; the others are still read, and all that waits is still delivered.
static void scan_on(struct reader *reader, struct slot *slot)
{
	struct cy_recording_part *part = &reader->recording.parts.items[reader->part];
	bool ended = false;
	reader->released_to = 0; // a damaged or late record may be earlier than those released
	struct cy_error *err = scan(reader, &part->stream, slot, &ended);
	slot->bytes_done = reader->earlier_parts_size + part->stream.offset;
	if (!err && !ended) {
		if (part->stream.zstd && !reader->order.merging &&
		    waits_too_much(reader, slot->bytes_done))
			force_out(reader);
		return;
	}
	reader->outcome = cy_error_first(reader->outcome, explain_end(reader, err));
	reader->earlier_parts_size += part->file.size;
	reader->part++;
	if (is_scanned(reader))
		finish_scanning(reader);
}

static struct cy_error *merge_on(struct reader *reader, struct slot *slot)
{
	struct record_vec *records = &slot->records;
	CY_TRY_ALLOC(record_vec_reserve(records, records->count + BATCH_RECORDS));
	records->count +=
		cy_order_take(&reader->order, records->items + records->count, BATCH_RECORDS);
	if (!reader->order.merging)
		reader->released_to = reader->order.limit;
	return NULL;
}

// Gives the batch those chunks in which no record waits any more.
static struct cy_error *retire_chunks(struct reader *reader, struct slot *slot)
{
	struct cy_chunk_vec *passed = &reader->recording.passed;
	for (; reader->stamped < passed->count; reader->stamped++)
		passed->items[reader->stamped].newest = reader->order.newest;
	size_t done = 0;
	while (done < passed->count &&
	       (passed->items[done].newest <= reader->released_to || !reader->order.waiting.count))
		done++;
	if (!done)
		return NULL;
	struct cy_chunk *retired = cy_chunk_vec_extend(&slot->last_used, done);
	CY_TRY_ALLOC(retired);
	memcpy(retired, passed->items, done * sizeof(*retired));
	reader->stamped = passed->count -= done;
	memmove(passed->items, passed->items + done, passed->count * sizeof(*retired));
	return NULL;
}

static void empty_slot(struct slot *slot)
{
	CY_FOR_EACH(chunk, &slot->last_used)
		cy_chunk_free(chunk);
	slot->last_used.count = slot->records.count = 0;
}

static bool is_ready(const struct reader *reader, const struct slot *slot)
{
	if (reader->recording.header.layout == CY_LAYOUT_PIPE && !reader->sampling)
		return false;
	// The next read of a live pipe may block, so what there is goes out first.
	bool is_live = !reader->recording.size && !reader->order.merging;
	return slot->records.count >= (is_live || slot->last_used.count ? 1 : BATCH_RECORDS);
}

// Leaves the slot empty at the end, or after a failure, which is then the reader's outcome.
static void fill(struct reader *reader, struct slot *slot)
{
	empty_slot(slot);
	struct cy_error *err = NULL;
	while (!err && !is_ready(reader, slot) && (reader->order.merging || !is_scanned(reader))) {
		if (reader->order.merging)
			err = merge_on(reader, slot);
		else
			scan_on(reader, slot);
		err = err ?: retire_chunks(reader, slot);
	}
	if (err) {
		reader->outcome = cy_error_first(err, reader->outcome);
		slot->records.count = 0;
	}
}

static void *fill_ahead(void *argument)
{
	struct reader *reader = argument;
	for (int slot; (slot = cy_relay_claim(&reader->relay)) >= 0;) {
		fill(reader, &reader->slots[slot]);
		if (!reader->slots[slot].records.count)
			break;
		cy_relay_publish(&reader->relay);
	}
	cy_relay_close(&reader->relay);
	return NULL;
}

// Null at the end.
static const struct slot *next_slot(struct reader *reader)
{
	bool is_pipe = reader->recording.header.layout == CY_LAYOUT_PIPE;
	bool first = !reader->started;
	reader->started = true;
	if (first && !is_pipe && reader->recording.size >= SMALLEST_FOR_THREAD)
		reader->threaded = cy_relay_start(&reader->relay, SLOTS, fill_ahead, reader);
	if (!reader->threaded) {
		if (!first || !is_pipe) // opening a pipe filled its first batch
			fill(reader, &reader->slots[0]);
		return reader->slots[0].records.count ? &reader->slots[0] : NULL;
	}
	if (!first)
		cy_relay_release(&reader->relay);
	int slot = cy_relay_take(&reader->relay);
	if (slot >= 0)
		return &reader->slots[slot];
	cy_relay_stop(&reader->relay);
	reader->threaded = false;
	return NULL;
}

static struct cy_error *next_batch(struct cy_source *source, struct cy_batch *ret)
{
	struct reader *reader = CY_CONTAINER_OF(source, struct reader, source);
	const struct slot *slot = next_slot(reader);
	*ret = (struct cy_batch){ .bytes_total = reader->recording.size };
	if (!slot)
		return CY_STEAL(reader->outcome);
	ret->items = slot->records.items;
	ret->count = slot->records.count;
	ret->bytes_done = slot->bytes_done;
	return NULL;
}

static void destroy(struct cy_source *source)
{
	struct reader *reader = CY_CONTAINER_OF(source, struct reader, source);
	if (reader->threaded)
		cy_relay_stop(&reader->relay);
	for (struct slot *slot = reader->slots; slot < reader->slots + SLOTS; slot++) {
		empty_slot(slot);
		cy_chunk_vec_deinit(&slot->last_used);
		record_vec_deinit(&slot->records);
	}
	cy_error_destroy(reader->outcome);
	cy_order_deinit(&reader->order);
	cy_recording_deinit(&reader->recording);
	free(reader);
}

static struct cy_error *preview(struct cy_source *source, struct cy_previewer *previewer)
{
	return cy_recording_preview(&CY_CONTAINER_OF(source, struct reader, source)->recording,
				    previewer);
}

static void shed(struct cy_source *source)
{
	cy_recording_shed(&CY_CONTAINER_OF(source, struct reader, source)->recording);
}

static struct cy_error *read_pipe_header(struct reader *reader)
{
	fill(reader, &reader->slots[0]);
	if (reader->recording.header.events.count)
		return NULL;
	return cy_error_new("cannot read %s: it ends before it describes any event",
			    reader->recording.parts.items[0].name);
}

struct cy_error *cy_recording_open(const char *path, struct cy_source **ret)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	CY_TRY_ALLOC(reader);
	reader->source = (struct cy_source){ .header = &reader->recording.header,
					     .next = next_batch,
					     .destroy = destroy };
	CY_AUTO(cy_source) *source = &reader->source;
	CY_TRY(cy_recording_init(&reader->recording, path));
	if (source->header->layout == CY_LAYOUT_PIPE)
		CY_TRY(read_pipe_header(reader));
	else
		CY_TRY(cy_recording_describe_traces(&reader->recording));
	if (reader->recording.size) {
		source->preview = preview;
		source->shed = shed;
	}
	*ret = CY_STEAL(source);
	return NULL;
}
