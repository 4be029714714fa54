// An annotation is one function's instructions and source lines, each with its cost in one event.
// What was inlined is charged to the line of the function itself that called it. All its texts are
// printable and its own, so it outlives what it was made of. profile/annotator.h makes one of a
// replay, and cli/annotated_input.h of a recording.
#pragma once

#include "base/arena.h"
#include "symbols/object.h"

struct cy_cost {
	uint64_t samples, weight;
};

static inline void cy_cost_add(struct cy_cost *sum, struct cy_cost more)
{
	sum->samples += more.samples;
	sum->weight += more.weight;
}

struct cy_annotated_line {
	const char *file; // the whole path, as the binary has it
	uint32_t number;
	const char *text; // with tabs expanded; null if the source cannot be read
	struct cy_cost cost;
	bool has_code; // else it is there as context
};

struct cy_annotated_instruction {
	uint64_t address; // as the binary's symbols count, and as objdump shows
	const char *text; // such as "call   1030 <puts@plt>"; empty if the code cannot be had
	struct cy_text bytes;
	struct cy_cost cost;
	const struct cy_annotated_line *line; // null if it is not known
	// The innermost function that was inlined here, or null; and then where in that one it is.
	const char *inlined, *inlined_file;
	uint32_t inlined_line;
	const struct cy_annotated_instruction *jumps_to; // within the function, or null
	const char *callee; // the function that it calls or jumps to, or null
	bool is_jump_target;
};

CY_DEFINE_VEC(cy_annotated_line_vec, struct cy_annotated_line);
CY_DEFINE_VEC(cy_annotated_instruction_vec, struct cy_annotated_instruction);

struct cy_annotation {
	const char *function, *object, *path, *event;
	struct cy_build_id build_id;
	struct cy_cost cost, event_cost; // of the function, and of all the event's samples
	// By address. With a `problem`, only those that have samples.
	struct cy_annotated_instruction_vec instructions;
	// By file, the function's own first, and then by number. Gaps of a few lines are filled.
	struct cy_annotated_line_vec lines;
	const char *problem; // why there is no code, and what to do about it; or null
	const char *warning; // why the source is missing or may be wrong; or null
	struct cy_arena arena;
};

// Zero is the default of each.
struct cy_annotation_options {
	bool intel_syntax;
	bool without_source;   // lines have no texts
	const char *objdump;   // disassemble with this program, whatever the architecture
	const char *prefix;    // put before the paths of source files,
	uint64_t prefix_strip; // once they have lost this many folders
};

struct cy_address_cost {
	uint64_t offset; // in the object
	struct cy_cost cost;
};

CY_DEFINE_VEC(cy_address_cost_vec, struct cy_address_cost);

// What is to be annotated.
struct cy_function_costs {
	const struct cy_function *function;
	const char *event;
	struct cy_cost event_cost;
	struct cy_address_cost_vec addresses; // by rising offset
};

struct cy_error *cy_annotation_create(struct cy_objects *objects,
				      const struct cy_function_costs *costs,
				      const struct cy_annotation_options *options,
				      struct cy_annotation **ret);
void cy_annotation_destroy(struct cy_annotation *annotation);
CY_DEFINE_AUTO(cy_annotation);
