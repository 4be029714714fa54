// A target hands any bytes to one parser, and uses the result as cyclops would. An error is a fine
// outcome; a crash, a leak, a hang or undefined behaviour is a finding. The same targets run under
// libFuzzer (engine.c) and in the ordinary tests (replay.c).
#pragma once

#include "base/cursor.h"
#include "base/warnings.h"

// It adds to *found for each thing that it understood, by which a test tells that a seed is valid.
typedef struct cy_error *fuzz_target(struct cy_text input, size_t *found);

fuzz_target fuzz_capture, fuzz_events, fuzz_import, fuzz_jit_map, fuzz_jitdump, fuzz_kallsyms,
	fuzz_metrics, fuzz_packed, fuzz_perf_data, fuzz_spe, fuzz_unwind_expression,
	fuzz_unwind_rules, fuzz_vendor_list;

// Moves to a new scratch folder, which stands in for the home folder and tracefs, and is removed at
// exit. An unknown name ends the program.
fuzz_target *fuzz_start(const char *name);

// Writes a file, and the folders that lead to it, in the scratch folder.
void fuzz_write(const char *path, struct cy_text contents);
// Takes what comes before the next form feed, for inputs that stand for several files.
struct cy_text fuzz_take_part(struct cy_text *rest);

// These read every byte, so that a sanitizer sees a text that is out of bounds or freed.
void fuzz_read(struct cy_text text);
void fuzz_read_string(const char *string); // or null
extern struct cy_warnings fuzz_warnings;

static inline struct cy_cursor fuzz_cursor(struct cy_text input)
{
	return cy_cursor_of(input.start, input.length, false);
}
