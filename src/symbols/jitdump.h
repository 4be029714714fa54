// The jit-PID.dump in which a JIT compiler logs its code: a header, then records with times, in the
// writer's byte order. The last record may be cut, as the writer may be running or have been
// killed.
#pragma once

#include "base/cursor.h"

struct cy_jitdump {
	struct cy_cursor rest;
	size_t size;
	uint64_t time;	    // of the header; some compilers take it from another clock
	bool counts_cycles; // times are those of the processor's counter, not CLOCK_MONOTONIC
};

// Code that was loaded, or moved.
struct cy_jitdump_code {
	uint64_t time;
	uint64_t address, size;
	uint64_t index; // a move has that of its load
	bool moved;
	// Of a load: where the copy of its code is in the file, and its name.
	uint64_t offset;
	struct cy_text name;
};

// False if the bytes do not start with the header of a jitdump.
bool cy_jitdump_init(struct cy_jitdump *dump, struct cy_text bytes);
// False after the last whole record. Records of other kinds and malformed ones are passed over.
bool cy_jitdump_next(struct cy_jitdump *dump, struct cy_jitdump_code *ret);

// Where the next record starts, from which a longer copy of the file can be read on.
static inline size_t cy_jitdump_position(const struct cy_jitdump *dump)
{
	return dump->size - dump->rest.left;
}
