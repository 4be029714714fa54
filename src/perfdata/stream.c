#include "perfdata/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

enum {
	CHUNK_SIZE = 2 << 20,
	// Only a trace's record can be longer, and traces shrink far less than this.
	LONG_RECORD = 32 << 20,
	MOST_RATIO = 256,
};

void cy_chunk_free(const struct cy_chunk *chunk)
{
	if (!chunk->mapped) {
		free(chunk->bytes);
		return;
	}
	// A page shared with a neighbour may go too: touching it again reads it back.
	size_t slack = (uintptr_t)chunk->bytes % (size_t)getpagesize();
	madvise(chunk->bytes - slack, chunk->size + slack, MADV_DONTNEED);
}

void cy_stream_init_file(struct cy_stream *stream, const struct cy_file *file,
			 struct cy_cursor records, struct cy_chunk_vec *passed)
{
	uint64_t offset = (uint64_t)(records.at - (const uint8_t *)file->bytes);
	cy_stream_init_pipe(stream, -1, records.swapped, offset, passed);
	stream->file_end = records.at + records.left;
	stream->plain.at = records.at;
	// A file that was read into memory has no pages to let go, so it needs no chunks.
	stream->plain.left = file->mapped ? 0 : records.left;
}

void cy_stream_init_pipe(struct cy_stream *stream, int fd, bool swapped, uint64_t offset,
			 struct cy_chunk_vec *passed)
{
	*stream = (struct cy_stream){
		.passed = passed, .swapped = swapped, .fd = fd, .offset = offset
	};
}

void cy_stream_deinit(struct cy_stream *stream)
{
	cy_chunk_free(&stream->plain.chunk);
	cy_chunk_free(&stream->inflated.chunk);
	ZSTD_freeDStream(stream->zstd);
}

static bool pass_chunk(struct cy_stream *stream, const struct cy_window *window)
{
	return !window->chunk.size || cy_chunk_vec_push(stream->passed, window->chunk);
}

static size_t room_in(const struct cy_window *window)
{
	if (!window->chunk.bytes)
		return 0;
	return window->chunk.size - (size_t)(window->at - window->chunk.bytes) - window->left;
}

// Where the chunk is full, moves the start of a record to a new one. That doubles for a long
// payload, so memory follows the bytes that arrive and not a size that the input claims.
static struct cy_error *make_room(struct cy_stream *stream, struct cy_window *window)
{
	if (room_in(window))
		return NULL;
	size_t size = CY_MAX((size_t)CHUNK_SIZE, 2 * window->left);
	CY_AUTO_FREE uint8_t *bytes = malloc(size);
	CY_TRY_ALLOC(bytes && pass_chunk(stream, window));
	if (window->left)
		memcpy(bytes, window->at, window->left);
	window->at = bytes;
	window->chunk = (struct cy_chunk){ .bytes = CY_STEAL(bytes), .size = size };
	return NULL;
}

static struct cy_error *slide_over_file(struct cy_stream *stream)
{
	struct cy_window *window = &stream->plain;
	size_t rest = (size_t)(stream->file_end - window->at);
	if (rest == window->left)
		return NULL;
	if (window->chunk.bytes)
		window->chunk.size = (size_t)(window->at - window->chunk.bytes);
	CY_TRY_ALLOC(pass_chunk(stream, window));
	window->left = CY_MIN(rest, 2 * window->left + CHUNK_SIZE);
	window->chunk = (struct cy_chunk){ (uint8_t *)window->at, window->left, .mapped = true };
	return NULL;
}

// Adds bytes to the plain window, or none at the end of the input.
static struct cy_error *read_more(struct cy_stream *stream)
{
	if (stream->fd < 0)
		return slide_over_file(stream);
	struct cy_window *window = &stream->plain;
	CY_TRY(make_room(stream, window));
	ssize_t size = TEMP_FAILURE_RETRY(
		read(stream->fd, (uint8_t *)window->at + window->left, room_in(window)));
	if (size < 0)
		return cy_error_system(errno, "cannot read on");
	window->left += (size_t)size;
	return NULL;
}

