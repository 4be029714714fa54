// `cyclops annotate`: which lines and instructions of a function its samples fell on.
#include "cli/annotate.h"

#include "cli/annotate_browser.h"
#include "cli/browsing.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "profile/report.h"
#include "render/annotation.h"
#include "symbols/code.h"

enum {
	JSON_VERSION = 1,
	MOST_WARNINGS = 8, // of a run; a whole machine's functions may lack hundreds of files
};

struct settings {
	struct cy_input_settings input;
	struct cy_annotation_options code;
	struct cy_annotation_style style;
	const char *symbol;
	double least_percentage;
	enum cy_switch source, colour;
	bool tui, stdio, json, with_samples, with_period, skip_missing, quiet;
};

static struct cy_error *choose_syntax(void *settings, const char *name)
{
	bool *intel = &((struct settings *)settings)->code.intel_syntax;
	*intel = cy_text_is_nocase(cy_text_of(name), "intel");
	if (*intel || cy_text_is_nocase(cy_text_of(name), "att"))
		return NULL;
	return cy_error_usage("'%s' is neither att nor intel", name);
}

static struct cy_error *choose_percent_type(void *settings, const char *name)
{
	struct cy_annotation_style *style = &((struct settings *)settings)->style;
	struct cy_text rest = cy_text_of(name);
	style->of_event = cy_text_take_prefix(&rest, "global-");
	bool has_scope = style->of_event || cy_text_take_prefix(&rest, "local-");
	style->by_samples = cy_text_is(rest, "hits");
	if (has_scope && (style->by_samples || cy_text_is(rest, "period")))
		return NULL;
	return cy_error_usage("'%s' is not local-period, local-hits, global-period or global-hits",
			      name);
}

static struct cy_error *choose_colour(void *settings, const char *when)
{
	static const char *const names[] = {
		[CY_SWITCH_DEFAULT] = "auto", [CY_SWITCH_ON] = "always", [CY_SWITCH_OFF] = "never"
	};
	for (size_t i = 0; i < CY_COUNT(names); i++) {
		if (strcmp(when ?: "always", names[i]) == 0) {
			((struct settings *)settings)->colour = (enum cy_switch)i;
			return NULL;
		}
	}
	return cy_error_usage("'%s' is not always, never or auto", when);
}

#define SETS(field) CY_SETS(struct settings, field)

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
	{ 0, "stdio-color", "[WHEN]", "always, never or auto (default)", CY_CALLS(choose_colour) },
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

// The symbol may stand before, among or after the options.
static struct cy_error *parse(struct cy_args args, struct settings *settings)
{
	for (; args.count; args.items++, args.count--) {
		CY_TRY(cy_options_parse(&cy_annotate_command, &args, settings));
		if (!args.count)
			break;
		if (settings->symbol)
			return cy_error_usage("one symbol at a time: '%s' or '%s'",
					      settings->symbol, args.items[0]);
		settings->symbol = args.items[0];
	}
	if (settings->code.prefix_strip && !settings->code.prefix)
		return cy_error_usage("--prefix-strip needs --prefix");
	if (settings->with_samples && settings->with_period)
		return cy_error_usage("-n cannot be combined with --show-total-period");
	struct cy_annotation_style *style = &settings->style;
	style->figure = settings->with_samples	? CY_SHOW_SAMPLES
			: settings->with_period ? CY_SHOW_PERIOD
						: CY_SHOW_PERCENT;
	style->colour = cy_switch_is_on(settings->colour, cy_wants_colour(STDOUT_FILENO));
	style->without_source = settings->code.without_source = settings->source == CY_SWITCH_OFF;
	return NULL;
}

