// Holds the end of docs/compatibility.md equal to the option tables. To write it afresh:
//
//	UPDATE_DOCS=1 ./dev test --plain compatibility
#include "../support/unit.h"

#include <stdio.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/option_names.h"
#include "cli/originals.h"

#define PAGE "../docs/compatibility.md"
#define MARK "<!-- The rest is written by tests/cli/compatibility_test.c. -->\n"

enum status {
	SUPPORTED,
	ACCEPTED,
	REFUSED,
	STATUSES
};

static struct cy_option_match row_of(const struct cy_command *command, struct cy_original_flag flag)
{
	return flag.name.length ? cy_option_by_name(command, flag.name)
				: cy_option_by_letter(command, flag.letter);
}

static enum status status_of(struct cy_option_match match)
{
	if (!match.option)
		return REFUSED;
	if (match.option->kind == CY_OPTION_REFUSED)
		return match.negated ? ACCEPTED : REFUSED;
	return match.option->kind == CY_OPTION_ACCEPTED ? ACCEPTED : SUPPORTED;
}

static void write_flag(struct cy_out *out, struct cy_original_flag flag)
{
	cy_out_char(out, '`');
	if (flag.letter)
		cy_out_printf(out, "-%c%s", flag.letter, flag.name.length ? " " : "");
	if (flag.name.length)
		cy_out_printf(out, "--%.*s", CY_TEXT_ARGS(flag.name));
	cy_out_char(out, '`');
}

static void write_flags(struct cy_out *out, const struct cy_command *command, const char *flags,
			enum status status)
{
	static const char *const labels[] = { "- Supported: ", "- Accepted: ", "- Refused: " };
	size_t count = 0;
	struct cy_text rest = cy_text_of(flags);
	for (struct cy_original_flag flag; cy_original_take_flag(&rest, &flag);) {
		struct cy_option_match match = row_of(command, flag);
		if (status_of(match) != status)
			continue;
		cy_out_string(out, !count ? labels[status] : count % 4 ? ", " : ",\n  ");
		count++;
		write_flag(out, flag);
	}
	cy_out_string(out, count ? "\n" : "");
}

static void write_command(struct cy_out *out, const struct cy_command *command)
{
	const struct cy_original *original = cy_original_find(command->name);
	if (!original)
		return;
	cy_out_printf(out, "\n### %s\n\n", *command->name ? command->name : "Before the command");
	for (enum status status = 0; status < STATUSES; status++)
		write_flags(out, command, original->flags, status);
	if (original->passes_to)
		cy_out_printf(out, "- As in perf, it takes the flags of `%s` too.\n",
			      original->passes_to);
	for (size_t i = 0; command->subcommands && command->subcommands[i]; i++)
		write_command(out, command->subcommands[i]);
}

static void write_reference(struct cy_out *out)
{
	cy_out_string(out, MARK "\n## Commands\n\n| command | here |\n| --- | --- |\n");
	for (size_t i = 0; cy_commands[i]; i++)
		if (cy_original_find(cy_commands[i]->name))
			cy_out_printf(out, "| `%s` | supported |\n", cy_commands[i]->name);
	for (const struct cy_refused_command *row = cy_refused_commands; row->name; row++)
		cy_out_printf(out, "| `%s` | refused%s%s |\n", row->name, row->advice ? "; " : "",
			      row->advice ?: "");
	cy_out_string(out, "\n## Flags\n");
	write_command(out, &cy_program);
	for (size_t i = 0; cy_commands[i]; i++)
		write_command(out, cy_commands[i]);
}

static void the_page_equals_the_tables(void **state)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_file) file;
	assert_null(cy_file_init(&file, PAGE));
	const char *page = cy_arena_copy(&arena, file.bytes, file.size), *mark = strstr(page, MARK);
	assert_non_null(mark);
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_out_bytes(&out, page, (size_t)(mark - page));
	write_reference(&out);
	const char *expected = cy_out_contents(&out).start;
	if (getenv("UPDATE_DOCS")) {
		FILE *stream = fopen(PAGE, "we");
		assert_true(stream && fputs(expected, stream) >= 0 && fclose(stream) == 0);
	} else if (strcmp(page, expected) != 0) {
		fail_msg("it is out of date: UPDATE_DOCS=1 ./dev test --plain compatibility");
	}
}

static size_t count_starting_with(const char *flags, struct cy_text start)
{
	size_t count = 0;
	struct cy_text rest = cy_text_of(flags);
	for (struct cy_original_flag flag; cy_original_take_flag(&rest, &flag);) {
		struct cy_text opposite = flag.name;
		cy_text_take_prefix(&opposite, "no-");
		count += strncmp(flag.name.start, start.start, start.length) == 0 ||
			 strncmp(opposite.start, start.start, start.length) == 0;
	}
	return count;
}

static void check_abbreviations(const struct cy_command *command, const char *flags,
				struct cy_text name)
{
	const struct cy_option *meant = cy_option_by_name(command, name).option;
	for (struct cy_text start = name; start.length > strlen("no-"); start.length--) {
		if (count_starting_with(flags, start) > 1 || cy_starts_with(name.start, "no-") ||
		    cy_option_by_name(command, start).option)
			continue;
		struct cy_option_match found = { 0 };
		cy_error_destroy(cy_option_find_long(command, start, &found));
		if (found.option != meant)
			fail_msg("%s --%.*s", command->name, CY_TEXT_ARGS(start));
	}
}

// The page gives a letter the status of its name.
static void check_letter(const struct cy_command *command, struct cy_original_flag flag)
{
	if (flag.letter && status_of(cy_option_by_letter(command, flag.letter)) !=
				   status_of(row_of(command, flag)))
		fail_msg("%s -%c is not --%.*s", command->name, flag.letter,
			 CY_TEXT_ARGS(flag.name));
}

static void check_flags(const struct cy_command *command)
{
	const struct cy_original *original = cy_original_find(command->name);
	struct cy_text rest = cy_text_of(original ? original->flags : "");
	for (struct cy_original_flag flag; cy_original_take_flag(&rest, &flag);) {
		check_abbreviations(command, original->flags, flag.name);
		check_letter(command, flag);
	}
	for (size_t i = 0; command->subcommands && command->subcommands[i]; i++)
		check_flags(command->subcommands[i]);
}

static void letters_and_unique_starts_mean_what_they_do_in_perf(void **state)
{
	for (size_t i = 0; cy_commands[i]; i++)
		check_flags(cy_commands[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_page_equals_the_tables),
		cmocka_unit_test(letters_and_unique_starts_mean_what_they_do_in_perf),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
