// The binaries that a recording depends on. Both calls append to the vector; the paths belong to
// the header or the replay.
#pragma once

#include "replay/replay.h"

struct cy_dependency {
	struct cy_build_id id;
	const char *path;
};

CY_DEFINE_VEC(cy_dependency_vec, struct cy_dependency);

// Those in the header's table of build ids, sorted by path, each once.
struct cy_error *cy_dependencies_listed(const struct cy_header *header,
					struct cy_dependency_vec *binaries);
// The same for those that a sample or a frame of its stack fell in. It runs the replay.
struct cy_error *cy_dependencies_hit(struct cy_replay *replay, struct cy_dependency_vec *binaries);
