// The flags that perf 7.3 and turbostat have, command by command. An abbreviation is looked up
// among these before cyclops's own, so that adding an option never changes what a script means.
#pragma once

#include "base/text.h"

#define CY_PERF_LEVEL "7.3"
#define CY_TURBOSTAT_LEVEL "2026.09.28"

struct cy_original {
	const char *command;   // "" for what comes before a command
	const char *flags;     // words such as "i/input", "stdio" and "g/"
	const char *passes_to; // the command that gets the flags that this one lacks, or null
};

struct cy_original_flag {
	char letter;	     // or 0
	struct cy_text name; // or empty
};

// Null for a command of cyclops's own, and for a null name.
const struct cy_original *cy_original_find(const char *command);
// Takes the next off the front of a command's `flags`.
bool cy_original_take_flag(struct cy_text *rest, struct cy_original_flag *ret);
