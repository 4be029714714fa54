// cyclops top: where the samples fall right now.
#include "cli/top.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/option_values.h"

#define SETS(field) CY_SETS(struct cy_top_settings, field)
#define RECORD(field) CY_SETS(struct cy_record_settings, field)

static const double shortest_delay = 0.01, longest_delay = 3600;

static const struct cy_option sampling_options[] = {
	{ 'F', "freq", "HZ", "samples a second, or max (1000 among all CPUs)",
	  CY_CALLS(cy_record_set_frequency) },
	{ 'c', "count", "N", "one sample every N events", CY_CALLS(cy_record_set_period) },
	{ 'm', "mmap-pages", "SIZE", "each CPU's buffer, in pages or with K, M or G",
	  CY_CALLS(cy_record_set_ring_sizes) },
	{ 'g', NULL, NULL, "call stacks, by frame pointers", RECORD(sampling.call_chains) },
	{ 0, "call-graph", "MODE[,SIZE]", "call stacks by fp, dwarf or lbr, as in 'cyclops record'",
	  CY_CALLS(cy_record_set_call_graph) },
	{ 'K', "hide_kernel_symbols", NULL, "sample only user code", RECORD(sampling.all_user) },
	{ 'U', "hide_user_symbols", NULL, "sample only the kernel", RECORD(sampling.all_kernel) },
	{ 0 },
};

static struct cy_error *choose_syntax(void *settings, const char *name)
{
	return cy_parse_syntax(name, &((struct cy_top_settings *)settings)->report.intel_syntax);
}

static const struct cy_option view_options[] = {
	{ 'd', "delay", "SECONDS", "the time between updates (2)", SETS(delay) },
	{ 'z', "zero", NULL, "show only the samples since the last update", SETS(zero) },
	{ 's', "sort", "KEYS", "what makes a row (dso,symbol); +KEYS adds to that",
	  SETS(report.sort) },
	{ 0, "fields", "KEYS", "the columns, figures included", SETS(report.fields) },
	{ 0, "children", NULL, "count a sample for its callers too (default: on with stacks)",
	  SETS(report.children) },
	{ 0, "inline", NULL, "show inlined functions in stacks", SETS(report.graph.inlined) },
	{ 0, "addresses", NULL, "a row for each address without a symbol, not one for its object",
	  SETS(addresses) },
	{ 'H', "hierarchy", NULL, "nest the rows, a level for each sort key",
	  SETS(report.hierarchy) },
	{ 'n', "show-nr-samples", NULL, "add a column with the number of samples",
	  SETS(report.show_samples) },
	{ 0, "show-total-period", NULL, "add a column with the sum of the periods",
	  SETS(report.show_period) },
	{ 0, "group-sort-idx", "N", "order a group's rows by its event N, counted from 0",
	  SETS(report.sorting_event) },
	{ 0, "percent-limit", "PERCENT", "leave out rows and branches lighter than this",
	  SETS(report.percent_limit) },
	{ 0, "percentage", "BASE", "absolute: of all samples (default); relative: of those shown",
	  SETS(report.percentage) },
	{ 0, "comms", "LIST", "only these commands", SETS(report.input.filter.comms) },
	{ 0, "dsos", "LIST", "only these objects", SETS(report.input.filter.objects) },
	{ 0, "symbols", "LIST", "only these symbols", SETS(report.input.filter.symbols) },
	{ 'w', "column-widths", "LIST", "with --stdio, the widths of the columns, from the left",
	  SETS(report.widths) },
	{ 0, "stdio", NULL, "print a table for each update, in place of the browser", SETS(stdio) },
	{ 0, "json", NULL, "print a JSON report for each update", SETS(report.json) },
	{ 'E', "entries", "N", "print so many rows (20, or a screenful); implies --stdio",
	  SETS(entries) },
	{ 0, "iterations", "N", "end after so many updates; implies --stdio", SETS(iterations) },
	{ 0, "tui", NULL, "browse the updates (default: on a terminal)", SETS(report.tui) },
	{ 'M', "disassembler-style", "STYLE", "for x86 code in the browser, att (default) or intel",
	  CY_CALLS(choose_syntax) },
	{ 0, "no-bpf-event", NULL, "no effect: BPF programs' code is never read", CY_ACCEPTED },
	CY_IGNORE_VMLINUX_OPTION,
	{ 'v', "verbose", NULL, "no effect: names are shown whole", CY_ACCEPTED },
	{ 0, "force", NULL, "no effect: no recording is read", CY_ACCEPTED },
	{ 0, "proc-map-timeout", "MS", "no effect: a process's mappings are always read whole",
	  CY_ACCEPTED },
	{ 0, "num-thread-synthesize", "N", "no effect: it changes no result", CY_ACCEPTED },
	CY_REFUSE('b', "branch-any"),
	CY_REFUSE('D', "dump-symtab"),
	CY_REFUSE('f', "count-filter", "use --percent-limit"),
	CY_REFUSE('j', "branch-filter"),
	CY_REFUSE('r', "realtime"),
	CY_REFUSE(0, "all-cgroups"),
	CY_REFUSE(0, "asm-raw"),
	CY_REFUSE(0, "branch-history"),
	CY_REFUSE(0, "ignore-callees"),
	CY_REFUSE(0, "namespaces"),
	CY_REFUSE(0, "objdump"),
	CY_REFUSE(0, "overwrite"),
	CY_REFUSE(0, "prefix"),
	CY_REFUSE(0, "prefix-strip"),
	CY_REFUSE(0, "raw-trace"),
	CY_REFUSE(0, "show-on-off-events"),
	CY_REFUSE(0, "source"),
	CY_REFUSE(0, "stitch-lbr"),
	CY_REFUSE(0, "switch-off"),
	CY_REFUSE(0, "switch-on"),
	CY_REFUSE(0, "sym-annotate"),
	{ 0 },
};

static struct cy_error *top(struct cy_args args, struct cy_top_settings *settings)
{
	CY_TRY(cy_options_parse(&cy_top_command, &args, settings));
	if (!(settings->delay >= shortest_delay && settings->delay <= longest_delay))
		return cy_error_usage("--delay: it must be from %g to %g seconds", shortest_delay,
				      longest_delay);
	return cy_top_run(settings);
}

static int run(struct cy_args args)
{
	struct cy_top_settings settings = {
		.report = { .default_sort = "dso,symbol", .graph.inlined = CY_SWITCH_OFF },
		.delay = 2,
	};
	struct cy_error *err = top(args, &settings);
	cy_string_vec_deinit(&settings.record.events);
	return cy_exit_status(err);
}

static const struct cy_option_group groups[] = {
	{ "What to sample", cy_record_target_options, offsetof(struct cy_top_settings, record) },
	{ "How to sample", cy_record_event_options, offsetof(struct cy_top_settings, record) },
	{ NULL, sampling_options, offsetof(struct cy_top_settings, record) },
	{ "What to show", view_options },
	{ "Symbols", cy_symbol_options, offsetof(struct cy_top_settings, report.input) },
	{ 0 },
};

const struct cy_command cy_top_command = {
	.name = "top",
	.summary = "show where the samples fall right now",
	.usage = "[OPTIONS]",
	.description =
		"Samples every CPU, or your own processes if that is all you may see, and shows the\n"
		"busiest functions in the browser. Each update forgets an eighth of the older samples.",
	.examples = "cyclops top\n"
		    "cyclops top -g -p 1234\n"
		    "cyclops top -e page-faults -s comm -d 1\n"
		    "cyclops top -E 10 --iterations 1\n",
	.groups = groups,
	.more_help = cy_report_write_keys_help,
	.run = run,
};
