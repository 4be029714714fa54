// Finds the perf map or the jitdump of a process: the copy that the recorder kept, else the file as
// the process sees it, else the recorded path. Such files lie in folders where anyone may write, so
// one is trusted only if it is no link, and root, the reader or the process's user owns it.
#pragma once

#include "abi/record.h"
#include "base/file.h"
#include "symbols/host_process.h"
#include "symbols/object.h"

#define CY_JIT_MAP_PATH "/tmp/perf-%d.map"

// Such memory holds JIT code if it is executable.
bool cy_map_has_no_file(const struct cy_mmap_record *map);
// Whether the file's name is jit-NUMBER.dump.
bool cy_is_jitdump(const char *path);

// Opens what a recording calls `path`, under a process's root. *ret is -1 if there is no such file.
struct cy_error *cy_jit_file_open(int root, const struct cy_process_view *process, const char *path,
				  int *ret);

// A file that is followed as it grows. Zeroed, it has not been looked for.
struct cy_jit_file {
	struct cy_file contents;
	struct cy_process_view process; // as last seen; zero if never
	uint64_t next_look_ms;
	bool warned;
};

// Whether the contents have changed, and so moved. It looks at most ten times a second.
bool cy_jit_file_update(struct cy_jit_file *file, const struct cy_objects_options *options,
			const struct cy_object_description *object);
// A cheap clock, to pace such looks.
uint64_t cy_jit_clock_ms(void);
