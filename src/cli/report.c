// cyclops report: where the samples fell.
#include "cli/report.h"

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/option_values.h"
#include "cli/report_views.h"
#include "render/header.h"
#include "render/latencies.h"
#include "render/stats.h"

#define SETS(field) CY_SETS(struct cy_report_settings, field)
#define IN_ANNOTATE "'cyclops annotate' has it"

static struct cy_error *choose_syntax(void *settings, const char *name)
{
	return cy_parse_syntax(name, &((struct cy_report_settings *)settings)->intel_syntax);
}

const struct cy_option cy_report_options[] = {
	{ 's', "sort", "KEYS",
	  "what makes a row (default: comm,dso,symbol); +KEYS adds to the default", SETS(sort) },
	{ 'F', "fields", "KEYS", "the columns, figures included; +KEYS adds to the usual ones",
	  SETS(fields) },
	{ 0, "children", NULL,
	  "count a sample for its callers too (default: on if there are stacks)", SETS(children) },
	{ 'b', "branch-stack", NULL,
	  "count branches, not samples (default: on if they were recorded)", SETS(branches) },
	{ 0, "mem-mode", NULL, "count memory accesses by their latency", SETS(memory) },
	{ 0, "group", NULL, "show events side by side (default: those recorded as a group)",
	  SETS(group) },
	{ 0, "group-sort-idx", "N", "order a group's rows by its event N, counted from 0",
	  SETS(sorting_event) },
	{ 'H', "hierarchy", NULL, "nest the rows, a level for each sort key", SETS(hierarchy) },
	{ 'n', "show-nr-samples", NULL, "add a column with the number of samples",
	  SETS(show_samples) },
	{ 0, "show-total-period", NULL, "add a column with the sum of the periods",
	  SETS(show_period) },
	{ 0, "show-cpu-utilization", NULL, "add columns for the kernel's and the user's part",
	  SETS(show_modes) },
	{ 0, "showcpuutilization", NULL, "the same", SETS(show_modes) },
	{ 0, "percent-limit", "PERCENT", "leave out rows and branches lighter than this",
	  SETS(percent_limit) },
	{ 0, "percentage", "BASE",
	  "absolute: shares of all samples (default); relative: of those that the filters show",
	  SETS(percentage) },
	{ 0, "time-quantum", "TIME", "the step of the sort key time (default: 100ms)",
	  SETS(time_quantum) },
	{ 0, "ns", NULL, "show that key in nanoseconds", SETS(nanoseconds) },
	{ 'c', "comms", "LIST", "only these commands", SETS(input.filter.comms) },
	{ 'd', "dsos", "LIST", "only these objects", SETS(input.filter.objects) },
	{ 'S', "symbols", "LIST",
	  "only these symbols; in each of these lists, file://PATH stands for a file's lines",
	  SETS(input.filter.symbols) },
	{ 'U', "hide-unresolved", NULL, "drop samples and frames without a symbol",
	  SETS(input.filter.only_resolved) },
	{ 0, "full-source-path", NULL, "show source files with their folders",
	  SETS(full_source_paths) },
	{ 't', "field-separator", "TEXT", "separate the columns by this, without padding",
	  SETS(separator) },
	{ 'w', "column-widths", "LIST",
	  "the widths of the columns, from the left; 0 leaves one as it is", SETS(widths) },
	{ 0, "stdio-color", "[WHEN]", "always, never or auto (default)", SETS(colour) },
	{ 'q', "quiet", NULL, "rows alone: no headings or warnings", SETS(quiet) },
	{ 0, "parameters", NULL, "show the parameters of C++ functions (default: on)",
	  SETS(parameters) },
	{ 'v', "verbose", NULL, "no effect: names are shown whole", CY_ACCEPTED },
	{ 0, "json", NULL, "write JSON", SETS(json) },
	{ 0, "html", "FILE",
	  "write a page with a flame graph, a table and a timeline; - for standard output",
	  SETS(html) },
	{ 0, "svg", "FILE", "write a plain flame graph; - for standard output", SETS(svg) },
	{ 0, "header", NULL, "first show what the recording says about its machine", SETS(header) },
	{ 0, "header-only", NULL, "show only that", SETS(header_only) },
	{ 'I', "show-info", NULL, "with the header, show the topology too", SETS(full_header) },
	{ 0, "stats", NULL, "only count the records of each type", SETS(stats) },
	{ 0, "branch-summary", NULL,
	  "for each branch: how often it was seen, taken and mispredicted", SETS(branch_summary) },
	{ 0, "total-cycles", NULL, "the cycles of each block of code between two branches",
	  SETS(total_cycles) },
	{ 0, "branch-history", NULL, "the branches that led to each place", SETS(branch_history) },
	{ 'D', "dump-raw-trace", NULL, "show every record", SETS(dump) },
	{ 0, "tui", NULL, "browse the report (default: on a terminal)", SETS(tui) },
	{ 'M', "disassembler-style", "STYLE", "for x86 code in the browser, att (default) or intel",
	  CY_CALLS(choose_syntax) },
	{ 0, "stdio", NULL, "write text, on a terminal too", SETS(stdio) },
	{ 0, "skip-empty", NULL, "no effect: events without samples are always left out",
	  CY_ACCEPTED },
	{ 'm', "modules", NULL, "no effect: modules always get their symbols", CY_ACCEPTED },
	CY_IGNORE_VMLINUX_OPTION,
	{ 0, "addr2line-style", "STYLE", "no effect: there is one reader of source lines",
	  CY_ACCEPTED },
	{ 0, "unwind-style", "STYLE", "no effect: there is one unwinder", CY_ACCEPTED },
	CY_REFUSE('p', "parent"),
	CY_REFUSE('T', "threads", "-s tid gives a row for each thread"),
	CY_REFUSE('x', "exclude-other"),
	CY_REFUSE(0, "asm-raw", IN_ANNOTATE),
	CY_REFUSE(0, "disable-order"),
	CY_REFUSE(0, "gtk"),
	CY_REFUSE(0, "ignore-callees"),
	CY_REFUSE(0, "latency"),
	CY_REFUSE(0, "mmaps", "'cyclops script --show-mmap-events' lists the mappings"),
	CY_REFUSE(0, "objdump", IN_ANNOTATE),
	CY_REFUSE(0, "parallelism"),
	CY_REFUSE(0, "percent-type", IN_ANNOTATE),
	CY_REFUSE(0, "prefix", IN_ANNOTATE),
	CY_REFUSE(0, "prefix-strip", IN_ANNOTATE),
	CY_REFUSE(0, "pretty"),
	CY_REFUSE(0, "raw-trace"),
	CY_REFUSE(0, "samples"),
	CY_REFUSE(0, "show-on-off-events"),
	CY_REFUSE(0, "show-ref-call-graph"),
	CY_REFUSE(0, "socket-filter", "-C chooses CPUs"),
	CY_REFUSE(0, "stitch-lbr"),
	CY_REFUSE(0, "switch-off"),
	CY_REFUSE(0, "switch-on"),
	CY_REFUSE(0, "symbol-filter", "-S chooses symbols by their whole names"),
	CY_REFUSE(0, "tasks", "'cyclops script --show-task-events' lists the tasks"),
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Input", cy_inputs_options, offsetof(struct cy_report_settings, input) },
	{ "Rows and columns", cy_report_options },
	{ "Call graphs", cy_graph_options, offsetof(struct cy_report_settings, graph) },
	{ "The page of --html", cy_page_options, offsetof(struct cy_report_settings, page) },
	{ "More filters", cy_filter_options, offsetof(struct cy_report_settings, input) },
	{ "Symbols", cy_symbol_options, offsetof(struct cy_report_settings, input) },
	{ 0 },
};

