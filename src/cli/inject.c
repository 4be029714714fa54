// cyclops inject: copy a recording, with build ids or JIT code added.

#include "base/file.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "replay/rewrite_inject.h"

#define SETS(field) CY_SETS(struct cy_injection, field)

static const struct cy_option options[] = {
	{ 'i', "input", "FILE", "the recording (default: standard input)", SETS(input) },
	{ 'o', "output", "FILE", "the new recording (default: standard output)", SETS(output) },
	{ 'b', "build-ids", NULL, "add the build ids of the binaries that samples fell in",
	  SETS(ids_of_hits) },
	{ 0, "buildid-all", NULL, "add those of all binaries that were mapped", SETS(all_ids) },
	{ 'j', "jit", NULL, "make a binary of each jitdump, and map its code", SETS(jit) },
	{ 'f', "force", NULL, "a recording is read whoever owns it", CY_ACCEPTED },
	{ 'v', "verbose", NULL, "there is no more to say", CY_ACCEPTED },
	{ 'k', "vmlinux", "FILE", "no symbols are read", CY_ACCEPTED },
	{ 0, "ignore-vmlinux", NULL, "no symbols are read", CY_ACCEPTED },
	{ 0, "kallsyms", "FILE", "no symbols are read", CY_ACCEPTED },
	CY_REFUSE('B', "mmap2-buildids", "use -b"),
	CY_REFUSE(0, "mmap2-buildid-all", "use --buildid-all"),
	CY_REFUSE(0, "known-build-ids"),
	CY_REFUSE('s', "sched-stat", "use 'cyclops record --off-cpu'"),
	CY_REFUSE(0, "convert-callchain", "use 'cyclops pack'"),
	CY_REFUSE(0, "unwind-style"),
	CY_REFUSE(0, "itrace", "'report' and 'script' decode an Arm SPE trace themselves"),
	CY_REFUSE(0, "strip"),
	CY_REFUSE(0, "aslr"),
	CY_REFUSE(0, "guest-data"),
	CY_REFUSE(0, "guestmount"),
	CY_REFUSE(0, "vm-time-correlation"),
	{ 0 },
};

// An earlier output is moved aside to NAME.old, which would be the end of an input of that name.
static struct cy_error *check_input_survives(const struct cy_injection *request)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_AUTO_FREE char *earlier = realpath(request->output, NULL);
	const char *old = cy_arena_printf(&arena, "%s.old", earlier ?: "");
	CY_TRY_ALLOC(old);
	if (earlier && cy_is_same_file(request->input, old))
		return cy_error_advise(
			cy_error_usage(
				"the input would be lost, since the earlier %s is kept as %s",
				request->output, old),
			"name another output");
	return NULL;
}

static struct cy_error *inject(struct cy_args args)
{
	struct cy_injection request = { .warnings = &cy_stderr_warnings };
	CY_TRY(cy_options_parse(&cy_inject_command, &args, &request));
	request.input = request.input ?: "-";
	request.output = request.output ?: "-";
	if (strcmp(request.input, "-") == 0 && isatty(STDIN_FILENO))
		return cy_error_usage("name a recording with -i, or pipe one in");
	CY_TRY(check_input_survives(&request));
	cy_explain_lost_files();
	return cy_inject(&request);
}

static int run(struct cy_args args)
{
	return cy_exit_status(inject(args));
}

const struct cy_command cy_inject_command = {
	.name = "inject",
	.summary = "copy a recording, with build ids or JIT code added",
	.usage = "[OPTIONS]",
	.description =
		"Copies a recording, from a file or a pipe to either, and adds what perf needs to name its\n"
		"code. cyclops's own views need neither step: they read jitdumps as they are.",
	.examples = "cyclops inject -j -i perf.data -o perf.jit.data\n"
		    "cyclops record -o - -- ./program | cyclops inject -b -o perf.data\n",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.run = run,
};
