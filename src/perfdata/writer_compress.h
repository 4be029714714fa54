// Turns records into COMPRESSED records, the kind that perf 6.1 reads as well as later ones. All of
// them together are one zstd frame.
#pragma once

#include <zstd.h>

#include "base/out.h"

enum {
	CY_HIGHEST_COMPRESSION = 22
};

// Zeroed, it is not in use.
struct cy_compressor {
	ZSTD_CCtx *zstd;
	int level;
	struct cy_out frame;   // its bytes since the last flush
	size_t unflushed;      // how much was put in to make those
	struct cy_out records; // ready to be written; the caller empties it
	uint64_t bytes_in, bytes_out;
};

struct cy_error *cy_compressor_init(struct cy_compressor *compressor, int level);
void cy_compressor_deinit(struct cy_compressor *compressor);

struct cy_error *cy_compressor_add(struct cy_compressor *compressor, const void *bytes,
				   size_t size);
// Afterwards, all that was added can be had back from the records.
struct cy_error *cy_compressor_flush(struct cy_compressor *compressor);
void cy_compressor_encode_feature(const struct cy_compressor *compressor, struct cy_out *out);
