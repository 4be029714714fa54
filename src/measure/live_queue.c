#include "measure/live_queue.h"

#include "measure/times.h"
#include "replay/rewrite.h"

enum {
	BATCH_RECORDS = 1024,
	// Small rings make rounds of a few samples, each of which must not take up a block.
	SHORTEST_FILLING_NS = 20 * 1000 * 1000,
};

void cy_live_queue_flush(struct cy_live_queue *queue)
{
	if (!queue->filling.size)
		return;
	int slot = cy_relay_claim(&queue->relay);
	if (slot < 0) {
		queue->filling.size = 0;
		return;
	}
	queue->slots[slot] = queue->filling;
	queue->filling = (struct cy_live_block){ 0 };
	queue->sent_ns = cy_now();
	cy_relay_publish(&queue->relay);
}

// Null if memory runs out.
static uint8_t *take_room(struct cy_live_queue *queue, size_t size)
{
	struct cy_live_block *block = &queue->filling;
	if (size > CY_LIVE_BLOCK_SIZE - block->size)
		cy_live_queue_flush(queue);
	if (!block->bytes && !(block->bytes = malloc(CY_LIVE_BLOCK_SIZE)))
		return NULL;
	block->size += size;
	return block->bytes + block->size - size;
}

// The kernel leaves room for a whole dump, of which most stacks fill a small part.
static struct cy_error *add_trimmed(struct cy_live_queue *queue, const struct cy_record *record,
				    const struct cy_sample *sample)
{
	struct cy_dump_extent dump = cy_dump_extent_of(record, sample);
	uint64_t filled = sample->user_stack.left, kept = CY_ALIGN_UP(filled, sizeof(uint64_t));
	size_t tail_size = record->body.left - dump.end;
	size_t size = CY_RECORD_HEADER_SIZE + dump.start + (kept ? 2 : 1) * sizeof(uint64_t) +
		      kept + tail_size;
	struct perf_event_header header = { record->type, record->misc, (uint16_t)size };
	uint8_t *at = take_room(queue, size);
	CY_TRY_ALLOC(at);
	at = mempcpy(at, &header, sizeof(header));
	at = mempcpy(at, record->body.at, dump.start);
	at = mempcpy(at, &kept, sizeof(kept));
	if (kept)
		at = mempcpy(mempcpy(at, sample->user_stack.at, kept), &filled, sizeof(filled));
	memcpy(at, record->body.at + dump.end, tail_size);
	return NULL;
}

struct cy_error *cy_live_queue_add(struct cy_live_queue *queue, const struct cy_record *record)
{
	const struct cy_event *event = record->type == PERF_RECORD_SAMPLE
					       ? cy_header_event_of(queue->source.header, record)
					       : NULL;
	struct cy_sample sample = { 0 };
	if (event && cy_attr_has_dumps(&event->attr) &&
	    cy_sample_decode(&sample, &event->attr, record, &queue->scratch))
		return add_trimmed(queue, record, &sample);
	uint8_t *at = take_room(queue, record->size);
	CY_TRY_ALLOC(at);
	memcpy(at, cy_record_bytes(record), record->size);
	return NULL;
}

struct cy_error *cy_live_queue_end_round(struct cy_live_queue *queue)
{
	struct perf_event_header mark = { .type = CY_RECORD_FINISHED_ROUND, .size = sizeof(mark) };
	struct cy_record record = cy_record_at(&mark, false);
	CY_TRY(cy_live_queue_add(queue, &record));
	if (cy_now() - queue->sent_ns >= SHORTEST_FILLING_NS)
		cy_live_queue_flush(queue);
	return NULL;
}

static uint64_t time_of(const struct cy_header *header, const struct cy_record *record)
{
	if (record->type >= CY_RECORD_FIRST_OF_RECORDER)
		return 0;
	const struct cy_event *event = cy_header_event_of(header, record);
	return event && event->attr.sample_id_all ? cy_record_field(record, event->time_place) : 0;
}

