// cyclops mem: sample loads and stores, and report which level of the memory served them.
#include "cli/commands.h"
#include "cli/mem_record.h"
#include "cli/messages.h"
#include "cli/option_values.h"
#include "cli/report.h"
#include "events/memory.h"
#include "render/accesses.h"

#define FIRST_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"

struct settings {
	struct cy_report_settings report;
	struct cy_mem_record_request request;
	bool list_accesses;
};

#define SETS(field) CY_SETS(struct settings, field)

// These come first, so their names win over those of `report`.
static const struct cy_option options[] = {
	{ 't', "type", "KINDS",
	  "load, store or both (default); in a report it chooses the default sort keys",
	  SETS(request.type) },
	{ 'p', "phys-data", NULL, "with physical addresses", SETS(request.phys_data) },
	{ 0, "data-page-size", NULL, "with the size of the data's page",
	  SETS(request.data_page_size) },
	{ 0, "latency", NULL, "show how latencies are spread for each level, or for each row of -s",
	  SETS(report.latencies) },
	{ 'D', "dump-raw-samples", NULL, "list each access", SETS(list_accesses) },
	{ 'x', "field-separator", "TEXT", "separate the columns by this", SETS(report.separator) },
	CY_REFUSE('T', "type-profile"),
	{ 0 },
};

static const struct cy_option record_options[] = {
	{ 'e', "event", "TAGS", "the kinds of event; 'list' shows this machine's",
	  SETS(request.events) },
	{ 0, "ldlat", "CYCLES", "only loads that take at least this long", SETS(request.latency) },
	{ 0, "all-user", NULL, "only user code", SETS(request.all_user) },
	{ 'K', "all-kernel", NULL, "only the kernel", SETS(request.all_kernel) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Memory accesses", options },
	{ "Recording ('cyclops mem record --help' has more)", record_options },
	{ "Input", cy_inputs_options, offsetof(struct settings, report.input) },
	{ "Rows and columns", cy_report_options, offsetof(struct settings, report) },
	{ "Call graphs", cy_graph_options, offsetof(struct settings, report.graph) },
	{ "The page of --html", cy_page_options, offsetof(struct settings, report.page) },
	{ "More filters", cy_filter_options, offsetof(struct settings, report.input) },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, report.input) },
	{ 0 },
};

// -D and --latency have layouts of their own, in which these options would do nothing.
static struct cy_error *check_layout(const struct settings *settings)
{
	const struct cy_report_settings *report = &settings->report;
	bool list = settings->list_accesses;
	const struct cy_given_option unfit[] = {
		{ "--stats", report->stats },
		{ "--tui", report->tui },
		{ "--html", report->html },
		{ "--svg", report->svg },
		{ "--header", report->header || report->header_only },
		{ "--hierarchy", report->hierarchy },
		{ "--percent-limit", report->percent_limit > 0 },
		{ "--quiet", report->quiet },
		{ "--field-separator", report->separator && !list },
		{ "--dump-raw-trace", report->dump },
		{ "a view of branches",
		  report->branch_summary || report->total_cycles || report->branch_history },
	};
	if (!list && !report->latencies)
		return NULL;
	return cy_check_excluded(list ? "-D" : "--latency", unfit, CY_COUNT(unfit));
}

static struct cy_error *list_accesses(struct settings *settings)
{
	struct cy_report_settings *report = &settings->report;
	if (report->json || report->latencies || report->sort || report->fields)
		return cy_error_usage("-D has fixed columns; 'cyclops script -F' offers a choice");
	report->input.default_itrace = "M";
	CY_SCOPED(cy_input) input;
	CY_TRY(cy_input_init(&input, &report->input, false));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	out.write_behind = true;
	struct cy_access_style style = { report->separator, settings->request.phys_data,
					 settings->request.data_page_size };
	struct cy_error *err = cy_render_accesses(&out, input.replay, &input.filter, &style);
	return cy_error_first(cy_out_flush(&out), err ?: cy_expect_accesses(input.header, "mem"));
}

// Writes nothing where the default of `report --mem-mode` will do.
static struct cy_error *write_default_keys(struct cy_out *keys, const struct settings *settings)
{
	const struct cy_mem_record_request *request = &settings->request;
	unsigned operations;
	CY_TRY(cy_mem_parse_type(request->type ?: "", &operations));
	bool only_stores = operations == CY_STORES;
	if (settings->report.latencies)
		cy_out_string(keys, "mem");
	else if (only_stores || request->phys_data || request->data_page_size)
		cy_out_string(keys, only_stores ? STORE_KEYS : FIRST_KEYS);
	cy_out_string(keys, request->phys_data ? ",phys_daddr" : "");
	cy_out_string(keys, request->data_page_size ? ",data_page_size" : "");
	return cy_out_flush(keys);
}

