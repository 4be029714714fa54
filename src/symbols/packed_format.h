// The layout of the packed section, which docs/pack.md describes: a preamble, four tables of rows,
// and the strings. It is little-endian whatever the recording is. In a row, a string is an offset
// into the strings, where 0 is the empty one, and a function is its row's number plus 1, or 0.
#pragma once

#include <lzma.h>

#include "symbols/object.h"

enum {
	CY_PACKED_VERSION = 1
};

// "CYPACKED"
#define CY_PACKED_MAGIC UINT64_C(0x44454b4341505943)

struct cy_packed_preamble {
	uint64_t magic;
	uint32_t version;
	uint32_t checksum; // of all that follows
};

struct cy_packed_counts {
	uint32_t objects, places, functions, frames, string_bytes, reserved;
};

struct cy_packed_object_row {
	uint64_t address;
	uint32_t path, name;
	int32_t pid;
	uint32_t first_place, place_count; // by rising offset
	uint8_t kind, build_id_size, reserved[6];
	uint8_t build_id[CY_BUILD_ID_MAX];
};

struct cy_packed_place_row {
	uint64_t offset;
	uint32_t function;
	uint32_t first_frame, frame_count, reserved;
};

struct cy_packed_function_row {
	uint64_t start, end;
	uint32_t name, plain_name;
	uint32_t inlined, reserved;
};

struct cy_packed_frame_row {
	uint32_t function, file, line, discriminator;
};

_Static_assert(sizeof(struct cy_packed_object_row) == 56 &&
		       sizeof(struct cy_packed_place_row) == 24 &&
		       sizeof(struct cy_packed_function_row) == 32,
	       "the rows are part of the file format");

_Static_assert(CY_OBJECT_KERNEL == 2 && CY_OBJECT_JIT == 5, "and so are the kinds of object");

static inline uint32_t cy_packed_checksum(const void *bytes, size_t size)
{
	return lzma_crc32(bytes, size, 0);
}