static struct cy_error *wants_browser(const struct settings *settings, bool *ret)
{
	const struct cy_annotation_style *style = &settings->style;
	const struct cy_text_option for_text[] = {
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

struct search {
	struct cy_function_choice choice;
	const char *symbol;		  // null for every function
	struct cy_string_vec other_names; // for a suggestion
	bool browses;			  // and so may follow a call to any function
};

static void search_deinit(struct search *search)
{
	cy_string_vec_deinit(&search->other_names);
}

// "memcpy" also names "memcpy@@GLIBC_2.14", but not the stub "memcpy@plt".
static bool is_named(const struct cy_function *function, const char *symbol)
{
	struct cy_text rest = function->name;
	return cy_text_take_prefix(&rest, symbol) &&
	       (!rest.length || (rest.start[0] == '@' && !cy_text_is(rest, "@plt")));
}

static bool is_sought(struct cy_function_choice *choice, const struct cy_function *function)
{
	struct search *search = CY_CONTAINER_OF(choice, struct search, choice);
	if (is_named(function, search->symbol))
		return true;
	const char **name = cy_string_vec_extend(&search->other_names, 1);
	if (name)
		*name = function->name.start;
	return search->browses;
}

struct run {
	const struct settings *settings;
	struct cy_annotator *annotator;
	struct cy_objects *objects;
	struct cy_out *out;
	struct cy_json json;
	struct cy_strings said;
	size_t explained; // functions that had code or lines
};

static void run_deinit(struct run *run)
{
	cy_strings_deinit(&run->said);
}

static void warn_once(struct run *run, const char *text)
{
	if (!text || run->settings->quiet)
		return;
	text = cy_first_mention(&run->said, text, MOST_WARNINGS,
				"more is missing; annotate one function to hear what it lacks");
	if (text)
		cy_warn(&cy_stderr_warnings, "%s", text);
}

// Without its binary, an object's functions do not even have names. Returns how many lack theirs.
static size_t warn_of_missing_binaries(struct run *run)
{
	size_t count = 0;
	CY_FOR_EACH(nameless, cy_annotator_nameless(run->annotator)) {
		struct cy_object *object = nameless->object;
		if (!object ||
		    (object->is.kind != CY_OBJECT_FILE && object->is.kind != CY_OBJECT_KERNEL))
			continue;
		CY_AUTO(cy_error) *err = cy_objects_require_binary(run->objects, object);
		if (err && err->advice)
			warn_once(run, cy_arena_printf(&run->said.arena, "%s; %s", err->message,
						       err->advice));
		count += err != NULL;
	}
	return count;
}

static struct cy_error *explain_absence(struct run *run, const struct search *search)
{
	bool lacks_binaries = warn_of_missing_binaries(run);
	if (!search->symbol)
		return cy_error_new("no known function has samples");
	struct cy_suggestion suggestion = { .word = cy_text_of(search->symbol) };
	CY_FOR_EACH(name, &search->other_names)
		cy_suggestion_offer(&suggestion, *name);
	struct cy_error *err =
		cy_error_new("no function named '%s' has samples%s", search->symbol,
			     lacks_binaries ? " in the binaries that are at hand" : "");
	return cy_suggestion_advise(&suggestion, "",
				    cy_error_advise(err, "'cyclops report' lists those that do"));
}

static struct cy_error *show(struct run *run, const struct cy_sampled_function *sampled)
{
	const struct settings *settings = run->settings;
	CY_AUTO(cy_annotation) *annotation = NULL;
	CY_TRY(cy_annotator_annotate(run->annotator, sampled->function, sampled->event,
				     &settings->code, &annotation));
	run->explained += !annotation->problem || annotation->lines.count;
	if (annotation->problem && settings->skip_missing)
		return NULL;
	// So that a warning falls between listings, not into a line of one.
	if (annotation->problem || annotation->warning)
		CY_TRY(cy_out_flush(run->out));
	warn_once(run, annotation->problem);
	warn_once(run, annotation->warning);
	if (!settings->json)
		return cy_annotation_write(run->out, annotation, &settings->style);
	cy_annotation_write_json(&run->json, annotation, &settings->style);
	return NULL;
}

static struct cy_error *write_all(struct run *run, const struct cy_sampled_function_vec *functions)
{
	const struct settings *settings = run->settings;
	if (settings->json) {
		cy_json_begin_object(&run->json, NULL);
		cy_json_unsigned(&run->json, "version", JSON_VERSION);
		cy_json_begin_array(&run->json, "functions");
	}
	CY_FOR_EACH(sampled, functions)
		if (!run->out->errnum)
			CY_TRY(show(run, sampled));
	if (settings->json) {
		cy_json_end_array(&run->json);
		cy_json_end_object(&run->json);
	}
	CY_TRY(cy_out_flush(run->out));
	if (functions->count && !run->explained && !settings->skip_missing)
		return cy_error_new("neither code nor source lines could be shown");
	return NULL;
}

// Keeps those that have the name and reach the limit. False if none has the name.
static bool choose(const struct run *run, struct cy_sampled_function_vec *functions)
{
	const struct settings *settings = run->settings;
	size_t kept = 0;
	bool any = false;
	CY_FOR_EACH(sampled, functions) {
		if (settings->symbol && !is_named(sampled->function, settings->symbol))
			continue;
		any = true;
		uint64_t whole = cy_annotator_total(run->annotator, sampled->event).weight;
		if (cy_percentage(sampled->cost.weight, whole) >= settings->least_percentage)
			functions->items[kept++] = *sampled;
	}
	functions->count = kept;
	return any;
}

static struct cy_error *show_all(const struct settings *settings,
				 struct cy_annotated_input *annotated, const struct search *search)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	CY_SCOPED(run) run = { settings,
			       annotated->annotator,
			       cy_replay_objects(annotated->input.replay),
			       &out,
			       { &out } };
	CY_SCOPED(cy_sampled_function_vec) functions = { 0 };
	CY_TRY(cy_annotator_list(run.annotator, &functions));
	if (!choose(&run, &functions))
		return explain_absence(&run, search);
	if (!search->symbol)
		warn_of_missing_binaries(&run);
	if (!search->browses)
		return write_all(&run, &functions);
	return cy_code_tour_browse(&(struct cy_code_tour){ run.annotator, &functions,
							   &settings->code, settings->skip_missing,
							   settings->style.colour });
}

static void say_nothing(struct cy_warnings *warnings, const char *text)
{
}

static struct cy_error *annotate(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_TRY(parse(args, &settings));
	struct cy_warnings silence = { say_nothing };
	settings.input.warnings = settings.quiet ? &silence : NULL;
	CY_SCOPED(search) search = { { is_sought }, settings.symbol };
	CY_TRY(wants_browser(&settings, &search.browses));
	CY_SCOPED(cy_annotated_input) annotated = { 0 };
	struct cy_error *err =
		cy_annotated_input_init_narrow(&annotated, &settings.input, !settings.quiet,
					       search.symbol ? &search.choice : NULL);
	if (!annotated.annotator || (err && err->kind != CY_ERROR_DAMAGED))
		return err;
	return cy_error_first(err, show_all(&settings, &annotated, &search));
}

static int run_annotate(struct cy_args args)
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
			{ "Input", cy_input_options, offsetof(struct settings, input) },
			{ "Functions", choice_options },
			{ "Samples", cy_filter_options, offsetof(struct settings, input) },
			{ "Output", output_options },
			{ "Symbols", cy_symbol_options, offsetof(struct settings, input) },
			{ 0 },
		},
	.takes_words = true,
	.run = run_annotate,
};