static struct cy_error *report(struct settings *settings, struct cy_args args)
{
	CY_TRY(cy_inputs_parse(&cy_mem_command, args, settings, &settings->report.input));
	const struct cy_mem_record_request *request = &settings->request;
	if (request->events || request->latency || request->all_user || request->all_kernel)
		return cy_error_usage(
			"-e, --ldlat, --all-user and --all-kernel are for 'mem record'");
	CY_TRY(check_layout(settings));
	CY_SCOPED(cy_out) keys;
	cy_out_init_memory(&keys);
	CY_TRY(write_default_keys(&keys, settings));
	if (settings->list_accesses)
		return list_accesses(settings);
	struct cy_report_settings chosen = settings->report;
	chosen.default_sort = cy_out_contents(&keys).length ? keys.start : NULL;
	chosen.memory = chosen.show_samples = true;
	// A group here is a load event and the leader that some processors need for it.
	chosen.group = chosen.group ?: CY_SWITCH_OFF;
	// With latencies for each level, SPE's other kinds of sample would only repeat the
	// accesses.
	chosen.input.default_itrace = chosen.latencies ? "M" : NULL;
	return cy_report_run(&chosen);
}

// The words before `record` were parsed as a report's too, where they would be ignored.
static struct cy_error *check_record_options(struct cy_args before)
{
	static const struct cy_option own[] = {
		{ 't', "type", "KINDS", "", CY_ACCEPTED },
		{ 'p', "phys-data", NULL, "", CY_ACCEPTED },
		{ 0, "data-page-size", NULL, "", CY_ACCEPTED },
		{ 'C', "cpu", "LIST", "", CY_ACCEPTED },
		{ 'f', "force", NULL, "", CY_ACCEPTED },
		{ 'v', "verbose", NULL, "", CY_ACCEPTED },
		{ 0 },
	};
	static const struct cy_option_group allowed[] = { { "", own },
							  { "", record_options },
							  { 0 } };
	static const struct cy_command command = { .name = "mem",
						   .groups = allowed,
						   .takes_words = true };
	struct cy_error *err = cy_options_parse(&command, &before, &(struct settings){ 0 });
	return err ? cy_error_advise(err, "the options of 'record' go after that word") : NULL;
}

static int run_verb(struct settings *settings, struct cy_args all)
{
	struct cy_args args = all;
	struct cy_error *err = cy_options_parse(&cy_mem_command, &args, settings);
	if (err || !args.count)
		return cy_exit_status(
			err ?: cy_error_usage("usage: cyclops mem %s", cy_mem_command.usage));
	const char *word = cy_args_take(&args), *verb = cy_verb_find(&cy_mem_command, word);
	if (!*verb)
		return cy_exit_status(cy_error_usage("'%s' is neither record nor report", word));
	if (strcmp(verb, "report") == 0)
		return cy_exit_status(report(settings, args));
	settings->request.cpus = settings->report.input.filter.cpus;
	return cy_exit_status(check_record_options(all))
		       ?: cy_mem_record_run(&settings->request, args);
}

static int run(struct cy_args args)
{
	struct settings settings = { 0 };
	int status = run_verb(&settings, args);
	cy_input_settings_deinit(&settings.report.input);
	return status;
}

const struct cy_command cy_mem_command = {
	.name = "mem",
	.summary = "sample loads and stores, and show which level of the memory served them",
	.usage = "[OPTIONS] record|report [OPTIONS]",
	.description =
		"'record' samples memory accesses with whatever the processor has for that. 'report' adds\n"
		"them up by their latency; it is 'report --mem-mode -n'.",
	.examples = "cyclops mem record -- ./server\n"
		    "cyclops mem report --latency\n"
		    "cyclops mem report -s symbol,symbol_daddr,mem\n"
		    "cyclops mem report -F overhead,cache,memory,dso\n",
	.groups = groups,
	.takes_words = true,
	.more_help = cy_report_write_keys_help,
	.verbs = (const char *const[]){ "record", "report", NULL },
	.subcommands = (const struct cy_command *const[]){ &cy_mem_record_command, NULL },
	.run = run,
};
