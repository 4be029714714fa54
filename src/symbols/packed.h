// A packed recording carries what its binaries said about each address that was hit: the function,
// and the chain of inlined frames with their lines. This reads that feature section, whose format
// is in docs/pack.md. Its answers win over any file; of other addresses it knows nothing.
#pragma once

#include "base/cursor.h"
#include "symbols/demangle.h"
#include "symbols/object.h"

enum {
	// perf numbers its features upwards from 1, and skips those that it does not know.
	CY_PACKED_FEATURE = 200,
};

// The strings of these point into the section, end in a NUL, and need not be printable.
struct cy_packed_function {
	uint32_t number;	// dense; the same function has the same number
	const char *name;	// as the linker has it: see cy_packed_name()
	const char *plain_name; // null if demangling gives it
	uint64_t start, end;
	bool inlined;
};

struct cy_packed_frame {
	bool has_function;
	struct cy_packed_function function;
	const char *file; // null if unknown
	uint32_t line, discriminator;
};

struct cy_packed_place {
	bool has_function;
	struct cy_packed_function function; // the symbol that holds the offset
	uint32_t first_frame, frame_count;  // the source chain, innermost first; it may be empty
};

struct cy_packed;

// The section must outlive the result. Sets *ret to null if there is none (`section.at` is null),
// or, with a warning, if it is damaged or of a later version. Null is a `packed` that knows
// nothing.
struct cy_error *cy_packed_create(struct cy_cursor section, struct cy_warnings *warnings,
				  struct cy_packed **ret);
void cy_packed_destroy(struct cy_packed *packed);
CY_DEFINE_AUTO(cy_packed);

// False if the offset was not packed. If true, the answer is final even where it is "no function",
// and no file should be opened or warned of.
bool cy_packed_find(const struct cy_packed *packed, const struct cy_object *object, uint64_t offset,
		    struct cy_packed_place *ret);
// `index` runs from a place's `first_frame`.
struct cy_packed_frame cy_packed_frame(const struct cy_packed *packed, uint32_t index);
// Replaces the contents of `out` with the name of a function of the object, "@plt" included.
void cy_packed_name(const struct cy_object *object, const struct cy_packed_function *function,
		    enum cy_name_style style, struct cy_out *out);
