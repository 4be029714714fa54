// The first half of c2c: one pass over a recording. Whether a cache line is contended may show only
// in the last sample, and most never are. So an access is just noted, and only a contended load
// pays for a place in the table of lines.
#pragma once

#include "profile/filter.h"
#include "profile/frames.h"
#include "profile/sharing_counters.h"

// A place in memory, the same for every process that can reach it.
struct cy_memory_place {
	uint64_t offset; // in the mapped file, or else the address
	uint32_t owner;	 // the process of private memory, or else the object's id plus 1, or 0
	uint16_t mode;
	bool is_private;
};

struct cy_access {
	struct cy_memory_place place;
	uint64_t ip, physical;
	uint32_t kind, latency;
	uint32_t code, variable; // frames; the second is 0 without a symbol
	uint32_t into_function;
	int32_t pid, tid, cpu;
};

struct cy_contended_line {
	struct cy_memory_place place;
	uint64_t address;   // as the first to contend for it saw it
	const char *object; // null if nothing was mapped there
};

static inline uint64_t cy_hash_memory_place(struct cy_memory_place place)
{
	return cy_hash_mix((uint64_t)place.owner << 32, place.offset);
}

static inline bool cy_equal_memory_place(struct cy_memory_place a, struct cy_memory_place b)
{
	return a.offset == b.offset && a.owner == b.owner && a.mode == b.mode &&
	       a.is_private == b.is_private;
}

CY_DEFINE_VEC(cy_access_vec, struct cy_access);
CY_DEFINE_VEC(cy_contended_line_vec, struct cy_contended_line);
CY_DEFINE_MAP(cy_line_map, struct cy_memory_place, uint32_t, cy_hash_memory_place,
	      cy_equal_memory_place);

// Set `line_size`, a power of two, and `frames`, and zero the rest.
struct cy_access_log {
	uint64_t line_size;
	struct cy_frames *frames;
	struct cy_access_counts totals;
	struct cy_access_vec accesses; // the loads and stores that have an address
	struct cy_contended_line_vec lines;
	struct cy_line_map line_numbers; // plus 1
};

// After an error of kind CY_ERROR_DAMAGED, the log holds every whole sample.
struct cy_error *cy_access_log_fill(struct cy_access_log *log, struct cy_replay *replay,
				    const struct cy_filter *filter);
void cy_access_log_deinit(struct cy_access_log *log);

static inline struct cy_memory_place cy_access_log_line_start(const struct cy_access_log *log,
							      struct cy_memory_place place)
{
	place.offset &= ~(log->line_size - 1);
	return place;
}

// The number of the access's line plus 1, or 0 if nobody contended for that line.
static inline uint32_t cy_access_log_line_of(const struct cy_access_log *log,
					     const struct cy_access *access)
{
	const uint32_t *number =
		cy_line_map_find(&log->line_numbers, cy_access_log_line_start(log, access->place));
	return number ? *number : 0;
}