// Every ring was emptied once since the round before, so nothing from before that can follow. The
// mark is passed on only if it would not follow another.
static struct cy_error *finish_round(struct cy_live_queue *queue, const void *mark)
{
	cy_order_release(&queue->order, queue->safe_time);
	queue->safe_time = queue->order.newest;
	if (queue->round_has_records || queue->batch.count)
		CY_TRY_ALLOC(cy_live_record_vec_push(&queue->batch, mark));
	queue->round_has_records = false;
	return NULL;
}

// Scans the newest block up to its end, or that of a round.
static struct cy_error *scan(struct cy_live_queue *queue, struct cy_live_block *block)
{
	queue->released_to = 0; // a late record may be earlier than those released
	while (queue->scanned < block->size && !queue->order.merging) {
		const void *bytes = block->bytes + queue->scanned;
		struct cy_record record = cy_record_at(bytes, false);
		uint64_t time = time_of(queue->source.header, &record);
		queue->scanned += record.size;
		block->newest = CY_MAX(block->newest, time);
		if (record.type == CY_RECORD_FINISHED_ROUND)
			CY_TRY(finish_round(queue, bytes));
		else
			CY_TRY_ALLOC(time ? cy_order_add(&queue->order, time, bytes)
					  : cy_live_record_vec_push(&queue->batch, bytes));
	}
	return NULL;
}

static struct cy_error *merge(struct cy_live_queue *queue)
{
	struct cy_live_record_vec *batch = &queue->batch;
	CY_TRY_ALLOC(cy_live_record_vec_reserve(batch, BATCH_RECORDS));
	batch->count = cy_order_take(&queue->order, batch->items, BATCH_RECORDS);
	queue->round_has_records |= batch->count > 0;
	if (!queue->order.merging)
		queue->released_to = queue->order.limit;
	return NULL;
}

// The newest block stays, since it may not be scanned to its end.
static void free_used_blocks(struct cy_live_queue *queue)
{
	struct cy_live_block_vec *held = &queue->held;
	size_t used = 0;
	while (used + 1 < held->count && held->items[used].newest <= queue->released_to)
		free(held->items[used++].bytes);
	if (used)
		memmove(held->items, held->items + used,
			(held->count -= used) * sizeof(*held->items));
}

static struct cy_error *receive(struct cy_live_queue *queue)
{
	int slot = cy_relay_take(&queue->relay);
	if (slot < 0) {
		queue->ended = true;
		cy_order_release(&queue->order, UINT64_MAX);
		return NULL;
	}
	CY_TRY_ALLOC(cy_live_block_vec_push(&queue->held, queue->slots[slot]));
	queue->slots[slot].bytes = NULL;
	queue->scanned = 0;
	cy_relay_release(&queue->relay);
	return NULL;
}

static struct cy_error *next_batch(struct cy_source *source, struct cy_batch *ret)
{
	struct cy_live_queue *queue = CY_CONTAINER_OF(source, struct cy_live_queue, source);
	struct cy_live_block_vec *held = &queue->held;
	queue->batch.count = 0;
	while (!queue->batch.count && (queue->order.merging || !queue->ended)) {
		free_used_blocks(queue);
		if (queue->order.merging)
			CY_TRY(merge(queue));
		else if (held->count && queue->scanned < held->items[held->count - 1].size)
			CY_TRY(scan(queue, &held->items[held->count - 1]));
		else
			CY_TRY(receive(queue));
	}
	*ret = (struct cy_batch){ .items = queue->batch.items, .count = queue->batch.count };
	return NULL;
}

void cy_live_queue_init(struct cy_live_queue *queue, struct cy_header *header)
{
	queue->source = (struct cy_source){ .header = header, .next = next_batch };
}

void cy_live_queue_deinit(struct cy_live_queue *queue)
{
	free(queue->filling.bytes);
	for (size_t i = 0; i < CY_LIVE_BLOCKS; i++)
		free(queue->slots[i].bytes);
	CY_FOR_EACH(block, &queue->held)
		free(block->bytes);
	cy_live_block_vec_deinit(&queue->held);
	cy_live_record_vec_deinit(&queue->batch);
	cy_order_deinit(&queue->order);
}
