// Reads a capture a line at a time, and each line a field at a time. The first problem sticks, and
// every field after it is zero or empty and within its range, so a caller checks once for a line.
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/text.h"
#include "power/capture_format.h"

struct cy_capture_lines {
	FILE *file;
	size_t number;
	struct cy_text rest;
	struct cy_error *problem;
	bool ended; // the file stops in or before this line, so a problem may only be a cut
	char buffer[CY_CAPTURE_MAX_LINE];
};

// Keeps the problem, which may be null, unless there is one already.
void cy_capture_fail(struct cy_capture_lines *lines, struct cy_error *problem);

// Moves to the next line that is not blank. Fields left over on this one are a problem, and so is
// the end of the file.
void cy_capture_next_line(struct cy_capture_lines *lines);
// Skips blank lines, and says whether any field is left in the file.
bool cy_capture_has_more(struct cy_capture_lines *lines);
// Takes the next field if it is this word, in any letter case.
bool cy_capture_take(struct cy_capture_lines *lines, const char *word);

// `what` names the field in a problem: "a CPU's number".
void cy_capture_expected(struct cy_capture_lines *lines, const char *what);
uint64_t cy_capture_number(struct cy_capture_lines *lines, uint64_t most, const char *what);
int cy_capture_id(struct cy_capture_lines *lines, const char *what); // -1 or more
double cy_capture_real(struct cy_capture_lines *lines, const char *what);
// The index of a word in a list that a null ends.
unsigned cy_capture_choice(struct cy_capture_lines *lines, const char *const *words,
			   const char *what);
// Never null. Bytes that are not printable text stay as their escapes.
const char *cy_capture_string(struct cy_capture_lines *lines, struct cy_arena *arena,
			      const char *what);
