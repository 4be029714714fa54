// A command's --help, written from its table of options.
#include "cli/options.h"

enum {
	HELP_COLUMN = 30,
	PAGE_WIDTH = 100
};

static void write_indented(struct cy_out *out, const char *lines)
{
	struct cy_text rest = cy_text_of(lines);
	for (struct cy_text line; cy_text_take_line(&rest, &line);)
		cy_out_printf(out, "  %.*s\n", CY_TEXT_ARGS(line));
}

// Continues a line on which `column` characters stand, and breaks the text between words.
static void write_wrapped(struct cy_out *out, size_t column, const char *text)
{
	struct cy_text rest = cy_text_of(text);
	bool first = true;
	for (struct cy_text word; cy_text_take_word(&rest, &word); first = false) {
		if (first ? column >= HELP_COLUMN - 1 : column + 1 + word.length > PAGE_WIDTH) {
			cy_out_char(out, '\n');
			column = 0;
		}
		size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
		cy_out_repeat(out, ' ', (ptrdiff_t)gap);
		cy_out_text(out, word);
		column += gap + word.length;
	}
	cy_out_char(out, '\n');
}

static void write_option(struct cy_out *out, const struct cy_option *option)
{
	CY_SCOPED(cy_out) names;
	cy_out_init_memory(&names);
	if (option->letter)
		cy_out_printf(&names, "  -%c%s", option->letter, option->name ? ", " : "");
	else
		cy_out_string(&names, "      ");
	if (option->name)
		cy_out_printf(&names, "--%s%s", option->kind == CY_OPTION_SWITCH ? "[no-]" : "",
			      option->name);
	if (option->value)
		cy_out_printf(&names, "%s%s", cy_starts_with(option->value, "[=") ? "" : " ",
			      option->value);
	struct cy_text text = cy_out_contents(&names);
	cy_out_text(out, text);
	write_wrapped(out, text.length, option->help);
}

void cy_command_write_options(const struct cy_command *command, struct cy_out *out)
{
	const struct cy_option_group *titled = NULL;
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);) {
		if (walk.option.kind == CY_OPTION_REFUSED)
			continue;
		if (walk.group != titled && walk.group->title)
			cy_out_printf(out, "\n%s:\n", walk.group->title);
		titled = walk.group;
		write_option(out, &walk.option);
	}
}

void cy_command_write_help(const struct cy_command *command, struct cy_out *out)
{
	cy_out_printf(out, "Usage: cyclops %s %s\n\n%s\n", command->name, command->usage,
		      command->description);
	cy_command_write_options(command, out);
	if (command->more_help)
		command->more_help(out);
	cy_out_string(out, "\nExamples:\n");
	write_indented(out, command->examples);
}

void cy_command_write_names(const struct cy_command *command, struct cy_out *out)
{
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);)
		if (walk.option.name && walk.option.kind != CY_OPTION_REFUSED)
			cy_out_printf(out, "--%s ", walk.option.name);
	cy_out_char(out, '\n');
}

void cy_command_write_verbs(const struct cy_command *command, struct cy_out *out)
{
	for (const char *const *verb = command->verbs; verb && *verb; verb++)
		cy_out_printf(out, "%s ", *verb);
	cy_out_char(out, '\n');
}
