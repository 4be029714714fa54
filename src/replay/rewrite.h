// The rewriter replays a source and gives out each of its records, in time order. A sample with a
// stack dump comes out with an ordinary call chain instead, and says in its `misc` why that ends.
// All else comes out as it went in, in the source's byte order.
#pragma once

#include "replay/replay.h"

enum {
	CY_DEEPEST_REWRITTEN_STACK = 4096
};

// Callers embed this in their own state.
struct cy_rewrite_sink {
	// The record is followed by its payload, if it has one.
	struct cy_error *(*keep)(struct cy_rewrite_sink *sink, const struct cy_record *record);
	// Each hit, with its stack. It may be null.
	struct cy_error *(*see)(struct cy_rewrite_sink *sink, struct cy_replay *replay,
				const struct cy_hit *hit, struct cy_stack stack);
	bool keeps_dumps; // samples come out as they went in, too
};

// How many stacks ended in each way.
struct cy_stack_tally {
	uint64_t ends[CY_STACK_END_COUNT];
};

struct cy_rewriter;

// The source must outlive the rewriter. The options' `max_stack` is not used.
struct cy_error *cy_rewriter_create(struct cy_source *source,
				    const struct cy_replay_options *options,
				    struct cy_rewriter **ret);
void cy_rewriter_destroy(struct cy_rewriter *rewriter);
CY_DEFINE_AUTO(cy_rewriter);

// After an error of kind CY_ERROR_DAMAGED, every whole record was given out.
struct cy_error *cy_rewriter_run(struct cy_rewriter *rewriter, struct cy_rewrite_sink *sink);
struct cy_replay *cy_rewriter_replay(const struct cy_rewriter *rewriter);
// How the dumps that were replaced so far ended.
struct cy_stack_tally cy_rewriter_tally(const struct cy_rewriter *rewriter);

static inline bool cy_attr_has_dumps(const struct cy_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_STACK_USER;
}

// Makes an attr describe its rewritten samples.
void cy_rewrite_attr(struct cy_attr *attr);

// A sample's dump, with the size before it and the filled size after it, as offsets in the body.
struct cy_dump_extent {
	size_t start, end;
};

struct cy_dump_extent cy_dump_extent_of(const struct cy_record *record,
					const struct cy_sample *sample);

// Gives an empty header the recorded events and the features of another.
struct cy_error *cy_header_copy(struct cy_header *to, const struct cy_header *from);

static inline const void *cy_record_bytes(const struct cy_record *record)
{
	return record->body.at - CY_RECORD_HEADER_SIZE;
}
