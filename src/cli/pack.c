// cyclops pack: rewrite a recording so that it needs no other file.
#include "replay/pack.h"

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/messages.h"

struct settings {
	struct cy_input_settings input;
	const char *output;
	bool quiet;
};

#define SETS(field) CY_SETS(struct settings, field)

static const struct cy_option output_options[] = {
	{ 'o', "output", "FILE", "the packed recording (default: in place of the input)",
	  SETS(output) },
	{ 'q', "quiet", NULL, "say nothing but errors", SETS(quiet) },
	{ 0 },
};

static const struct cy_option symbol_options[] = {
	{ 0, "symfs", "DIR", "look for binaries and debug files under this folder only",
	  SETS(input.symbols.symfs) },
	{ 0, "kallsyms", "FILE", "take the kernel's symbols from this copy of /proc/kallsyms",
	  SETS(input.symbols.kallsyms) },
	{ 'k', "vmlinux", "FILE", "take the kernel's symbols and source lines from this image",
	  SETS(input.symbols.vmlinux) },
	{ 0, "debuginfod", NULL, "fetch missing binaries and debug files from $DEBUGINFOD_URLS",
	  SETS(input.symbols.debuginfod) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Files", cy_input_options, offsetof(struct settings, input) },
	{ NULL, output_options },
	{ "Where the names come from", symbol_options },
	{ 0 },
};

static void tell(const struct cy_pack_result *result, const char *output, bool quiet)
{
	if (result->shortfall && result->in_place)
		cy_say("kept the original as %s.old, because %s", output, result->shortfall);
	if (quiet)
		return;
	if (result->shortfall && !result->in_place)
		cy_say("the original holds more than %s, because %s", output, result->shortfall);
	if (result->names.nameless_objects)
		cy_say("found no names in %zu of the binaries; 'cyclops report -s dso,sym' shows which",
		       result->names.nameless_objects);
	cy_say("packed %s (%.1f MB); functions: %zu, binaries: %zu", output,
	       (double)result->bytes / 1e6, result->names.functions, result->names.objects);
}

static struct cy_error *pack(struct cy_args args)
{
	struct settings settings = { .input.path = "perf.data" };
	CY_TRY(cy_options_parse(&cy_pack_command, &args, &settings));
	const char *output = settings.output ?: settings.input.path;
	struct cy_replay_options options = {
		.symbols = settings.input.symbols,
		.warnings = settings.quiet ? NULL : &cy_stderr_warnings,
		.progress = settings.quiet ? NULL : cy_progress_show,
	};
	options.symbols.warnings = options.warnings;
	cy_explain_lost_files();
	struct cy_pack_result result;
	struct cy_error *err = cy_pack_recording(settings.input.path, output, &options, &result);
	cy_progress_end();
	if (result.written)
		tell(&result, output, settings.quiet);
	return err;
}

static int run(struct cy_args args)
{
	return cy_exit_status(pack(args));
}

const struct cy_command cy_pack_command = {
	.name = "pack",
	.summary = "make a recording stand alone, without its binaries",
	.usage = "[OPTIONS]",
	.description =
		"Unwinds the recording's stack dumps, and stores in it the names, inlined frames and lines\n"
		"of the addresses that were hit. It then reports the same after a rebuild, or on another\n"
		"machine, and perf still reads it.",
	.examples = "cyclops pack\n"
		    "cyclops pack -i perf.data -o for-the-bug-report.data\n",
	.groups = groups,
	.run = run,
};
