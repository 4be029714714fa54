// What comes before a command: perf's global options, help, and the command's name.
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/version.h"

struct settings {
	bool help, list_commands, list_options;
	int version; // twice, with the build options
};

static struct cy_error *move_tracefs(void *settings, const char *debugfs)
{
	CY_SCOPED(cy_out) path;
	cy_out_init_memory(&path);
	cy_out_printf(&path, "%s/tracing", debugfs);
	CY_TRY(cy_out_flush(&path));
	CY_TRY_ALLOC(setenv("TRACEFS_PATH", cy_out_contents(&path).start, true) == 0);
	return NULL;
}

#define SETS(field) CY_SETS(struct settings, field)

static const struct cy_option options[] = {
	{ 'h', "help", NULL, "explain the program, or the command that follows", SETS(help) },
	{ 'v', "version", NULL, "show the version; twice, the build options too", SETS(version) },
	{ 0, "list-cmds", NULL, "name the commands; after one, its verbs", SETS(list_commands) },
	{ 0, "list-opts", NULL, "name these options; after a command, its own",
	  SETS(list_options) },
	{ 0, "debugfs-dir", "DIR", "find tracepoints in DIR/tracing", CY_CALLS(move_tracefs) },
	{ 0, "no-pager", NULL, "no effect: no pager is ever started", CY_ACCEPTED },
	CY_REFUSE('p', "paginate", "pipe the output to a pager"),
	CY_REFUSE(0, "buildid-dir", "the build-id cache is .debug in HOME"),
	CY_REFUSE(0, "debug", "'cyclops doctor' says what cannot be measured, and why"),
	CY_REFUSE(0, "debug-file", "redirect standard error"),
	CY_REFUSE(0, "exec-path", "there are no helper programs"),
	CY_REFUSE(0, "html-path"),
	{ 0 },
};

static void write_overview(struct cy_out *out)
{
	cy_out_printf(out, "Usage: cyclops %s\n\n%s\n\nCommands:\n", cy_program.usage,
		      cy_program.description);
	for (size_t i = 0; cy_commands[i]; i++)
		cy_out_printf(out, "  %-15s%s\n", cy_commands[i]->name, cy_commands[i]->summary);
	cy_command_write_options(&cy_program, out);
	cy_out_string(out, "\nStart with 'cyclops profile -- PROGRAM'. "
			   "'cyclops COMMAND --help' explains a command.\n");
}

static struct cy_error *find_command(const char *name, const struct cy_command **ret)
{
	*ret = cy_command_find(name);
	if (*ret)
		return NULL;
	for (const struct cy_refused_command *refused = cy_refused_commands; refused->name;
	     refused++) {
		if (strcmp(name, refused->name) != 0)
			continue;
		struct cy_error *err = cy_error_usage("perf's command '%s' is not supported", name);
		return refused->advice ? cy_error_advise(err, "%s", refused->advice) : err;
	}
	struct cy_suggestion suggestion = { .word = cy_text_of(name) };
	for (size_t i = 0; cy_commands[i]; i++)
		cy_suggestion_offer(&suggestion, cy_commands[i]->name);
	struct cy_error *err = cy_error_usage("unknown command '%s'", name);
	err = cy_error_advise(err, "'cyclops --help' lists the commands");
	return cy_suggestion_advise(&suggestion, "", err);
}

static struct cy_error *print_help(int fd, struct cy_args topic)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, fd);
	if (topic.count) {
		const struct cy_command *command;
		CY_TRY(find_command(topic.items[0], &command));
		cy_command_write_help(cy_subcommand_find(command, topic.items[1]) ?: command, &out);
	} else {
		write_overview(&out);
	}
	return cy_out_flush(&out);
}

static struct cy_error *list_commands(void)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	for (size_t i = 0; cy_commands[i]; i++)
		cy_out_printf(&out, "%s ", cy_commands[i]->name);
	cy_out_string(&out, "help\n");
	return cy_out_flush(&out);
}

static struct cy_error *list_options(void)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	cy_command_write_names(&cy_program, &out);
	return cy_out_flush(&out);
}

static int run(struct cy_args args)
{
	struct settings settings = { 0 };
	struct cy_error *err = cy_options_parse(&cy_program, &args, &settings);
	if (err)
		return cy_exit_status(err);
	if (settings.help)
		return cy_exit_status(print_help(STDOUT_FILENO, args));
	if (settings.list_commands)
		return cy_exit_status(list_commands());
	if (settings.list_options)
		return cy_exit_status(list_options());
	if (settings.version > 1)
		return cy_exit_status(cy_print_version(true));
	if (settings.version)
		return cy_version_command.run(args);
	if (!args.count)
		return cy_exit_status(print_help(STDERR_FILENO, args)) ?: CY_EXIT_USAGE;
	const char *name = cy_args_take(&args);
	if (strcmp(name, "help") == 0)
		return cy_exit_status(print_help(STDOUT_FILENO, args));
	const struct cy_command *command;
	err = find_command(name, &command);
	return err ? cy_exit_status(err) : command->run(args);
}

const struct cy_command cy_program = {
	.name = "",
	.usage = "[OPTIONS] COMMAND [ARGUMENTS]",
	.description = "Counts, samples and explains what this machine's processors do.",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.takes_words = true,
	.run = run,
};
