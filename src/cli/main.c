// Chooses the command.
#include "cli/commands.h"
#include "cli/messages.h"

static void write_overview(struct cy_out *out)
{
	cy_out_string(out, "Usage: cyclops COMMAND [OPTIONS]\n\n"
			   "Counts, samples and explains what this machine's processors do.\n\n"
			   "Commands:\n");
	for (size_t i = 0; cy_commands[i]; i++)
		cy_out_printf(out, "  %-14s%s\n", cy_commands[i]->name, cy_commands[i]->summary);
	cy_out_string(out, "\nStart with 'cyclops profile -- PROGRAM'. "
			   "'cyclops COMMAND --help' explains a command.\n");
}

static struct cy_error *find_command(const char *name, const struct cy_command **ret)
{
	struct cy_suggestion suggestion = { .word = cy_text_of(name) };
	for (size_t i = 0; cy_commands[i]; i++) {
		*ret = cy_commands[i];
		if (strcmp(name, cy_commands[i]->name) == 0)
			return NULL;
		cy_suggestion_offer(&suggestion, cy_commands[i]->name);
	}
	for (size_t i = 0; cy_refused_commands[i]; i++)
		if (strcmp(name, cy_refused_commands[i]) == 0)
			return cy_error_usage("perf's command '%s' is not supported", name);
	struct cy_error *err = cy_error_usage("unknown command '%s'", name);
	err = cy_error_advise(err, "'cyclops --help' lists the commands");
	return cy_suggestion_advise(&suggestion, "", err);
}

static struct cy_error *write_help(struct cy_out *out, const char *topic)
{
	const struct cy_command *command;
	if (topic) {
		CY_TRY(find_command(topic, &command));
		cy_command_write_help(command, out);
	} else {
		write_overview(out);
	}
	return cy_out_flush(out);
}

static bool is_one_of(const char *word, const char *a, const char *b, const char *c)
{
	return strcmp(word, a) == 0 || strcmp(word, b) == 0 || strcmp(word, c) == 0;
}

int main(int argc, char **argv)
{
	cy_command_line = (struct cy_args){ argv, (size_t)argc };
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, argc < 2 ? STDERR_FILENO : STDOUT_FILENO);
	if (argc < 2)
		return cy_exit_status(write_help(&out, NULL)) ?: CY_EXIT_USAGE;
	if (is_one_of(argv[1], "help", "--help", "-h"))
		return cy_exit_status(write_help(&out, argv[2]));
	if (is_one_of(argv[1], "version", "--version", "-v")) {
		cy_out_string(&out, "cyclops " CY_VERSION "\n");
		return cy_exit_status(cy_out_flush(&out));
	}
	const struct cy_command *command;
	struct cy_error *err = find_command(argv[1], &command);
	return err ? cy_exit_status(err)
		   : command->run((struct cy_args){ argv + 2, (size_t)argc - 2 });
}
