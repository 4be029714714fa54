#include "perfdata/spe_streams.h"

void cy_spe_streams_deinit(struct cy_spe_streams *streams)
{
	CY_MAP_FOR_EACH(slot, &streams->by_index) {
		CY_FOR_EACH(buffer, &slot->value->buffers)
			free(buffer->copy);
		cy_spe_buffer_vec_deinit(&slot->value->buffers);
	}
	cy_aux_stream_map_deinit(&streams->by_index);
	cy_aux_stream_vec_deinit(&streams->heap);
	cy_arena_deinit(&streams->arena);
}

static void start_buffer(struct cy_aux_stream *stream)
{
	const struct cy_spe_buffer *buffer = &stream->buffers.items[stream->used];
	stream->buffer_number = buffer->number;
	cy_spe_decoder_feed(&stream->decoder, buffer->bytes);
}

// False if it was the last.
static bool leave_buffer(struct cy_spe_streams *streams, struct cy_aux_stream *stream)
{
	struct cy_spe_buffer_vec *buffers = &stream->buffers;
	struct cy_spe_buffer *buffer = &buffers->items[stream->used++];
	streams->bytes_used += buffer->bytes.left;
	free(CY_STEAL(buffer->copy));
	if (2 * stream->used >= buffers->count) {
		buffers->count -= stream->used;
		memmove(buffers->items, buffer + 1, buffers->count * sizeof(*buffer));
		stream->used = 0;
	}
	return buffers->count;
}

CY_INLINE bool decode_next(struct cy_spe_streams *streams, struct cy_aux_stream *stream)
{
	while (CY_UNLIKELY(!cy_spe_decoder_next(&stream->decoder, &streams->damage))) {
		if (!leave_buffer(streams, stream))
			return false;
		start_buffer(stream);
	}
	// With many streams, the processor cannot follow them all by itself.
	__builtin_prefetch(stream->decoder.bytes.at + 128);
	if (streams->timed && stream->decoder.record.timestamp)
		stream->time = cy_spe_clock_time(&streams->clock, stream->decoder.record.timestamp);
	return true;
}

CY_INLINE bool comes_before(const struct cy_aux_stream *a, const struct cy_aux_stream *b)
{
	return a->time != b->time ? a->time < b->time : a->buffer_number < b->buffer_number;
}

static struct cy_error *join_heap(struct cy_aux_stream_vec *heap, struct cy_aux_stream *stream)
{
	size_t at = heap->count;
	CY_TRY_ALLOC(cy_aux_stream_vec_push(heap, stream));
	for (; at && comes_before(stream, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = stream;
	return NULL;
}

void cy_spe_streams_step(struct cy_spe_streams *streams)
{
	struct cy_aux_stream **heap = streams->heap.items, *moving = heap[0];
	if (!decode_next(streams, moving))
		moving = heap[--streams->heap.count];
	size_t at = 0, count = streams->heap.count;
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
		if (!comes_before(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static struct cy_aux_stream *stream_of(struct cy_spe_streams *streams,
				       const struct cy_auxtrace *trace)
{
	struct cy_aux_stream **known = cy_aux_stream_map_find(&streams->by_index, trace->stream);
	if (known)
		return *known;
	struct cy_aux_stream *stream = CY_ARENA_NEW(&streams->arena, struct cy_aux_stream, 1);
	if (!stream || !cy_aux_stream_map_set(&streams->by_index, trace->stream, stream))
		return NULL;
	stream->tid = trace->tid;
	stream->cpu = trace->cpu;
	stream->sources = cy_spe_sources_of(cy_spe_core_of(streams->header, trace->cpu));
	return stream;
}

struct cy_error *cy_spe_streams_add(struct cy_spe_streams *streams, const struct cy_auxtrace *trace,
				    bool lasting)
{
	if (!trace->bytes.left)
		return NULL;
	struct cy_aux_stream *stream = stream_of(streams, trace);
	struct cy_spe_buffer *buffer =
		stream ? cy_spe_buffer_vec_extend(&stream->buffers, 1) : NULL;
	CY_TRY_ALLOC(buffer);
	*buffer =
		(struct cy_spe_buffer){ .bytes = trace->bytes, .number = streams->buffer_count++ };
	if (!lasting) {
		CY_TRY_ALLOC(buffer->copy = malloc(trace->bytes.left));
		buffer->bytes.at = memcpy(buffer->copy, trace->bytes.at, trace->bytes.left);
	}
	if (stream->buffers.count > 1)
		return NULL;
	start_buffer(stream);
	return decode_next(streams, stream) ? join_heap(&streams->heap, stream) : NULL;
}

uint64_t cy_spe_streams_oldest(const struct cy_spe_streams *streams)
{
	uint64_t oldest = streams->buffer_count;
	CY_FOR_EACH(stream, &streams->heap)
		oldest = CY_MIN(oldest, (*stream)->buffer_number);
	return oldest;
}

void cy_spe_streams_finish(struct cy_spe_streams *streams)
{
	CY_MAP_FOR_EACH(slot, &streams->by_index)
		cy_spe_decoder_finish(&slot->value->decoder, &streams->damage);
}
