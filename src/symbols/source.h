// Where an offset is in the source: its line, and the calls that were inlined to bring it there.
// Debug information is found and indexed only as far as the offsets that are asked about need it.
#pragma once

#include "symbols/object.h"

struct cy_source_frame {
	// An inlined function in all frames but the last, which has what cy_objects_find_function()
	// gives, and so may have null.
	const struct cy_function *function;
	// The whole path: printable, interned, and ending in a NUL. Empty if it is not known.
	struct cy_text file;
	// In the first frame, of the offset itself; in the others, of the call that was inlined.
	uint32_t line; // 0 if it is not known
	uint32_t discriminator;
};

// From the innermost frame outwards. It lives as long as the objects.
struct cy_source_chain {
	const struct cy_source_frame *frames;
	uint32_t count; // 0 if nothing is known of the offset's source
};

enum {
	CY_MAX_SOURCE_FRAMES = 256
};

// Answers are kept, and an object without debug information costs a few comparisons. Debug
// information that is missing or damaged is no error. For a return address, ask about the byte
// before it. The two calls after this one find less, and cost less.
struct cy_error *cy_objects_find_source(struct cy_objects *objects, struct cy_object *object,
					uint64_t offset, struct cy_source_chain *ret);
// The same functions, for callers that show no lines: files and lines may be left unknown, which
// saves reading the line tables, and a chain without an inlined frame may be left empty.
struct cy_error *cy_objects_find_inlined(struct cy_objects *objects, struct cy_object *object,
					 uint64_t offset, struct cy_source_chain *ret);
// For callers that show no inlined frames: one frame at most, with the file and line of the offset
// itself and the function that was not inlined. This saves reading the units' functions.
struct cy_error *cy_objects_find_line(struct cy_objects *objects, struct cy_object *object,
				      uint64_t offset, struct cy_source_chain *ret);
