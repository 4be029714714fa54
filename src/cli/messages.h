// Everything that the program says beside its results, all on standard error: errors with their
// advice, warnings, notes, and a progress bar, which only a terminal gets.
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "base/warnings.h"

enum {
	CY_EXIT_OK,
	CY_EXIT_FAILED,
	CY_EXIT_USAGE
};

// Prints and destroys the error, if there is one, and returns the exit status that goes with it.
int cy_exit_status(struct cy_error *err);

// Recordings and binaries are mapped, so reading one that has been cut short meanwhile raises
// SIGBUS. From this call on, that ends the program with a message and CY_EXIT_FAILED.
void cy_explain_lost_files(void);

// One line, after "cyclops: ".
CY_PRINTF(1, 2) void cy_say(const char *format, ...);

// The sink for the library's warnings.
extern struct cy_warnings cy_stderr_warnings;
// In its place for --quiet, and for the second reading of an input.
extern struct cy_warnings cy_no_warnings;

// What to say of a warning that may recur: itself the first time, and then null. After `most`
// different ones, the next becomes `enough`, and is the last.
const char *cy_first_mention(struct cy_strings *said, const char *text, size_t most,
			     const char *enough);

#define CY_CLEAR_SCREEN "\033[H\033[2J"

// Whether a descriptor is a terminal whose user wants colour.
bool cy_wants_colour(int fd);
// Whether bars may be drawn with block characters.
bool cy_locale_is_utf8(void);

// The bar appears once work has lasted long enough to wonder about, and any message removes it.
void cy_progress_show(uint64_t done, uint64_t total);
void cy_progress_end(void);