void cy_report_write_keys_help(struct cy_out *out)
{
	cy_out_string(out, "\nSort keys:\n");
	for (const struct cy_key *key = cy_keys; key->name; key++)
		cy_out_printf(out, "  %-28s%.*s%s\n", key->name,
			      CY_TEXT_ARGS(cy_text_trim(cy_text_of(key->heading))),
			      key->traits & CY_KEY_BRANCH ? " (with -b)" : "");
	cy_out_string(out, "\nFigures, for -F and -s:\n ");
	for (const struct cy_figure *figure = cy_figures; figure->name; figure++)
		cy_out_printf(out, " %s", figure->name);
	cy_out_string(out, "\n\nBreakdowns of memory accesses, for -F:\n ");
	for (size_t i = 0; i < CY_BREAKDOWNS; i++)
		cy_out_printf(out, " %s", cy_breakdowns[i].name);
	cy_out_char(out, '\n');
}

static struct cy_error *show_header(struct cy_out *out, struct cy_input *input,
				    const struct cy_report_settings *settings)
{
	const struct cy_header *header = input->header;
	if (settings->json) {
		struct cy_json json = { .out = out };
		cy_json_begin_object(&json, NULL);
		cy_json_unsigned(&json, "version", 1);
		cy_json_begin_object(&json, "header");
		cy_render_header_json(&json, header);
		cy_json_end_object(&json);
		cy_json_end_object(&json);
	} else {
		cy_render_header(out, header, settings->full_header);
	}
	return cy_header_check(header);
}

