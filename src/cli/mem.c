// cyclops mem: a report of memory accesses.
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/report.h"

#define FIRST_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"

struct settings {
	struct cy_report_settings report;
	const char *type;
	bool physical, page_sizes;
};

#define SETS(field) CY_SETS(struct settings, field)

// These come first, so their letters win over those of `report`.
static const struct cy_option options[] = {
	{ 't', "type", "KINDS",
	  "load, store or both (default), which chooses the default sort keys", SETS(type) },
	{ 'p', "phys-data", NULL, "add the physical address", SETS(physical) },
	{ 0, "data-page-size", NULL, "add the size of the data's page", SETS(page_sizes) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Memory accesses", options },
	{ "Input", cy_input_options, offsetof(struct settings, report.input) },
	{ "Rows and columns", cy_report_options, offsetof(struct settings, report) },
	{ "Call graphs", cy_graph_options, offsetof(struct settings, report.graph) },
	{ "More filters", cy_filter_options, offsetof(struct settings, report.input) },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, report.input) },
	{ 0 },
};

static struct cy_error *report(struct settings *settings)
{
	bool only_stores = settings->type;
	struct cy_text kinds = cy_text_of(settings->type ?: "");
	for (struct cy_text kind; cy_text_take_item(&kinds, ',', &kind);) {
		if (!cy_text_is(kind, "load") && !cy_text_is(kind, "store"))
			return cy_error_usage("--type: '%.*s' is neither load nor store",
					      CY_TEXT_ARGS(kind));
		only_stores &= cy_text_is(kind, "store");
	}
	CY_SCOPED(cy_out) keys;
	cy_out_init_memory(&keys);
	cy_out_printf(&keys, "%s%s%s", only_stores ? STORE_KEYS : FIRST_KEYS,
		      settings->physical ? ",phys_daddr" : "",
		      settings->page_sizes ? ",data_page_size" : "");
	if (only_stores || settings->physical || settings->page_sizes)
		settings->report.default_sort = cy_out_contents(&keys).start;
	settings->report.memory = settings->report.show_samples = true;
	return cy_report_run(&settings->report);
}

static struct cy_error *parse_and_report(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_TRY(cy_options_parse(&cy_mem_command, &args, &settings));
	if (!args.count || strcmp(args.items[0], "report") != 0)
		return cy_error_usage("usage: cyclops mem %s", cy_mem_command.usage);
	args = (struct cy_args){ args.items + 1, args.count - 1 };
	CY_TRY(cy_options_parse(&cy_mem_command, &args, &settings));
	return args.count ? cy_error_usage("unexpected argument '%s'", args.items[0])
			  : report(&settings);
}

static int run(struct cy_args args)
{
	return cy_exit_status(parse_and_report(args));
}

const struct cy_command cy_mem_command = {
	.name = "mem",
	.summary = "show which level of the memory served the sampled accesses",
	.usage = "report [OPTIONS]",
	.description =
		"Adds up sampled loads and stores by their latency. It is 'report --mem-mode -n'.",
	.examples = "cyclops mem report -s mem\n"
		    "cyclops mem report -s symbol,symbol_daddr,mem\n",
	.groups = groups,
	.takes_words = true,
	.more_help = cy_report_write_keys_help,
	.run = run,
};