static struct cy_error *inflate_more(struct cy_stream *stream)
{
	struct cy_window *window = &stream->inflated;
	if (window->left >= LONG_RECORD && window->left / MOST_RATIO > stream->offset)
		return cy_error_damaged("a compressed record before offset %" PRIu64
					" is over %d MiB, and over %d times the data that holds it",
					stream->offset, LONG_RECORD >> 20, MOST_RATIO);
	CY_TRY(make_room(stream, window));
	ZSTD_outBuffer out = { (uint8_t *)window->at + window->left, room_in(window), 0 };
	size_t result = ZSTD_decompressStream(stream->zstd, &out, &stream->compressed);
	if (ZSTD_isError(result))
		return cy_error_damaged("the compressed data before offset %" PRIu64
					" is damaged (%s)",
					stream->offset, ZSTD_getErrorName(result));
	window->left += out.pos;
	stream->inflating = out.pos || stream->compressed.pos < stream->compressed.size;
	return NULL;
}

// All of a stream's payloads are one zstd frame, which is never closed and is cut anywhere.
static struct cy_error *start_inflating(struct cy_stream *stream, struct cy_record record)
{
	uint64_t size = record.type == CY_RECORD_COMPRESSED2 ? cy_cursor_u64(&record.body)
							     : record.body.left;
	const void *payload = cy_cursor_bytes(&record.body, size);
	if (record.body.failed)
		return cy_error_damaged("the compressed record at offset %" PRIu64 " is damaged",
					stream->offset - record.size);
	if (!stream->zstd)
		CY_TRY_ALLOC(stream->zstd = ZSTD_createDStream());
	stream->compressed = (ZSTD_inBuffer){ payload, size, 0 };
	stream->inflating = true;
	return NULL;
}

// Two records are followed by bytes that their own size leaves out.
static uint64_t payload_size(struct cy_record record)
{
	if (record.type == CY_RECORD_TRACING_DATA)
		return cy_cursor_u32(&record.body);
	return record.type == CY_RECORD_AUXTRACE ? cy_cursor_u64(&record.body) : 0;
}

// Takes the window's next record, with its payload, if it has arrived whole; else sets *ret to
// null.
static struct cy_error *take_record(struct cy_stream *stream, struct cy_window *window,
				    const void **ret)
{
	*ret = NULL;
	if (window->left < CY_RECORD_HEADER_SIZE)
		return NULL;
	struct cy_record record = cy_record_at(window->at, stream->swapped);
	if (record.size < CY_RECORD_HEADER_SIZE)
		return cy_error_damaged("the record at offset %" PRIu64
					" has the impossible size %u",
					stream->offset, record.size);
	if (record.size > window->left || payload_size(record) > window->left - record.size)
		return NULL;
	size_t size = record.size + payload_size(record);
	*ret = window->at;
	window->at += size;
	window->left -= size;
	stream->offset += window == &stream->plain ? size : 0;
	return NULL;
}

static struct cy_error *next_inflated(struct cy_stream *stream, const void **ret)
{
	while (stream->inflating) {
		CY_TRY(take_record(stream, &stream->inflated, ret));
		if (*ret)
			break;
		CY_TRY(inflate_more(stream));
	}
	return NULL;
}

static struct cy_error *next_plain(struct cy_stream *stream, const void **ret)
{
	for (;;) {
		CY_TRY(take_record(stream, &stream->plain, ret));
		if (*ret)
			return NULL;
		size_t had = stream->plain.left;
		CY_TRY(read_more(stream));
		if (stream->plain.left > had)
			continue;
		if (had || stream->inflated.left)
			return cy_error_damaged("its last record, at offset %" PRIu64
						", is incomplete",
						stream->offset);
		return NULL;
	}
}

struct cy_error *cy_stream_next_slowly(struct cy_stream *stream, const void **ret)
{
	for (;;) {
		*ret = NULL;
		CY_TRY(next_inflated(stream, ret));
		if (*ret)
			return NULL;
		CY_TRY(next_plain(stream, ret));
		if (!*ret)
			return NULL;
		struct cy_record record = cy_record_at(*ret, stream->swapped);
		if (record.type != CY_RECORD_COMPRESSED && record.type != CY_RECORD_COMPRESSED2)
			return NULL;
		CY_TRY(start_inflating(stream, record));
	}
}
