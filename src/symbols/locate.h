// Finds the files that belong to an object. Where the recording has a build id, a file with any
// other is passed over, wherever it lies. With --symfs, nothing outside that folder is looked at.
#pragma once

#include <limits.h>

#include "symbols/elf_file.h"
#include "symbols/object.h"

// The file that ran, or null. Then *stale says whether another build has taken its place.
struct cy_elf *cy_locate_binary(const struct cy_objects_options *options,
				const struct cy_object_description *object, bool *stale);
// The separate file with the symbols and DWARF, or null. `binary` may be null.
struct cy_elf *cy_locate_debug_file(const struct cy_objects_options *options,
				    const struct cy_object_description *object,
				    const struct cy_elf *binary);
// The file with that id to which `elf`, which has the object's DWARF, links since dwz ran; or null.
struct cy_elf *cy_locate_shared_file(const struct cy_objects_options *options,
				     const struct cy_object_description *object,
				     const struct cy_elf *elf, const char *link,
				     const struct cy_build_id *id);

// Whether perf's build-id cache has a copy of a kernel's symbols, and its path.
bool cy_locate_perf_kallsyms(const struct cy_objects_options *options, const struct cy_build_id *id,
			     char path[PATH_MAX]);
// Whether the recording names a kernel release, and one that is not running here.
bool cy_is_other_release(const struct cy_objects_options *options);
