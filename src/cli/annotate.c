// `cyclops annotate`: which lines and instructions of a function its samples fell on.
#include "cli/annotate.h"

#include "cli/browsing.h"
#include "cli/commands.h"
#include "cli/messages.h"

static struct cy_error *choose_syntax(void *settings, const char *name)
{
	return cy_parse_syntax(name, &((struct cy_annotate_settings *)settings)->code.intel_syntax);
}

static struct cy_error *choose_percent_type(void *settings, const char *name)
{
	struct cy_annotation_style *style = &((struct cy_annotate_settings *)settings)->style;
	struct cy_text rest = cy_text_of(name);
	style->of_event = cy_text_take_prefix(&rest, "global-");
	bool has_scope = style->of_event || cy_text_take_prefix(&rest, "local-");
	style->by_samples = cy_text_is(rest, "hits");
	if (has_scope && (style->by_samples || cy_text_is(rest, "period")))
		return NULL;
	return cy_error_usage("'%s' is not local-period, local-hits, global-period or global-hits",
			      name);
}

#define SETS(field) CY_SETS(struct cy_annotate_settings, field)

static const struct cy_option choice_options[] = {
	{ 's', "symbol", "SYMBOL", "only the functions of this name", SETS(symbol) },
	{ 'd', "dsos", "LIST", "only functions of these objects", SETS(input.filter.objects) },
	{ 0, "comms", "LIST", "only samples of these commands", SETS(input.filter.comms) },
	{ 0, "percent-limit", "PERCENT",
	  "leave out functions with less than this share of their event", SETS(least_percentage) },
	{ 0, "skip-missing", NULL, "leave out functions whose code cannot be had",
	  SETS(skip_missing) },
	{ 0, "skip-empty", NULL, "no effect: events without samples are never shown", CY_ACCEPTED },
	{ 0 },
};

static const struct cy_option output_options[] = {
	{ 0, "tui", NULL, "browse the code (default: on a terminal)", SETS(tui) },
	{ 0, "stdio", NULL, "write text, on a terminal too", SETS(stdio) },
	{ 0, "stdio2", NULL, "the same", SETS(stdio) },
	{ 0, "json", NULL, "print JSON", SETS(json) },
	{ 'n', "show-nr-samples", NULL, "show samples in place of percentages",
	  SETS(with_samples) },
	{ 0, "show-total-period", NULL, "show periods in place of percentages", SETS(with_period) },
	{ 0, "percent-type", "TYPE",
	  "local-period (default), local-hits, global-period or global-hits",
	  CY_CALLS(choose_percent_type) },
	{ 'l', "print-line", NULL, "first list the hottest lines", SETS(style.with_summary) },
	{ 'P', "full-paths", NULL, "show whole paths", SETS(style.full_paths) },
	{ 0, "source", NULL, "show source lines (default: on)", SETS(source) },
	{ 0, "asm-raw", NULL, "show the bytes of each instruction", SETS(style.with_bytes) },
	{ 'M', "disassembler-style", "STYLE", "for x86, att (default) or intel",
	  CY_CALLS(choose_syntax) },
	{ 0, "objdump", "PROGRAM", "disassemble with this objdump", SETS(code.objdump) },
	{ 0, "prefix", "DIR", "look for source files under this folder", SETS(code.prefix) },
	{ 0, "prefix-strip", "N", "with --prefix, first take N folders off their paths",
	  SETS(code.prefix_strip) },
	{ 0, "stdio-color", "[WHEN]", "always, never or auto (default)", SETS(colour) },
	{ 'q', "quiet", NULL, "give no warnings", SETS(quiet) },
	{ 'v', "verbose", NULL, "no effect: names are shown whole", CY_ACCEPTED },
	{ 'm', "modules", NULL, "no effect: modules always get their symbols", CY_ACCEPTED },
	CY_IGNORE_VMLINUX_OPTION,
	CY_REFUSE(0, "gtk"),
	CY_REFUSE(0, "group", "each event is shown by itself"),
	CY_REFUSE('D', "dump-raw-trace", "use 'cyclops report -D'"),
	CY_REFUSE(0, "code-with-type"),
	CY_REFUSE(0, "data-type"),
	CY_REFUSE(0, "insn-stat"),
	CY_REFUSE(0, "type-stat"),
	{ 0 },
};

