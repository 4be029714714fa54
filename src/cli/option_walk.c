// The walk through a command's options, which parsing, help and completion all use.
#include "cli/options.h"

static struct cy_option without_taken_names(const struct cy_command *command,
					    const struct cy_option *option)
{
	struct cy_option left = *option;
	for (const struct cy_option_group *group = command->groups;; group++) {
		for (const struct cy_option *row = group->options; row->letter || row->name;
		     row++) {
			if (row == option)
				return left;
			if (row->letter == left.letter)
				left.letter = 0;
			if (row->name && left.name && strcmp(row->name, left.name) == 0)
				left.name = NULL;
		}
	}
}

bool cy_option_walk_next(struct cy_option_walk *walk)
{
	for (walk->group = walk->group ?: walk->command->groups; walk->group->options;) {
		walk->row = walk->row ? walk->row + 1 : walk->group->options;
		if (!walk->row->letter && !walk->row->name) {
			walk->group++;
			walk->row = NULL;
			continue;
		}
		walk->option = without_taken_names(walk->command, walk->row);
		if (walk->option.letter || walk->option.name)
			return true;
	}
	return false;
}
