// What lets a report be right after a rebuild: the build ids of the sampled binaries, and the
// binaries themselves, in the cache.
#pragma once

#include "base/warnings.h"
#include "measure/census.h"

#define CY_KERNEL_PATH "[kernel.kallsyms]"

// The id of the running kernel or of a "[module]", by the path of its map. Empty if it has none.
struct cy_build_id cy_kernel_object_id(const char *path);

// Leaves each build once, with its id, in order of path: the kernel's is added, and binaries whose
// id cannot be learnt are dropped.
struct cy_error *cy_binaries_identify(struct cy_binary_vec *binaries);
// The recording is whole without the cache, so a failure is only a warning.
void cy_binaries_keep(const struct cy_binary_vec *binaries, bool kernel_too,
		      struct cy_warnings *warnings);
