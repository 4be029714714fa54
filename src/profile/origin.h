// An origin is what one input of a profile was: a recording, or a file of imported text.
#pragma once

#include "base/intern.h"
#include "perfdata/header.h"

// Texts are printable, and empty if not known.
struct cy_origin {
	const char *path; // as the user gave it
	const char *host, *command, *cpu, *kernel, *arch;
	const char *damage;		// why a part or all of it could not be read; else null
	uint64_t first_time, last_time; // of the samples counted, on the clock of the key `time`
	// What turns a sample's own time into nanoseconds since 1970. Unless `has_wall_clock`, it
	// is a guess from the file's date, or 0.
	uint64_t clock_offset;
	bool has_wall_clock;
	uint64_t samples, lost_samples;
};

CY_DEFINE_VEC(cy_origin_vec, struct cy_origin);

// Sets the texts but `path` and `damage`, and the clock.
struct cy_error *cy_origin_describe(struct cy_origin *origin, const struct cy_header *header,
				    struct cy_strings *strings);
// Makes `strings` the owner of its texts, and makes those that are null empty.
struct cy_error *cy_origin_adopt(struct cy_origin *origin, struct cy_strings *strings);
// Widens the times to hold one more.
static inline void cy_origin_cover(struct cy_origin *origin, uint64_t time)
{
	origin->first_time = origin->samples ? CY_MIN(origin->first_time, time) : time;
	origin->last_time = CY_MAX(origin->last_time, time);
}
