// Which row of a command's tables a letter or a name stands for.
#pragma once

#include "cli/options.h"

struct cy_option_match {
	const struct cy_option *option; // null if there is none
	size_t offset;			// of its group's settings
	bool negated;
};

struct cy_option_match cy_option_by_letter(const struct cy_command *command, char letter);
// By its whole name, or that of its opposite.
struct cy_option_match cy_option_by_name(const struct cy_command *command, struct cy_text name);

// As the user typed it, without the dashes. The error says what else it may have meant, or that
// it is a flag of perf's that has no row.
struct cy_error *cy_option_find_long(const struct cy_command *command, struct cy_text typed,
				     struct cy_option_match *ret);
struct cy_error *cy_option_find_short(const struct cy_command *command, char letter,
				      struct cy_option_match *ret);
