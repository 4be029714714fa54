// A census watches records go by and learns which binaries were sampled, so that a recording need
// not be read again at its end.
//
// Rings are not in time order, and sorting them would cost the recorder more than all else it does.
// So a sample only notes its pages, and pages are matched later, without regard to time, against
// all that their process and its ancestors ever mapped. That may name a binary too many.
#pragma once

#include "base/intern.h"
#include "perfdata/header.h"

struct cy_binary {
	const char *path; // interned
	enum cy_mode mode;
	struct cy_build_id id; // if its map had one; else the inode tells which file it was
	uint64_t inode;
	const char *held_at; // where to read it, if it may not be at its path
	bool is_jit;	     // a perf map or a jitdump, with an id that is made up
};

static inline uint64_t cy_hash_binary(struct cy_binary binary)
{
	return cy_hash_mix(cy_hash_pointer(binary.path), binary.inode);
}

static inline bool cy_equal_binaries(struct cy_binary a, struct cy_binary b)
{
	return a.path == b.path && a.inode == b.inode && cy_build_id_equal(&a.id, &b.id);
}

CY_DEFINE_VEC(cy_binary_vec, struct cy_binary);

struct cy_tally {
	uint64_t samples;
	uint64_t lost;	     // to full rings, as LOST records told
	uint64_t dropped;    // by the hardware, as LOST_SAMPLES records told
	uint64_t trace_gaps; // how often an AUX ring was full
	uint64_t first_time, last_time;
};

struct cy_census;

struct cy_error *cy_census_create(const struct cy_header *header, struct cy_census **ret);
void cy_census_destroy(struct cy_census *census);
CY_DEFINE_AUTO(cy_census);

// For samples that the census cannot see, as in a trace: any code that is mapped counts as sampled.
void cy_census_take_all_code(struct cy_census *census);

struct cy_error *cy_census_note(struct cy_census *census, const struct cy_record *record);
// For a record that will be noted only later: takes hold of a container's files now.
struct cy_error *cy_census_preview(struct cy_census *census, const struct cy_record *record);
// A container's files can be taken hold of only while it runs, so rings should be read this soon.
int cy_census_longest_sleep_ms(const struct cy_census *census);
// To be called after each pass over all rings.
void cy_census_end_round(struct cy_census *census);

struct cy_tally cy_census_tally(const struct cy_census *census);
// Appends each binary that a sample, a frame, a branch or a data address fell in. The paths live as
// long as the census.
struct cy_error *cy_census_sampled(struct cy_census *census, struct cy_binary_vec *binaries);