// A report of rows, while its profile is loaded.
struct tables {
	struct cy_load load;
	const struct cy_report_settings *settings;
	struct cy_report_plan plan;
	struct cy_profile *profile;
	struct cy_out *out;
};

static struct cy_error *plan_tables(struct cy_load *load, const struct cy_input *model)
{
	struct tables *tables = CY_CONTAINER_OF(load, struct tables, load);
	if (tables->settings->header && !model->source)
		return cy_error_usage("--header: imported stacks have none");
	CY_TRY(cy_report_plan(tables->settings, model, &tables->plan));
	load->options = tables->plan.profile;
	return NULL;
}

static struct cy_error *write_tables(const struct tables *tables, const struct cy_header *header)
{
	const struct cy_report_settings *settings = tables->settings;
	struct cy_out *out = tables->out;
	CY_SCOPED(cy_report) report;
	CY_TRY(cy_report_init(&report, tables->profile, &tables->plan.report));
	cy_progress_end();
	if (!report.tables.count && !settings->quiet)
		cy_say("the recording has no samples to show");
	if (settings->latencies)
		return settings->json ? cy_render_latencies_json(out, &report)
				      : cy_render_latencies(out, &report, cy_locale_is_utf8());
	if (settings->json)
		return cy_render_report_json(out, &report, header);
	if (header)
		cy_render_header(out, header, settings->full_header);
	return cy_render_report(out, &report, &tables->plan.style);
}

static struct cy_error *write_with_header(struct cy_load *load, const struct cy_header *header)
{
	return write_tables(CY_CONTAINER_OF(load, struct tables, load), header);
}

static struct cy_error *show_tables(struct cy_out *out, const struct cy_report_settings *settings)
{
	struct tables tables = {
		.load = { &settings->input, .with_progress = !settings->quiet, .plan = plan_tables,
			  .finish = settings->header ? write_with_header : NULL },
		.settings = settings,
		.out = out,
	};
	struct cy_error *err = cy_load_profile(&tables.load, &tables.profile);
	if (!settings->header && (!err || err->kind == CY_ERROR_DAMAGED))
		err = cy_error_first(write_tables(&tables, NULL), err);
	cy_profile_destroy(tables.profile);
	return err;
}

static struct cy_error *show_stats(struct cy_out *out, struct cy_input *input,
				   const struct cy_report_settings *settings)
{
	if (input->filter.in_use)
		return cy_error_usage("--stats counts all records, so it takes no filter");
	return cy_render_stats(out, input->source, settings->json);
}

// What a report may show in place of its tables.
static const struct view {
	const char *option;
	size_t flag;
	struct cy_error *(*show)(struct cy_out *out, struct cy_input *input,
				 const struct cy_report_settings *settings);
	const char *itrace; // the samples that it wants of a hardware trace
} views[] = {
	{ "--header-only", offsetof(struct cy_report_settings, header_only), show_header },
	{ "--stats", offsetof(struct cy_report_settings, stats), show_stats },
	{ "--dump-raw-trace", offsetof(struct cy_report_settings, dump), cy_show_dump },
	{ "--branch-summary", offsetof(struct cy_report_settings, branch_summary),
	  cy_show_branch_summary, "bl" },
	{ "--total-cycles", offsetof(struct cy_report_settings, total_cycles), cy_show_total_cycles,
	  "bl" },
	{ "--branch-history", offsetof(struct cy_report_settings, branch_history),
	  cy_show_branch_history, "bl" },
};

