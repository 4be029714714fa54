// A function's machine code, and the names of what that code refers to. Addresses here are those of
// the binary's symbols.
#pragma once

#include "base/out.h"
#include "symbols/elf_file.h"
#include "symbols/object.h"

enum {
	CY_MAX_CODE = 4 << 20 // a symbol without a size may seem to reach much further
};

struct cy_code {
	const struct cy_elf *binary;
	uint64_t address;
	struct cy_text bytes;
};

// The error says what is needed. `address` is set even then, to the best that is known.
struct cy_error *cy_objects_find_code(struct cy_objects *objects,
				      const struct cy_function *function, struct cy_code *ret);
// Null if the object's binary is at hand; else an error that says which is needed.
struct cy_error *cy_objects_require_binary(struct cy_objects *objects, struct cy_object *object);

// These two need the binary. They append a name, with "+0x10" if need be, or nothing.
struct cy_error *cy_objects_name_address(struct cy_objects *objects, struct cy_object *object,
					 uint64_t address, struct cy_out *out);
// What the dynamic linker makes the word at an address point to.
struct cy_error *cy_objects_name_pointee(struct cy_objects *objects, struct cy_object *object,
					 uint64_t address, struct cy_out *out);
