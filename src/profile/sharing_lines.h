// The second half of c2c: from the accesses of one contended line to its rows and its verdict.
#pragma once

#include "profile/sharing.h"

// Accesses that differ in nothing but their latency.
struct cy_access_group {
	const struct cy_access *like;
	uint64_t samples, latency;
};

struct cy_access_groups {
	struct cy_access_group *items;
	size_t count;
};

struct cy_line_study {
	struct cy_sharing *sharing;
	const struct cy_replay *replay;
	const struct cy_recorded_nodes *nodes;
	struct cy_shared_line *line;
};

// The groups are the line's. This sorts them, by offset first.
struct cy_error *cy_line_find_rows(const struct cy_line_study *study,
				   struct cy_access_groups groups);
// The groups must be in order of offset.
struct cy_error *cy_line_find_verdict(const struct cy_line_study *study,
				      struct cy_access_groups groups);

// Keeps the distinct ones of some numbers in the arena.
struct cy_error *cy_numbers_keep(struct cy_arena *arena, struct cy_int_vec *numbers,
				 struct cy_numbers *ret);
