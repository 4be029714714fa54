// A stream cuts bytes into whole records, in the order in which they were written, and inflates
// the compressed ones on the way. The bytes are a file's contents, or come from a descriptor.
//
// Records are not copied, so their memory must stay until they have been used. The stream keeps it
// in chunks and hands each over once it has moved past it; the owner frees it when it can.
#pragma once

#include <zstd.h>

#include "abi/record.h"
#include "base/file.h"

struct cy_chunk {
	uint8_t *bytes;
	size_t size;
	bool mapped;	 // part of a mapped file: to free it is to let its pages go
	uint64_t newest; // for the owner: no record in it is later than this
};

CY_DEFINE_VEC(cy_chunk_vec, struct cy_chunk);

void cy_chunk_free(const struct cy_chunk *chunk);

// Bytes that have arrived in a chunk and are not yet cut into records.
struct cy_window {
	struct cy_chunk chunk;
	const uint8_t *at;
	size_t left;
};

struct cy_stream {
	struct cy_chunk_vec *passed; // where chunks are handed over
	bool swapped;
	int fd;			 // -1 for a file
	const uint8_t *file_end; // of a file's records
	uint64_t offset;	 // of the next record that is not inside a compressed one
	struct cy_window plain;

	ZSTD_DStream *zstd;
	ZSTD_inBuffer compressed;
	bool inflating; // the decoder may have more to give
	struct cy_window inflated;
};

void cy_stream_init_file(struct cy_stream *stream, const struct cy_file *file,
			 struct cy_cursor records, struct cy_chunk_vec *passed);
void cy_stream_init_pipe(struct cy_stream *stream, int fd, bool swapped, uint64_t offset,
			 struct cy_chunk_vec *passed);
void cy_stream_deinit(struct cy_stream *stream);

struct cy_error *cy_stream_next_slowly(struct cy_stream *stream, const void **ret);

// Sets *ret to the next record, or to null at the end.
CY_INLINE struct cy_error *cy_stream_next(struct cy_stream *stream, const void **ret)
{
	struct cy_window *window = stream->inflating ? &stream->inflated : &stream->plain;
	if (CY_LIKELY(window->left >= CY_RECORD_HEADER_SIZE)) {
		struct cy_record record = cy_record_at(window->at, stream->swapped);
		if (CY_LIKELY(record.type < CY_RECORD_FIRST_OF_RECORDER &&
			      record.size <= window->left &&
			      record.size >= CY_RECORD_HEADER_SIZE)) {
			// Each record's size leads to the next, so no miss would overlap another.
			for (size_t line = 0; line < CY_MIN(record.size, 512U); line += 64)
				__builtin_prefetch(window->at + 2048 + line);
			*ret = window->at;
			window->at += record.size;
			window->left -= record.size;
			stream->offset += stream->inflating ? 0 : record.size;
			return NULL;
		}
	}
	return cy_stream_next_slowly(stream, ret);
}
