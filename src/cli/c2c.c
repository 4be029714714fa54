// cyclops c2c: the cache lines that cores take from each other.
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/mem_record.h"
#include "cli/messages.h"
#include "render/sharing.h"

struct settings {
	struct cy_input_settings input;
	struct cy_sharing_options sharing;
	struct cy_sharing_style style;
	enum cy_switch source;
	int verbosity;
	bool json;
};

static struct cy_error *choose_ranking(void *settings, const char *value)
{
	const struct cy_ranking *ranking = cy_rankings;
	while (ranking->name && strcmp(ranking->name, value) != 0)
		ranking++;
	((struct settings *)settings)->sharing.ranking = ranking;
	return ranking->name ? NULL : cy_error_usage("'%s' is not tot, lcl, rmt or peer", value);
}

static struct cy_error *choose_coalescing(void *settings, const char *value)
{
	unsigned chosen = 0;
	struct cy_text rest = cy_text_of(value);
	for (struct cy_text name; cy_text_take_item(&rest, ',', &name);) {
		unsigned bit = 0;
		while (cy_coalescing_names[bit] && !cy_text_is(name, cy_coalescing_names[bit]))
			bit++;
		if (cy_coalescing_names[bit])
			chosen |= 1U << bit;
		else if (!cy_text_is(name, "offset"))
			return cy_error_usage("'%.*s' is not pid, tid, iaddr or dso",
					      CY_TEXT_ARGS(name));
	}
	((struct settings *)settings)->sharing.coalescing = chosen;
	return NULL;
}

#define SETS(field) CY_SETS(struct settings, field)

static const struct cy_option options[] = {
	{ 'd', "display", "KIND",
	  "rank lines by all (tot), local (lcl) or remote (rmt) HITMs, or by peer loads (peer; the default for arm64)",
	  CY_CALLS(choose_ranking) },
	{ 'c', "coalesce", "KEYS",
	  "split each offset's rows by any of pid,tid,iaddr,dso (default: iaddr)",
	  CY_CALLS(choose_coalescing) },
	{ 0, "double-cl", NULL, "treat two adjacent lines as one, as some prefetchers do",
	  SETS(sharing.double_lines) },
	{ 0, "show-all", NULL, "also show contended lines below 0.1%", SETS(sharing.show_all) },
	{ 0, "stats", NULL, "show only the statistics", SETS(sharing.only_totals) },
	{ 'N', "node-info", NULL, "show each node's share of a row; twice, its CPUs",
	  SETS(style.node_detail) },
	{ 0, "full-symbols", NULL, "do not cut long symbols", SETS(style.full_symbols) },
	{ 0, "source", NULL, "show the Source:Line column (default: on)", SETS(source) },
	{ 0, "json", NULL, "write one JSON document", SETS(json) },
	{ 'v', "verbose", NULL, "show the parameters of C++ functions", SETS(verbosity) },
	{ 0, "stdio", NULL, "no effect: the report is always text", CY_ACCEPTED },
	CY_REFUSE('g', "call-graph", "'cyclops mem report -g' shows the callers of accesses"),
	CY_REFUSE('M', "disassembler-style"),
	CY_REFUSE(0, "objdump"),
	CY_REFUSE(0, "stitch-lbr"),
	{ 0 },
};

static const struct cy_option filter_options[] = {
	{ 0, "comms", "LIST", "only these commands", SETS(input.filter.comms) },
	{ 0, "dsos", "LIST", "only code in these objects", SETS(input.filter.objects) },
	{ 0, "symbols", "LIST", "only code in these functions", SETS(input.filter.symbols) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Input", cy_input_options, offsetof(struct settings, input) },
	{ "Lines and rows", options },
	{ "Filters", filter_options },
	{ "More filters", cy_filter_options, offsetof(struct settings, input) },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, input) },
	{ 0 },
};

static struct cy_error *show(const struct settings *settings, const struct cy_sharing *sharing)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	if (settings->json)
		cy_render_sharing_json(&out, sharing);
	else
		CY_TRY(cy_render_sharing(&out, sharing, &settings->style));
	return cy_out_flush(&out);
}

static struct cy_error *report(struct settings *settings, struct cy_args args)
{
	CY_TRY(cy_options_parse(&cy_c2c_command, &args, settings));
	if (args.count)
		return cy_error_usage("unexpected argument '%s'", args.items[0]);
	settings->style.without_source = settings->source == CY_SWITCH_OFF;
	settings->input.symbols.with_parameters = settings->verbosity;
	settings->input.default_itrace = "M";
	CY_SCOPED(cy_input) input;
	CY_TRY(cy_input_init(&input, &settings->input, true));
	CY_SCOPED(cy_sharing) sharing;
	struct cy_error *err =
		cy_sharing_init(&sharing, &settings->sharing, input.replay, &input.filter);
	cy_progress_end();
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	// Only now has a pipe told of all its events.
	return cy_error_first(cy_expect_accesses(input.header, "c2c") ?: show(settings, &sharing),
			      err);
}

static int run(struct cy_args args)
{
	struct settings settings = { .sharing.coalescing = CY_BY_CODE };
	struct cy_args all = args;
	struct cy_error *err = cy_options_parse(&cy_c2c_command, &args, &settings);
	if (err)
		return cy_exit_status(err);
	bool has_early_options = args.count + (size_t)settings.verbosity < all.count;
	const char *verb = args.count ? cy_verb_find(&cy_c2c_command, cy_args_take(&args)) : "";
	if (strcmp(verb, "report") == 0)
		return cy_exit_status(report(&settings, args));
	if (strcmp(verb, "record") == 0 && !has_early_options)
		return cy_mem_record_run(&(struct cy_mem_record_request){ .for_c2c = true }, args);
	return cy_exit_status(cy_error_usage("usage: cyclops c2c %s", cy_c2c_command.usage));
}

const struct cy_command cy_c2c_command = {
	.name = "c2c",
	.summary = "find the cache lines that threads fight over",
	.usage = "record [OPTIONS] [-- PROGRAM] | report [OPTIONS]",
	.description =
		"Ranks cache lines by the loads that took them from another core, shows who reads and writes\n"
		"each offset, and says whether the sharing looks false or true. The options below are those of\n"
		"'report'; 'cyclops c2c record --help' lists the others.",
	.examples = "cyclops c2c record -a -- sleep 10\n"
		    "cyclops c2c report\n"
		    "cyclops c2c report -d rmt -c tid,iaddr -NN\n",
	.groups = groups,
	.takes_words = true,
	.verbs = (const char *const[]){ "record", "report", NULL },
	.subcommands = (const struct cy_command *const[]){ &cy_c2c_record_command, NULL },
	.run = run,
};
