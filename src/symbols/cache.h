// The cache keeps what a recording needs for its symbols, so that a report is still right after a
// rebuild, an upgrade or a reboot. It is private to its user and bounded: the entries that were
// used longest ago go first. Any number of processes may use it at once; one handle, one thread.
//
//	$XDG_CACHE_HOME/cyclops/objects-v1/BUILD_ID/elf       a binary or the vDSO
//	$XDG_CACHE_HOME/cyclops/objects-v1/BUILD_ID/kallsyms  the symbols of a kernel or a module
//	$XDG_CACHE_HOME/cyclops/objects-v1/BUILD_ID/jit       a perf map or a jitdump
//
// Storing what is already there costs some microseconds, and counts as a use. What has no build id
// is not stored, and that is no error. No failure here need stop a recording.
#pragma once

#include <limits.h>

#include "base/error.h"
#include "symbols/host.h" // reads the build ids

struct cy_cache;

// Makes the folder if need be.
struct cy_error *cy_cache_create(struct cy_cache **ret);
// Brings the cache back within its bound, if anything was added.
void cy_cache_destroy(struct cy_cache *cache);
CY_DEFINE_AUTO(cy_cache);

// Fails if the file at `path` no longer has that id.
struct cy_error *cy_cache_store_binary(struct cy_cache *cache, const char *path,
				       const struct cy_build_id *id);
struct cy_error *cy_cache_store_vdso(struct cy_cache *cache);
struct cy_error *cy_cache_store_jit(struct cy_cache *cache, const char *path,
				    const struct cy_build_id *id);

// Until there is time to store a binary, its entry can be a link to a descriptor in /proc, so that
// those who read along with the recorder find it. A link that is left behind leads to no such id.
void cy_cache_lend(const struct cy_build_id *id, const char *path);
void cy_cache_withdraw(const struct cy_build_id *id, const char *path);

// These take 50 ms the first time for each kernel or module, as /proc/kallsyms is that slow. Call
// them only for what was sampled, and for a short recording not at all: the first report stores
// what it reads. They store nothing if the kernel hides its addresses.
struct cy_error *cy_cache_store_kernel(struct cy_cache *cache);
struct cy_error *cy_cache_store_module(struct cy_cache *cache, const char *module);

// Stores one part of a list that is already read: the kernel's if `module` is empty, else that of
// a module loaded at `address`. A module is kept as if loaded at 0, which holds for any boot.
struct cy_error *cy_cache_store_kallsyms(struct cy_cache *cache, const struct cy_build_id *id,
					 struct cy_text kallsyms, struct cy_text module,
					 uint64_t address);

// Returns whether there was such an entry.
bool cy_cache_remove(const struct cy_build_id *id);

// Whether an entry has the file ("elf", "kallsyms" or "jit"), and its path. Finding it counts as a
// use. A binary may be a hard link that was since written to, so check its id.
bool cy_cache_find(const struct cy_build_id *id, const char *file, char path[PATH_MAX]);
