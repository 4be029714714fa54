// perf's build-id cache, which both programs read, and whose layout is also that of an archive.
// Nothing bounds it, so it gets only what the user asks for.
//
//	ROOT/usr/bin/ls/BUILD_ID/elf	also debug, vdso, kallsyms, and our own jit
//	ROOT/.build-id/BU/ILD_ID	a link to that folder
#pragma once

#include <limits.h>

#include "abi/build_id.h"
#include "base/arena.h"
#include "base/text.h"

struct cy_cached {
	struct cy_build_id id;
	const char *name; // a path, or "[vdso]" and the like
};

CY_DEFINE_VEC(cy_cached_vec, struct cy_cached);

// The user's own: ~/.debug.
struct cy_error *cy_perf_cache_root(char root[PATH_MAX]);

// Adds one file to an entry, or replaces it.
struct cy_error *cy_perf_cache_store(const char *root, struct cy_cached entry, const char *file,
				     struct cy_text contents);
struct cy_error *cy_perf_cache_remove(const char *root, const struct cy_build_id *id);
// Appends the entries, by rising id. A root that does not exist has none.
struct cy_error *cy_perf_cache_list(const char *root, struct cy_arena *arena,
				    struct cy_cached_vec *entries);
// Whether an entry has the file, and its path. "" asks for the entry itself.
bool cy_perf_cache_find(const char *root, const struct cy_build_id *id, const char *file,
			char path[PATH_MAX]);
// The same in cyclops's cache, and then in the user's cache of perf's.
bool cy_either_cache_find(const struct cy_build_id *id, const char *file, char path[PATH_MAX]);

// False unless the text is the hex digits of an id.
bool cy_build_id_parse(const char *hex, struct cy_build_id *ret);
