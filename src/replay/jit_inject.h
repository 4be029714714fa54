// Turns the maps of jitdumps' code, which only cyclops understands, into maps of ELF files that it
// makes of the dumps. Each lies beside its dump, and in perf's build-id cache.
#pragma once

#include "replay/rewrite_copy.h"
#include "symbols/jit_file.h"

struct cy_injected_dump {
	struct cy_object_description dump;
	struct cy_jit_file file;
	struct cy_build_id_record image; // of the file's contents; without an id if there is none
};

CY_DEFINE_VEC(cy_injected_dump_vec, struct cy_injected_dump);

// Set `copy` and `options`, and zero the rest.
struct cy_jit_injector {
	struct cy_copy *copy;
	struct cy_objects_options options;
	struct cy_injected_dump_vec dumps;
	struct cy_u64_map loaded; // for each process, whether it has code from a dump
	struct cy_arena arena;
};

void cy_jit_injector_deinit(struct cy_jit_injector *injector);

// Gives the copy what is to stand in a map's place, if anything.
struct cy_error *cy_jit_injector_keep_map(struct cy_jit_injector *injector,
					  const struct cy_record *record,
					  const struct cy_mmap_record *map);
// The process has started another program, or its number has gone to another.
void cy_jit_injector_forget(struct cy_jit_injector *injector, int32_t pid);
