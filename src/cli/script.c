// cyclops script: every sample of a recording, one after another.
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/messages.h"
#include "render/header.h"
#include "render/script_fields.h"

struct settings {
	struct cy_input_settings input;
	struct cy_script_options script;
	enum cy_switch inlined, parameters;
	bool header, only_header, full_header;
};

static struct cy_error *select_fields(void *settings, const char *value)
{
	return cy_script_select(&((struct settings *)settings)->script.selection, value);
}

#define SETS(field) CY_SETS(struct settings, field)

static const struct cy_option output_options[] = {
	{ 'F', "fields", "LIST",
	  "print these fields, or with +FIELD and -FIELD change the default ones; after hw:, sw:, trace:, raw: or break:, for that type of event only",
	  CY_CALLS(select_fields) },
	{ 'G', "hide-call-graph", NULL, "print one line for a sample, without its call chain",
	  SETS(script.hide_chains) },
	{ 0, "stop-bt", "LIST", "end each call chain at any of these functions",
	  SETS(script.last_frames) },
	{ 0, "inline", NULL, "show inlined functions in call chains (default: on)", SETS(inlined) },
	{ 0, "full-source-path", NULL, "with the field srcline, show files with their folders",
	  SETS(script.full_source_paths) },
	{ 0, "ns", NULL, "print times in nanoseconds", SETS(script.nanoseconds) },
	{ 0, "reltime", NULL, "count times from the first line", SETS(script.time_from_first) },
	{ 0, "deltatime", NULL, "count each time from the line before",
	  SETS(script.time_from_previous) },
	{ 0, "parameters", NULL, "show the parameters of C++ functions (default: on)",
	  SETS(parameters) },
	{ 'v', "verbose", NULL, "nothing to do: names are shown whole", CY_ACCEPTED },
	{ 0, "header", NULL, "describe the machine and the session first", SETS(header) },
	{ 0, "header-only", NULL, "print only that description", SETS(only_header) },
	{ 'I', "show-info", NULL, "add the topology and the caches to it", SETS(full_header) },
	{ 0, "show-kernel-path", NULL, "nothing to do: a recorded path is always shown",
	  CY_ACCEPTED },
	{ 0, "unwind-style", "NAME", "nothing to do: there is one unwinder", CY_ACCEPTED },
	{ 0 },
};

static const struct cy_option record_options[] = {
	{ 0, "show-task-events", NULL, "forks, new names and exits", SETS(script.show.tasks) },
	{ 0, "show-mmap-events", NULL, "new mappings", SETS(script.show.maps) },
	{ 0, "show-switch-events", NULL, "context switches", SETS(script.show.switches) },
	{ 0, "show-namespace-events", NULL, "each task's namespaces",
	  SETS(script.show.namespaces) },
	{ 0, "show-cgroup-events", NULL, "new cgroups", SETS(script.show.cgroups) },
	{ 0, "show-lost-events", NULL, "where records were lost", SETS(script.show.losses) },
	{ 0, "show-round-events", NULL, "the end of each pass over the buffers",
	  SETS(script.show.rounds) },
	{ 0, "show-bpf-events", NULL, "BPF programs and their symbols", SETS(script.show.bpf) },
	{ 0, "show-text-poke-events", NULL, "changes to the kernel's code",
	  SETS(script.show.text_pokes) },
	{ 0 },
};

static const struct cy_option choice_options[] = {
	{ 'c', "comms", "LIST", "only threads with these names", SETS(input.filter.comms) },
	{ 0, "dsos", "LIST", "only samples in these objects", SETS(input.filter.objects) },
	{ 'S', "symbols", "LIST", "only samples in these functions", SETS(input.filter.symbols) },
	{ 0 },
};

#define NO_SCRIPTS "pipe the output to your script instead"

