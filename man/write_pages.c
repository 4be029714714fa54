// Writes cyclops(1) and a manual page for each command into a folder, from the tables that the
// parser and --help use.
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/messages.h"

static const char overview_end[] =
	".SH ENVIRONMENT\n"
	".TP\n.B CYCLOPS_CACHE_MB\nThe size of the cache of binaries.\n"
	".TP\n.B CYCLOPS_EVENTS\nWhere the vendors' event lists are.\n"
	".TP\n.B CYCLOPS_EVENTS_URL\nWhere \\fBevents fetch\\fR downloads them from.\n"
	".TP\n.B CYCLOPS_THREADS\nHow many threads an analysis may use.\n"
	".TP\n.B DEBUGINFOD_URLS\nThe servers that \\fB\\-\\-debuginfod\\fR asks.\n"
	".TP\n.B NO_COLOR\nTurns colour off.\n"
	".TP\n.BR XDG_CACHE_HOME \", \" XDG_DATA_HOME\n"
	"Where the cache of binaries and the installed event lists are kept.\n"
	".SH EXIT STATUS\n"
	"0 for success, 1 for a failure and 2 for wrong usage.\n"
	"A command that runs a program may pass on that program's status.\n";

// What a user would paste must stay ASCII, and no line may pass for a request.
static void write_text(struct cy_out *out, struct cy_text text)
{
	static const char *const escapes[128] = {
		['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq", ['"'] = "\\(dq",
		['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
	};
	if (text.length && text.start[0] == '.')
		cy_out_string(out, "\\&");
	for (size_t i = 0; i < text.length; i++) {
		unsigned char c = (unsigned char)text.start[i];
		if (c < CY_COUNT(escapes) && escapes[c])
			cy_out_string(out, escapes[c]);
		else
			cy_out_char(out, text.start[i]);
	}
}

static void write_between(struct cy_out *out, const char *before, const char *text,
			  const char *after)
{
	cy_out_string(out, before);
	write_text(out, cy_text_of(text));
	cy_out_string(out, after);
}

static void write_rows(struct cy_out *out, struct cy_text rest)
{
	for (struct cy_text line; cy_text_take_line(&rest, &line);) {
		write_text(out, line);
		cy_out_char(out, '\n');
	}
}

static void write_lines(struct cy_out *out, const char *lines)
{
	write_rows(out, cy_text_of(lines));
}

static void write_paragraphs(struct cy_out *out, const char *text)
{
	for (const char *gap; (gap = strstr(text, "\n\n")); text = gap + 2) {
		write_rows(out, (struct cy_text){ text, (size_t)(gap - text) });
		cy_out_string(out, ".PP\n");
	}
	write_lines(out, text);
}

// "cyclops-mem-record"
static void write_page_name(struct cy_out *out, const struct cy_command *command, const char *dash)
{
	cy_out_printf(out, "cyclops%s", dash);
	for (const char *c = command->name; *c; c++) {
		if (*c == ' ' || *c == '-')
			cy_out_string(out, dash);
		else
			cy_out_char(out, *c);
	}
}

static void write_title(struct cy_out *out, const struct cy_command *command)
{
	cy_out_string(out, ".TH ");
	if (command)
		write_page_name(out, command, "\\-");
	else
		cy_out_string(out, "cyclops");
	cy_out_string(out, " 1 \"\" \"cyclops " CY_VERSION "\"\n.nh\n.ad l\n.SH NAME\n");
}

static void write_option_names(struct cy_out *out, const struct cy_option *option)
{
	if (option->letter)
		cy_out_printf(out, "\\fB\\-%c\\fR%s", option->letter, option->name ? ", " : "");
	if (option->name)
		write_between(out,
			      option->kind == CY_OPTION_SWITCH ? "\\fB\\-\\-\\fR[\\fBno\\-\\fR]\\fB"
							       : "\\fB\\-\\-",
			      option->name, "\\fR");
}

static void write_options(struct cy_out *out, const struct cy_command *command)
{
	const struct cy_option_group *titled = NULL;
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);) {
		const struct cy_option *option = &walk.option;
		if (option->kind == CY_OPTION_REFUSED)
			continue;
		if (!titled)
			cy_out_string(out, ".SH OPTIONS\n");
		if (walk.group != titled && walk.group->title)
			write_between(out, ".SS ", walk.group->title, "\n");
		titled = walk.group;
		cy_out_string(out, ".TP\n");
		write_option_names(out, option);
		if (option->value)
			write_between(out, cy_starts_with(option->value, "[=") ? "\\fI" : " \\fI",
				      option->value, "\\fR");
		cy_out_char(out, '\n');
		write_lines(out, option->help);
	}
}

static void write_refused_options(struct cy_out *out, const struct cy_command *command)
{
	const char *before = ".SH REFUSED OPTIONS\nThese are not supported, and say so:\n";
	size_t count = 0;
	for (struct cy_option_walk walk = { command }; cy_option_walk_next(&walk);) {
		if (walk.option.kind != CY_OPTION_REFUSED)
			continue;
		cy_out_string(out, count++ ? ";\n" : before);
		write_option_names(out, &walk.option);
		if (walk.option.help)
			write_between(out, " (", walk.option.help, ")");
	}
	if (count)
		cy_out_string(out, ".\n");
}

// A line of these lists is a title, a name with its meaning after a gap, or running text.
static void write_lists(struct cy_out *out, const struct cy_command *command)
{
	CY_SCOPED(cy_out) lists;
	cy_out_init_memory(&lists);
	command->more_help(&lists);
	struct cy_text rest = cy_out_contents(&lists);
	for (struct cy_text line; cy_text_take_line(&rest, &line);) {
		const char *end = line.start + line.length;
		const char *gap = memmem(line.start, line.length, "  ", 2);
		if (end[-1] == ':') {
			cy_out_string(out, ".SS ");
			line.length--;
		} else if (gap) {
			cy_out_string(out, ".TP 22\n.B ");
			write_text(out, (struct cy_text){ line.start, (size_t)(gap - line.start) });
			cy_out_char(out, '\n');
			line = cy_text_trim((struct cy_text){ gap, (size_t)(end - gap) });
		}
		write_text(out, line);
		cy_out_char(out, '\n');
	}
}

static void write_reference(struct cy_out *out, const struct cy_command *command, const char *after)
{
	cy_out_string(out, ".BR ");
	write_page_name(out, command, "\\-");
	cy_out_printf(out, " (1)%s\n", after);
}

static void write_command(struct cy_out *out, const struct cy_command *command)
{
	write_title(out, command);
	write_page_name(out, command, "\\-");
	write_between(out, " \\- ", command->summary, "\n");
	write_between(out, ".SH SYNOPSIS\n.B cyclops ", command->name, "\n");
	write_lines(out, command->usage);
	cy_out_string(out, ".SH DESCRIPTION\n");
	write_paragraphs(out, command->description);
	write_options(out, command);
	if (command->more_help)
		write_lists(out, command);
	write_refused_options(out, command);
	cy_out_string(out, ".SH EXAMPLES\n.nf\n");
	write_lines(out, command->examples);
	cy_out_string(out, ".fi\n.SH SEE ALSO\n");
	for (const struct cy_command *const *each = command->subcommands; each && *each; each++)
		write_reference(out, *each, ",");
	cy_out_string(out, ".BR cyclops (1)\n");
}

static void write_overview(struct cy_out *out)
{
	write_title(out, NULL);
	cy_out_string(
		out,
		"cyclops \\- count, sample and explain what a machine's processors do\n"
		".SH SYNOPSIS\n.B cyclops\n[OPTIONS] COMMAND [ARGUMENTS]\n"
		".SH DESCRIPTION\n"
		"cyclops has the commands, options and file formats of perf and turbostat.\n"
		"Start with \\fBcyclops profile \\-\\-\\fR \\fIPROGRAM\\fR.\n.PP\n"
		"Short options cluster, a long one may be cut to any unique start, and\n"
		"\\fB\\-\\-no\\-\\fR\\fINAME\\fR turns a flag off.\n"
		"A value follows as the next word, after \\(dq=\\(dq, or directly after a letter.\n"
		".SH COMMANDS\n");
	for (size_t i = 0; cy_commands[i]; i++) {
		cy_out_string(out, ".TP\n");
		write_reference(out, cy_commands[i], "");
		write_lines(out, cy_commands[i]->summary);
	}
	write_options(out, &cy_program);
	write_refused_options(out, &cy_program);
	cy_out_string(out, overview_end);
}

// Without a command, the page is the overview.
static struct cy_error *save_page(const char *folder, const struct cy_command *command)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_out_printf(&name, "%s/%s", folder, command ? "" : "cyclops");
	if (command)
		write_page_name(&name, command, "-");
	cy_out_string(&name, ".1");
	const char *path = cy_out_contents(&name).start;
	CY_AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (file < 0)
		return cy_error_system(errno, "cannot write %s", path);
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, file);
	if (command)
		write_command(&out, command);
	else
		write_overview(&out);
	return cy_out_flush(&out);
}

static struct cy_error *save_pages(const char *folder)
{
	if (mkdir(folder, 0777) != 0 && errno != EEXIST)
		return cy_error_system(errno, "cannot make %s", folder);
	for (size_t i = 0; cy_commands[i]; i++) {
		CY_TRY(save_page(folder, cy_commands[i]));
		const struct cy_command *const *each = cy_commands[i]->subcommands;
		for (; each && *each; each++)
			CY_TRY(save_page(folder, *each));
	}
	return save_page(folder, NULL);
}

int main(int argc, char **argv)
{
	return cy_exit_status(argc == 2 ? save_pages(argv[1])
					: cy_error_usage("usage: write-pages FOLDER"));
}
