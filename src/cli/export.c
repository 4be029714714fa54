// cyclops export: a profile in the format of another program.
#include "render/export.h"

#include "base/duration.h"
#include "cli/commands.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/output.h"

struct settings {
	struct cy_input_settings input;
	const struct cy_export_format *format;
	struct cy_export_options options;
	const char *output, *event;
	uint64_t bucket;
	enum cy_switch inlined, parameters;
	bool quiet;
};

#define SETS(field) CY_SETS(struct settings, field)

static struct cy_error *list_formats(struct cy_error *err)
{
	CY_SCOPED(cy_out) names;
	cy_out_init_memory(&names);
	for (size_t i = 0; cy_export_formats[i]; i++)
		cy_out_printf(&names, "%s%s", i ? ", " : "", cy_export_formats[i]->name);
	return cy_error_advise(err, "the formats are %s", cy_out_contents(&names).start);
}

static struct cy_error *choose_format(void *settings, const char *value)
{
	for (size_t i = 0; cy_export_formats[i]; i++) {
		((struct settings *)settings)->format = cy_export_formats[i];
		if (cy_text_is_nocase(cy_text_of(value), cy_export_formats[i]->name))
			return NULL;
	}
	return list_formats(cy_error_usage("unknown format '%s'", value));
}

static struct cy_error *choose_weight(void *settings, const char *value)
{
	bool by_samples = strcmp(value, "samples") == 0;
	if (!by_samples && strcmp(value, "period") != 0)
		return cy_error_usage("'%s' is neither period nor samples", value);
	((struct settings *)settings)->options.by_samples = by_samples;
	return NULL;
}

static struct cy_error *choose_bucket(void *settings, const char *value)
{
	return cy_parse_duration(value, &((struct settings *)settings)->bucket);
}

static const struct cy_option output_options[] = {
	{ 0, "format", "NAME", "one of the formats below", CY_CALLS(choose_format) },
	{ 'o', "output", "FILE", "where to write (default: standard output)", SETS(output) },
	{ 'e', "event", "NAME",
	  "only this event (default: all, or the first where a format has one)", SETS(event) },
	{ 0, "weight", "FIGURE", "what a stack weighs: period (default, as in report) or samples",
	  CY_CALLS(choose_weight) },
	{ 0, "bucket", "TIME", "the step of the times in ndjson and firefox, such as 10s or 1ms",
	  CY_CALLS(choose_bucket) },
	{ 0, "host", "NAME", "the host's name, where a format has one (default: the recording's)",
	  SETS(options.host) },
	{ 0, "inline", NULL, "put inlined functions in stacks (default: on)", SETS(inlined) },
	{ 0, "parameters", NULL, "keep the parameters of C++ functions (default: on)",
	  SETS(parameters) },
	{ 'q', "quiet", NULL, "say nothing but errors and which inputs are damaged", SETS(quiet) },
	{ 0 },
};

static const struct cy_option filter_options[] = {
	{ 'c', "comms", "LIST", "only these commands", SETS(input.filter.comms) },
	{ 'd', "dsos", "LIST", "only samples in these objects", SETS(input.filter.objects) },
	{ 'S', "symbols", "LIST", "only samples in these symbols; file://PATH reads a list",
	  SETS(input.filter.symbols) },
	{ 'U', "hide-unresolved", NULL, "leave out samples and frames that have no symbol",
	  SETS(input.filter.only_resolved) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Input", cy_inputs_options, offsetof(struct settings, input) },
	{ "Output", output_options },
	{ "Filters", filter_options },
	{ "More filters", cy_filter_options, offsetof(struct settings, input) },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, input) },
	{ 0 },
};

static void write_formats_help(struct cy_out *out)
{
	cy_out_string(out, "\nFormats:\n");
	for (size_t i = 0; cy_export_formats[i]; i++)
		cy_out_printf(out, "  %-12s%s\n", cy_export_formats[i]->name,
			      cy_export_formats[i]->summary);
}

static struct cy_error *list_events(const struct cy_profile *profile, struct cy_error *err)
{
	CY_SCOPED(cy_out) names;
	cy_out_init_memory(&names);
	CY_FOR_EACH(event, &profile->events)
		cy_out_printf(&names, "%s%s", event == profile->events.items ? "" : ", ",
			      event->name);
	return cy_error_advise(err, "the events are %s", cy_out_contents(&names).start);
}

// Its whole name, or else the name less its modifiers: "cycles" finds "cycles:P".
static struct cy_error *find_event(const struct cy_profile *profile, const char *name,
				   const char **ret)
{
	size_t matches = 0;
	CY_FOR_EACH(event, &profile->events) {
		const char *rest =
			cy_starts_with(event->name, name) ? event->name + strlen(name) : NULL;
		if (!rest || (*rest && *rest != ':' && *rest != '/'))
			continue;
		*ret = event->name;
		if (!*rest)
			return NULL;
		matches++;
	}
	if (matches == 1)
		return NULL;
	return list_events(profile, cy_error_usage("%s event is called '%s'",
						   matches ? "more than one" : "no", name));
}