static struct cy_error *parse(struct cy_args args, struct cy_annotate_settings *settings)
{
	CY_SCOPED(cy_string_vec) words = { 0 };
	CY_TRY(cy_options_parse_mixed(&cy_annotate_command, args, settings, &words));
	CY_FOR_EACH(word, &words) {
		if (settings->symbol)
			return cy_error_usage("one symbol at a time: '%s' or '%s'",
					      settings->symbol, *word);
		settings->symbol = *word;
	}
	if (settings->code.prefix_strip && !settings->code.prefix)
		return cy_error_usage("--prefix-strip needs --prefix");
	if (settings->with_samples && settings->with_period)
		return cy_error_usage("-n cannot be combined with --show-total-period");
	struct cy_annotation_style *style = &settings->style;
	style->figure = settings->with_samples	? CY_SHOW_SAMPLES
			: settings->with_period ? CY_SHOW_PERIOD
						: CY_SHOW_PERCENT;
	style->without_source = settings->code.without_source = settings->source == CY_SWITCH_OFF;
	settings->input.warnings = settings->quiet ? &cy_no_warnings : NULL;
	return cy_choose_colour(settings->colour, &style->colour);
}

static struct cy_error *wants_browser(const struct cy_annotate_settings *settings, bool *ret)
{
	const struct cy_annotation_style *style = &settings->style;
	const struct cy_given_option for_text[] = {
		{ "--stdio", settings->stdio },
		{ "--json", settings->json },
		{ "--show-nr-samples", settings->with_samples },
		{ "--show-total-period", settings->with_period },
		{ "--percent-type", style->of_event || style->by_samples },
		{ "--print-line", style->with_summary },
		{ "--full-paths", style->full_paths },
		{ "--asm-raw", style->with_bytes },
	};
	return cy_wants_browser(settings->tui, for_text, CY_COUNT(for_text), ret);
}

static struct cy_error *annotate(struct cy_args args)
{
	struct cy_annotate_settings settings = { 0 };
	CY_TRY(parse(args, &settings));
	bool browses;
	CY_TRY(wants_browser(&settings, &browses));
	return cy_annotate_functions(&settings, browses);
}

static int run(struct cy_args args)
{
	return cy_exit_status(annotate(args));
}

const struct cy_command cy_annotate_command = {
	.name = "annotate",
	.summary = "show the cost of each line and instruction of a function",
	.usage = "[OPTIONS] [SYMBOL]",
	.description =
		"Shows a function's source and then its instructions, each with its share of the\n"
		"function's samples. Inlined code is charged to the line that called it, and '>' marks\n"
		"where jumps land. Without SYMBOL it shows every sampled function, the hottest first.\n"
		"On a terminal it opens in a browser, where ? lists the keys.",
	.examples = "cyclops annotate parse_line\n"
		    "cyclops annotate --percent-limit 5 -M intel\n"
		    "cyclops annotate -k vmlinux --json tcp_sendmsg\n",
	.groups =
		(const struct cy_option_group[]){
			{ "Input", cy_input_options, offsetof(struct cy_annotate_settings, input) },
			{ "Functions", choice_options },
			{ "Samples", cy_filter_options,
			  offsetof(struct cy_annotate_settings, input) },
			{ "Output", output_options },
			{ "Symbols", cy_symbol_options,
			  offsetof(struct cy_annotate_settings, input) },
			{ 0 },
		},
	.takes_words = true,
	.run = run,
};
