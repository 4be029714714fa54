#include "cli/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/messages.h"
#include "cli/option_values.h"
#include "perfdata/off_cpu.h"

#define SETS(field) CY_SETS(struct cy_input_settings, field)

static struct cy_error *skip_traces(void *settings, const char *value)
{
	((struct cy_input_settings *)settings)->traces = CY_SWITCH_OFF;
	return NULL;
}

static struct cy_error *choose_trace_samples(void *settings, const char *value)
{
	struct cy_input_settings *input = settings;
	input->traces = CY_SWITCH_ON;
	input->itrace = value ?: "";
	return cy_itrace_parse(input->itrace, &(struct cy_itrace){ 0 });
}

static struct cy_error *limit_stacks(void *settings, const char *value)
{
	return cy_parse_count(value, &((struct cy_input_settings *)settings)->max_stack);
}

static struct cy_error *set_path(void *settings, const char *path)
{
	struct cy_input_settings *input = settings;
	if (input->path_given)
		return cy_error_advise(cy_error_usage("this command reads one recording at a time"),
				       "'report' and 'export' take many");
	input->path = path;
	input->path_given = true;
	return NULL;
}

#define FORCE { 'f', "force", NULL, "no effect: a recording is read whoever owns it", CY_ACCEPTED }

const struct cy_option cy_input_options[] = {
	{ 'i', "input", "FILE", "the recording, or - for standard input (default: perf.data)",
	  CY_CALLS(set_path) },
	FORCE,
	{ 0 },
};

const struct cy_option cy_inputs_options[] = {
	{ 'i', "input", "FILE",
	  "a recording, folded stacks or exported rows, or - for standard input (default: perf.data); repeat it, or list files, to merge many",
	  SETS(paths) },
	FORCE,
	{ 0 },
};

const struct cy_option cy_symbol_options[] = {
	{ 0, "symfs", "DIR", "look for binaries and debug files under this folder only",
	  SETS(symbols.symfs) },
	{ 0, "kallsyms", "FILE", "take the kernel's symbols from this copy of /proc/kallsyms",
	  SETS(symbols.kallsyms) },
	{ 0, "demangle", NULL, "demangle C++ and Rust names (default: on)", SETS(demangle) },
	{ 0, "max-stack", "N", "use at most N frames of each stack, from the leaf (default: 127)",
	  CY_CALLS(limit_stacks) },
	{ 0, "itrace", "[LETTERS]",
	  "the samples to make of an Arm SPE trace: iNi every Nth instruction, b branches, M loads and stores, f, m and t cache and TLB events, a remote accesses, l branch stacks (default: all but l)",
	  CY_CALLS(choose_trace_samples) },
	{ 0, "no-itrace", NULL, "skip hardware traces without a warning", CY_CALLS(skip_traces) },
	{ 'k', "vmlinux", "FILE", "take the kernel's symbols and source lines from this image",
	  SETS(symbols.vmlinux) },
	{ 0, "debuginfod", NULL, "fetch missing binaries and debug files from $DEBUGINFOD_URLS",
	  SETS(symbols.debuginfod) },
	{ 0, "demangle-kernel", NULL, "no effect: the kernel's names are demangled like any others",
	  CY_ACCEPTED },
	{ 0, "addr2line", "PROGRAM", "no effect: no other program reads source lines",
	  CY_ACCEPTED },
	{ 0 },
};

const struct cy_option cy_filter_options[] = {
	{ 'C', "cpu", "LIST", "only samples on these CPUs, such as 0,2-3", SETS(filter.cpus) },
	{ 0, "pid", "LIST", "only these processes", SETS(filter.pids) },
	{ 0, "tid", "LIST", "only these threads", SETS(filter.tids) },
	{ 0, "time", "RANGE",
	  "only samples in START,END (seconds; either may be left out), or in a share of the recording: 10%-30%, or 10%/2 for the second tenth",
	  SETS(filter.times) },
	{ 0 },
};

struct cy_error *cy_inputs_parse(const struct cy_command *command, struct cy_args args,
				 void *settings, struct cy_input_settings *input)
{
	CY_TRY(cy_options_parse_mixed(command, args, settings, &input->paths));
	size_t pipes = 0;
	CY_FOR_EACH(path, &input->paths)
		pipes += strcmp(*path, "-") == 0;
	input->path = input->paths.count ? input->paths.items[0] : NULL;
	return pipes > 1 ? cy_error_usage("standard input can be read only once") : NULL;
}

void cy_input_settings_deinit(struct cy_input_settings *settings)
{
	cy_string_vec_deinit(&settings->paths);
}

const char *cy_input_path(const struct cy_input_settings *settings)
{
	if (settings->path)
		return settings->path;
	struct stat status;
	bool piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
	return piped ? "-" : "perf.data";
}

bool cy_can_read_again(const char *path)
{
	struct stat status;
	return strcmp(path, "-") != 0 &&
	       (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static struct cy_error *open_recording(const struct cy_input_settings *settings,
				       struct cy_source **ret)
{
	struct cy_error *err = cy_recording_open(cy_input_path(settings), ret);
	if (err && err->errnum == ENOENT && !settings->path)
		return cy_error_advise(
			err, "'cyclops record -- PROGRAM' makes one, and -i names another");
	return err;
}

struct cy_error *cy_input_init(struct cy_input *input, const struct cy_input_settings *settings,
			       bool with_progress)
{
	*input = (struct cy_input){ .with_progress = with_progress };
	if (settings->paths.count > 1)
		return cy_error_usage("this view reads one recording at a time, not %zu",
				      settings->paths.count);
	struct cy_warnings *warnings = settings->warnings ?: &cy_stderr_warnings;
	cy_explain_lost_files();
	CY_TRY(open_recording(settings, &input->source));
	if (!settings->as_recorded)
		CY_TRY(cy_off_cpu_interpose(&input->source, warnings));
	input->header = input->source->header;
	CY_TRY(cy_filter_init(&input->filter, &settings->filter, input->header));
	struct cy_replay_options options = {
		.symbols = settings->symbols,
		.max_stack = settings->max_stack,
		.skip_traces = settings->traces == CY_SWITCH_OFF,
		.warnings = warnings,
		.progress = with_progress ? cy_progress_show : NULL,
	};
	options.symbols.mangled = settings->demangle == CY_SWITCH_OFF;
	options.symbols.warnings = warnings;
	if (!options.skip_traces)
		CY_TRY(cy_itrace_parse(settings->itrace ?: settings->default_itrace ?: "", &options.itrace));
	return cy_replay_create(input->source, &options, &input->replay);
}

void cy_input_deinit(struct cy_input *input)
{
	if (input->with_progress)
		cy_progress_end();
	cy_replay_destroy(input->replay);
	cy_filter_deinit(&input->filter);
	cy_source_destroy(input->source);
}

uint64_t cy_recorded_fields(const struct cy_header *header)
{
	uint64_t fields = 0;
	CY_FOR_EACH(event, &header->events)
		fields |= (*event)->attr.sample_type;
	return fields;
}
