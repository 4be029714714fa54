// The SPE streams of a recording, merged. Each has a queue of buffers and is decoded one record
// ahead, and a heap keeps the stream whose record is the earliest on top. Records of equal time,
// and so all those of a trace without timestamps, come in the order of their buffers.
#pragma once

#include "perfdata/spe_sample.h"

struct cy_spe_buffer {
	struct cy_cursor bytes;
	void *copy;	 // what `bytes` points into, if the buffer owns it
	uint64_t number; // in the order of arrival
};

CY_DEFINE_VEC(cy_spe_buffer_vec, struct cy_spe_buffer);

struct cy_aux_stream {
	uint64_t time; // of the decoder's record: its own, or else that of the one before
	uint64_t buffer_number;
	struct cy_spe_decoder decoder;
	struct cy_spe_buffer_vec buffers;
	size_t used; // how many of them the decoder has left behind
	int32_t tid, cpu;
	struct cy_spe_sources sources;
	uint64_t passed_over; // for the caller: records since the last that it kept
};

CY_DEFINE_VEC(cy_aux_stream_vec, struct cy_aux_stream *);
CY_DEFINE_MAP(cy_aux_stream_map, uint64_t, struct cy_aux_stream *, cy_hash_integer,
	      cy_equal_integer);

// Set `header`, `clock` and `timed`, and zero the rest.
struct cy_spe_streams {
	const struct cy_header *header;
	struct cy_spe_clock clock;
	bool timed;

	struct cy_arena arena;
	struct cy_aux_stream_map by_index;
	struct cy_aux_stream_vec heap; // those that have a record
	uint64_t buffer_count;
	uint64_t bytes_used;
	struct cy_spe_damage damage;
};

void cy_spe_streams_deinit(struct cy_spe_streams *streams);

// Unless the bytes last as long as the streams, they are copied.
struct cy_error *cy_spe_streams_add(struct cy_spe_streams *streams, const struct cy_auxtrace *trace,
				    bool lasting);

// The stream with the earliest record, or null if all that was added is used up.
CY_INLINE struct cy_aux_stream *cy_spe_streams_first(const struct cy_spe_streams *streams)
{
	return streams->heap.count ? streams->heap.items[0] : NULL;
}

// Moves on from that record.
void cy_spe_streams_step(struct cy_spe_streams *streams);
// The number of the oldest buffer that is not used up, or else of the next to be added.
uint64_t cy_spe_streams_oldest(const struct cy_spe_streams *streams);
// Counts the records that the streams end in the middle of.
void cy_spe_streams_finish(struct cy_spe_streams *streams);
