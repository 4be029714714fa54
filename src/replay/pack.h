// Packing rewrites a recording to stand alone: its stack dumps become call chains, and a feature
// section holds the names and lines of the addresses that were hit. The result is always a file.
#pragma once

#include "replay/replay.h"
#include "symbols/packed_builder.h"

struct cy_pack_result {
	uint64_t bytes;
	struct cy_packed_totals names;
	// Why the input holds more than the output, or null. One that was replaced is then kept
	// as NAME.old.
	const char *shortfall;
	bool written, in_place;
};

// The two paths may name one file, which is replaced only once its successor is whole and on disk.
// After an error of kind CY_ERROR_DAMAGED, every whole record was packed.
struct cy_error *cy_pack_recording(const char *input, const char *output,
				   const struct cy_replay_options *options,
				   struct cy_pack_result *ret);
