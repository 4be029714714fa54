// What object*.c, source.c and code.c share. Nothing else includes it.
#pragma once

#include "base/intern.h"
#include "symbols/debuginfod.h"
#include "symbols/kernel.h"
#include "symbols/packed.h"
#include "symbols/source.h"

// A table, and the functions that were made of those of its symbols that were hit.
struct cy_listing {
	struct cy_symbol_table table;
	uint32_t *functions; // for each symbol, its function's id plus one, or 0
};

struct cy_object_symbols {
	bool loaded, sought_binary, sought_debug_file;
	struct cy_elf *binary, *debug_file, *embedded;
	struct cy_jit *jit;
	struct cy_listing own, stubs;
	// An offset becomes an address of the tables through this file's segments, or else the
	// bias.
	const struct cy_elf *layout;
	uint64_t bias;
	struct cy_object_source *source; // null until first needed
	// For code.c, which fills them when first needed.
	bool has_image_slide;
	uint64_t image_slide;
	struct cy_u64_map relocations; // their indexes in .rela.dyn, by the address that each sets
};

// The strings of both are interned.
static inline uint64_t cy_hash_description(const struct cy_object_description *is)
{
	uint64_t hash = cy_hash_bytes(is->build_id.bytes, sizeof(is->build_id.bytes));
	return cy_hash_mix(cy_hash_mix(hash, (uintptr_t)is->path), is->address + (uint32_t)is->pid);
}

static inline bool cy_equal_descriptions(const struct cy_object_description *a,
					 const struct cy_object_description *b)
{
	return a->kind == b->kind && a->path == b->path && a->name == b->name && a->pid == b->pid &&
	       a->address == b->address && a->reference == b->reference &&
	       cy_build_id_equal(&a->build_id, &b->build_id);
}

CY_DEFINE_MAP(cy_object_map, const struct cy_object_description *, struct cy_object *,
	      cy_hash_description, cy_equal_descriptions);
CY_DEFINE_VEC(cy_function_vec, const struct cy_function *);

struct cy_objects {
	struct cy_objects_options options;
	struct cy_arena arena;
	struct cy_strings strings;
	struct cy_object_map known;
	struct cy_function_vec functions;
	struct cy_u64_map stale_paths; // of the binaries found to be another build
	struct cy_u64_map unpacked;    // a function's id plus one, by object and packed number
	struct cy_kernel_lists kernel_lists;
	struct cy_debuginfod *servers; // null unless they are to be asked
};

// These three answer null or false when memory runs out.
struct cy_object_symbols *cy_object_symbols_of(struct cy_objects *objects,
					       struct cy_object *object);
bool cy_objects_printable(struct cy_objects *objects, struct cy_text raw, struct cy_text *ret);
// Keeps a copy of the model, with the next id.
const struct cy_function *cy_objects_add_function(struct cy_objects *objects,
						  struct cy_function model);

enum cy_name_style cy_objects_name_style(const struct cy_objects *objects);

// The file that dwz made of what `elf` shares with others, or null. It is the caller's.
struct cy_elf *cy_objects_open_shared_file(struct cy_objects *objects,
					   const struct cy_object *object,
					   const struct cy_elf *elf);
void cy_objects_warn_of_more_stale(const struct cy_objects *objects);

// Whether the recording holds the answer for an offset, which the next two then make use of.
bool cy_objects_find_packed(const struct cy_objects *objects, const struct cy_object *object,
			    uint64_t offset, struct cy_packed_place *ret);
struct cy_error *cy_objects_unpack_function(struct cy_objects *objects, struct cy_object *object,
					    const struct cy_packed_place *place,
					    const struct cy_function **ret);
struct cy_error *cy_objects_unpack_chain(struct cy_objects *objects, struct cy_object *object,
					 const struct cy_packed_place *place,
					 struct cy_source_chain *ret);

void cy_object_source_destroy(struct cy_object_source *source);