static const struct cy_option refused_options[] = {
	CY_REFUSE('a', "all-cpus", "record first, with 'cyclops record -a'"),
	CY_REFUSE('d', "debug-mode"),
	CY_REFUSE('D', "dump-raw-trace", "'cyclops report -D' shows every record"),
	CY_REFUSE('g', "gen-script", NO_SCRIPTS),
	CY_REFUSE('l', "list", NO_SCRIPTS),
	CY_REFUSE('s', "script", NO_SCRIPTS),
	CY_REFUSE('L', "Latency"),
	CY_REFUSE(0, "addr-range"),
	CY_REFUSE(0, "call-ret-trace"),
	CY_REFUSE(0, "call-trace"),
	CY_REFUSE(0, "dlarg"),
	CY_REFUSE(0, "dlfilter"),
	CY_REFUSE(0, "dump-unsorted-raw-trace"),
	CY_REFUSE(0, "graph-function"),
	CY_REFUSE(0, "guest-code"),
	CY_REFUSE(0, "guestkallsyms"),
	CY_REFUSE(0, "guestmodules"),
	CY_REFUSE(0, "guestmount"),
	CY_REFUSE(0, "guestvmlinux"),
	CY_REFUSE(0, "insn-trace"),
	CY_REFUSE(0, "list-dlfilters"),
	CY_REFUSE(0, "max-blocks"),
	CY_REFUSE(0, "no-merge-callchains", "deferred call chains are always merged"),
	CY_REFUSE(0, "per-event-dump"),
	CY_REFUSE(0, "show-on-off-events"),
	CY_REFUSE(0, "stitch-lbr"),
	CY_REFUSE(0, "switch-off"),
	CY_REFUSE(0, "switch-on"),
	CY_REFUSE(0, "xed"),
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Input", cy_input_options, offsetof(struct settings, input) },
	{ "Output", output_options },
	{ "Other records to show", record_options },
	{ "Filters", choice_options },
	{ NULL, cy_filter_options, offsetof(struct settings, input) },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, input) },
	{ NULL, refused_options },
	{ 0 },
};

static void list_fields(struct cy_out *out)
{
	cy_out_string(out, "\nFields, in the order in which they are printed:\n");
	for (size_t i = 0; i < CY_SCRIPT_FIELDS; i++)
		cy_out_printf(out, "  %-27s %s\n", cy_script_fields[i].name,
			      cy_script_fields[i].help);
}

static struct cy_error *print_recording(struct cy_out *out, const struct settings *settings)
{
	CY_SCOPED(cy_input) input = { 0 };
	// A bar would get in the way of a pager, so only output to a file has one.
	bool to_file = !isatty(out->fd) && lseek(out->fd, 0, SEEK_CUR) >= 0;
	CY_TRY(cy_input_init(&input, &settings->input, to_file));
	if (!settings->only_header)
		CY_TRY(cy_script_check(&settings->script, input.header));
	if (settings->header || settings->only_header)
		cy_render_header(out, input.header, settings->full_header);
	if (settings->only_header)
		return cy_header_check(input.header);
	return cy_render_script(out, input.replay, &input.filter, &settings->script);
}

// As in `perf script report flamegraph`.
static struct cy_error *refuse_scripts(const char *word)
{
	static const char *const words[] = { "record", "report", "flamegraph", "gecko" };
	for (size_t i = 0; word && i < CY_COUNT(words); i++)
		if (strcmp(word, words[i]) == 0)
			return cy_error_advise(
				cy_error_usage("'script %s': perf's scripts are not supported",
					       word),
				"'cyclops report --html FILE' draws a flame graph, and 'cyclops export' writes other formats");
	return NULL;
}

static struct cy_error *script(struct cy_args args)
{
	struct settings settings = { .script.warnings = &cy_stderr_warnings };
	CY_TRY(refuse_scripts(args.items[0]));
	CY_TRY(cy_options_parse(&cy_script_command, &args, &settings));
	if (settings.script.time_from_first && settings.script.time_from_previous)
		return cy_error_usage("--reltime and --deltatime exclude each other");
	settings.script.with_inlined = cy_switch_is_on(settings.inlined, true);
	settings.input.symbols.with_parameters = cy_switch_is_on(settings.parameters, true);

	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	out.write_behind = true;
	struct cy_error *err = print_recording(&out, &settings);
	return cy_error_first(cy_out_flush(&out), err);
}

static int run(struct cy_args args)
{
	return cy_exit_status(script(args));
}

const struct cy_command cy_script_command = {
	.name = "script",
	.summary = "print every sample of a recording",
	.usage = "[OPTIONS]",
	.description =
		"Prints the samples of a recording in time order, each with its call chain, in the layout\n"
		"of 'perf script'.",
	.examples = "cyclops script -i perf.data | less\n"
		    "cyclops script -F comm,pid,time,ip,sym --ns\n"
		    "cyclops script -F +pid,-period -G --comms make,cc1\n"
		    "cyclops script --show-task-events --show-mmap-events\n",
	.groups = groups,
	.more_help = list_fields,
	.run = run,
};
