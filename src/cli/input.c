#include "cli/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/messages.h"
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
	uint64_t *limit = &((struct cy_input_settings *)settings)->max_stack;
	if (!cy_text_to_number(cy_text_of(value), limit) || !*limit)
		return cy_error_usage("'%s' is not a whole number of 1 or more", value);
	return NULL;
}

const struct cy_option cy_input_options[] = {
	{ 'i', "input", "FILE", "the recording, or - for standard input (default: perf.data)",
	  SETS(path) },
	{ 'f', "force", NULL, "no effect: a recording is read whoever owns it", CY_ACCEPTED },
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

static const char *default_path(void)
{
	struct stat status;
	bool piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
	return piped ? "-" : "perf.data";
}

static struct cy_error *open_recording(const char *path, struct cy_source **ret)
{
	struct cy_error *err = cy_recording_open(path ?: default_path(), ret);
	if (err && err->errnum == ENOENT && !path)
		return cy_error_advise(
			err, "'cyclops record -- PROGRAM' makes one, and -i names another");
	return err;
}

struct cy_error *cy_input_init(struct cy_input *input, const struct cy_input_settings *settings,
			       bool with_progress)
{
	*input = (struct cy_input){ 0 };
	cy_explain_lost_files();
	CY_TRY(open_recording(settings->path, &input->source));
	if (!settings->as_recorded)
		CY_TRY(cy_off_cpu_interpose(&input->source, &cy_stderr_warnings));
	input->header = input->source->header;
	CY_TRY(cy_filter_init(&input->filter, &settings->filter, input->header));
	struct cy_replay_options options = {
		.symbols = settings->symbols,
		.max_stack = settings->max_stack,
		.skip_traces = settings->traces == CY_SWITCH_OFF,
		.warnings = &cy_stderr_warnings,
		.progress = with_progress ? cy_progress_show : NULL,
	};
	options.symbols.mangled = settings->demangle == CY_SWITCH_OFF;
	options.symbols.warnings = &cy_stderr_warnings;
	if (!options.skip_traces)
		CY_TRY(cy_itrace_parse(settings->itrace ?: settings->default_itrace ?: "", &options.itrace));
	return cy_replay_create(input->source, &options, &input->replay);
}

void cy_input_deinit(struct cy_input *input)
{
	cy_progress_end();
	cy_replay_destroy(input->replay);
	cy_filter_deinit(&input->filter);
	cy_source_destroy(input->source);
}
