// The binaries that a recording depends on. Both calls append to the vector; the paths belong to
// the header or the replay.
#pragma once

#include "replay/replay.h"

struct cy_binary {
	struct cy_build_id id;
	const char *path;
};

CY_DEFINE_VEC(cy_binary_vec, struct cy_binary);

// Those in the header's table of build ids, sorted by path, each once.
struct cy_error *cy_binaries_listed(const struct cy_header *header, struct cy_binary_vec *binaries);
// The same for those that a sample or a frame of its stack fell in. It runs the replay.
struct cy_error *cy_binaries_hit(struct cy_replay *replay, struct cy_binary_vec *binaries);
