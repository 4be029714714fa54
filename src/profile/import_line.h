// One line of imported text, taken apart: a stack, how often it was seen, and where.
#pragma once

#include "profile/entries.h"

enum {
	CY_ROW_VERSION = 1,
	CY_IMPORT_LONGEST_LINE = 16 << 20,
	CY_IMPORT_DEEPEST_STACK = 1 << 16,
};

// A row's `kinds` has one letter for each frame: the one at its enum cy_mode, or for an inlined
// frame that letter's capital.
#define CY_ROW_KINDS "nkuhgv"
#define CY_UNKNOWN_NAME "[unknown]"

CY_DEFINE_VEC(cy_import_frame_vec, struct cy_named_frame);

// A text that the line does not give has a null start. Texts last until the next line is parsed.
struct cy_import_line {
	struct cy_entry entry; // without its frames
	bool has_time, has_pid;
	struct cy_import_frame_vec frames; // from the root to the leaf; never empty
};

// Zeroed, it is ready.
struct cy_row_parser {
	struct json_tokener *tokener;
	struct json_object *row;
};

void cy_row_parser_deinit(struct cy_row_parser *parser);

// Both take a trimmed text, and a line that is zeroed but for the room of its frames.
struct cy_error *cy_parse_row(struct cy_row_parser *parser, struct cy_text text,
			      struct cy_import_line *line);
struct cy_error *cy_parse_folded(struct cy_text text, struct cy_import_line *line);

// Whether a line ends in two counts, as those of a differential flame graph do.
bool cy_folded_has_two_counts(struct cy_text text);
// Whether it ends in one at least.
bool cy_folded_has_count(struct cy_text text);