static struct cy_error *choose_event(struct settings *settings, const struct cy_profile *profile)
{
	struct cy_export_options *options = &settings->options;
	if (settings->event)
		CY_TRY(find_event(profile, settings->event, &options->event));
	const char *first = NULL;
	bool has_others = false;
	CY_FOR_EACH(event, &profile->events) {
		if (!cy_export_wants(options, event))
			continue;
		first = first ?: event->name;
		has_others |= strcmp(first, event->name) != 0;
	}
	if (!first && settings->format->needs_samples)
		return cy_error_new("there are no samples to export");
	if (!settings->format->has_one_event)
		return NULL;
	options->event = first;
	if (has_others && !settings->quiet)
		cy_say("%s holds one event, so this is %s; -e chooses another",
		       settings->format->name, first);
	return NULL;
}

// All that can be wrong with the output is said before the work.
static struct cy_error *check_result(const struct settings *settings,
				     const struct cy_result *result)
{
	if (result->replaced)
		return cy_check_output("-o", result->replaced, &settings->input);
	if (settings->format->is_binary && isatty(result->out.fd))
		return cy_error_advise(cy_error_usage("%s is binary, and the output is a terminal",
						      settings->format->name),
				       "name a file with -o");
	return NULL;
}

static struct cy_error *write_profile(struct settings *settings, const struct cy_profile *profile,
				      struct cy_result *result)
{
	CY_TRY(choose_event(settings, profile));
	CY_TRY(settings->format->write(&result->out, profile, &settings->options));
	return cy_result_deliver(result);
}

static struct cy_profile_options plan_profile(const struct settings *settings)
{
	const struct cy_export_format *format = settings->format;
	struct cy_profile_options options = {
		.with_stacks = true,
		.with_inlined = cy_switch_is_on(settings->inlined, true),
		.graph_key = format->frames,
		.full_source_paths = true,
		.wall_clock = format->bucket != 0,
		.time_quantum = settings->bucket ?: format->bucket ?: 1,
	};
	struct cy_text rest = cy_text_of(format->keys), name;
	while (cy_text_take_item(&rest, ',', &name))
		options.keys[options.key_count++] = cy_key_find(name);
	return options;
}

// Imported text has no source lines.
static struct cy_error *fit_to_input(struct cy_load *load, const struct cy_input *model)
{
	struct cy_profile_options *options = &load->options;
	if (model->replay)
		return NULL;
	size_t kept = 0;
	for (size_t i = 0; i < options->key_count; i++)
		if (!(options->keys[i]->traits & CY_KEY_LINES))
			options->keys[kept++] = options->keys[i];
	options->key_count = kept;
	options->graph_key = CY_FRAMES_BY_FUNCTION;
	return NULL;
}

static void warn_of_guessed_times(const struct cy_profile *profile)
{
	CY_FOR_EACH(origin, &profile->origins)
		if (origin->clock_offset && !origin->has_wall_clock)
			cy_say("warning: the time of day in %s is guessed from the file's date; "
			       "'record -k monotonic' records it",
			       origin->path);
}

static struct cy_error *export(struct settings *settings)
{
	const struct cy_export_format *format = settings->format;
	if (!format)
		return list_formats(cy_error_usage("--format is missing"));
	struct cy_load load = { &settings->input, plan_profile(settings), !settings->quiet,
				fit_to_input };
	if (settings->bucket && !format->bucket)
		return cy_error_usage("--bucket: %s has no times", format->name);
	if (settings->options.host && cy_profile_key_index(&load.options, "host") < 0)
		return cy_error_usage("--host: %s does not name the host", format->name);
	CY_SCOPED(cy_result) result;
	CY_TRY(cy_result_init(&result, settings->output));
	CY_TRY(check_result(settings, &result));

	settings->input.warnings = settings->quiet ? &cy_no_warnings : NULL;
	settings->input.symbols.with_parameters = cy_switch_is_on(settings->parameters, true);
	CY_AUTO(cy_profile) *profile = NULL;
	struct cy_error *err = cy_load_profile(&load, &profile);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	// Rows of many hosts are lined up by the time of day.
	if (load.options.wall_clock && cy_profile_key_index(&load.options, "host") >= 0 &&
	    !settings->quiet)
		warn_of_guessed_times(profile);
	return cy_error_first(write_profile(settings, profile, &result), err);
}

static int run(struct cy_args args)
{
	struct settings settings = { 0 };
	struct cy_error *err = cy_inputs_parse(&cy_export_command, args, &settings, &settings.input)
				       ?: export(&settings);
	cy_input_settings_deinit(&settings.input);
	return cy_exit_status(err);
}

const struct cy_command cy_export_command = {
	.name = "export",
	.summary = "write a profile for pprof, speedscope, Firefox, flamegraph.pl or a database",
	.usage = "--format NAME [OPTIONS] [FILE...]",
	.description =
		"Writes the samples of one or many recordings, with their stacks, in another program's format.\n"
		"The figures are those of 'cyclops report' with the same filters.",
	.examples = "cyclops export --format pprof -o cpu.pb.gz\n"
		    "cyclops export --format folded --comms nginx | flamegraph.pl > nginx.svg\n"
		    "cyclops export --format firefox -e offcpu-time -o blocked.json\n"
		    "cyclops export --format ndjson --bucket 10s perf.data.*\n",
	.groups = groups,
	.takes_words = true,
	.more_help = write_formats_help,
	.run = run,
};