static struct cy_error *choose_view(const struct cy_report_settings *settings,
				    const struct view **ret)
{
	*ret = NULL;
	for (const struct view *view = views; view < views + CY_COUNT(views); view++) {
		if (!*((const bool *)settings + view->flag))
			continue;
		if (*ret)
			return cy_error_usage("%s and %s exclude each other", (*ret)->option,
					      view->option);
		*ret = view;
	}
	return NULL;
}

static struct cy_error *show_view(struct cy_out *out, const struct view *view,
				  const struct cy_report_settings *settings)
{
	CY_SCOPED(cy_input) input;
	CY_TRY(cy_input_init(&input, &settings->input, !settings->quiet && !settings->dump));
	return view->show(out, &input, settings);
}

struct cy_error *cy_report_run(struct cy_report_settings *settings)
{
	const struct view *view;
	CY_TRY(choose_view(settings, &view));
	if (view && settings->graph.key != CY_FRAMES_BY_FUNCTION)
		return cy_error_usage("%s does not take -g srcline or -g address", view->option);
	const char *picture = settings->html ? "--html" : settings->svg ? "--svg" : NULL;
	if (view && picture)
		return cy_error_usage("%s and %s exclude each other", view->option, picture);
	if ((view || settings->header) && settings->input.paths.count > 1)
		return cy_error_usage("%s takes one recording at a time, not %zu",
				      view ? view->option : "--header",
				      settings->input.paths.count);
	if (settings->quiet)
		settings->input.warnings = &cy_no_warnings;
	settings->input.as_recorded = settings->dump || settings->stats;
	if (view)
		settings->input.default_itrace = view->itrace;
	else if (settings->branches == CY_SWITCH_ON)
		settings->input.default_itrace = "bl1";
	settings->input.symbols.with_parameters = cy_switch_is_on(settings->parameters, true);
	if (settings->page.source && !settings->html)
		return cy_error_usage("--source and --no-source are for --html");
	bool browse;
	CY_TRY(cy_report_wants_browser(settings, view ? view->option : picture, &browse));
	if (browse)
		return cy_report_browse(settings);
	if (picture)
		return cy_report_draw(settings);
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	out.write_behind = true;
	struct cy_error *err = view ? show_view(&out, view, settings) : show_tables(&out, settings);
	return cy_error_first(cy_out_flush(&out), err);
}

static int run(struct cy_args args)
{
	struct cy_report_settings settings = { 0 };
	struct cy_error *err = cy_inputs_parse(&cy_report_command, args, &settings, &settings.input)
				       ?: cy_report_run(&settings);
	cy_input_settings_deinit(&settings.input);
	return cy_exit_status(err);
}

const struct cy_command cy_report_command = {
	.name = "report",
	.summary = "show where the samples of a recording fell",
	.usage = "[OPTIONS] [FILE...]",
	.description =
		"Adds up a recording's samples into rows, the heaviest first. If it has stacks, each row gets\n"
		"a call graph, and a column that counts what its callees did too. Many recordings are merged.\n"
		"On a terminal the report opens in a browser, where ? lists the keys.",
	.examples = "cyclops report\n"
		    "cyclops report -i build.data -s comm,dso -n\n"
		    "cyclops report --no-children -g none --percent-limit 1\n"
		    "cyclops report --no-children -s comm -g folded,0,caller,count\n"
		    "cyclops report --hierarchy --time 50%-100%\n"
		    "cyclops report --html profile.html\n"
		    "cyclops report -s host,symbol hosts/*.data\n",
	.groups = groups,
	.takes_words = true,
	.more_help = cy_report_write_keys_help,
	.run = run,
};
