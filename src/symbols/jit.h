// Names for code that was compiled while it ran. An object of kind CY_OBJECT_JIT is either a perf
// map, whose offsets are addresses, or a jitdump, whose offsets are those of the code in the file.
// Both may grow while they are read, so they have no fixed table: cy_objects_find_function() asks
// here each time, and makes a function of a symbol whose `*function_number` is still 0.
#pragma once

#include "symbols/object.h"

struct cy_jit_symbol {
	uint64_t start, end;	   // offsets in the object
	struct cy_text name;	   // raw. It and the next are valid until the next search
	uint32_t *function_number; // the caller's, 0 at first; null if there is no symbol
};

struct cy_jit;

// *jit is null at first. A file that is missing or not trusted is no error.
struct cy_error *cy_jit_find(struct cy_jit **jit, const struct cy_objects_options *options,
			     const struct cy_object_description *object, uint64_t offset,
			     struct cy_jit_symbol *ret);
void cy_jit_destroy(struct cy_jit *jit);
