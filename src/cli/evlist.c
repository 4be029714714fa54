// cyclops evlist: the events that a recording holds.
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/messages.h"
#include "perfdata/tracing.h"
#include "render/attr.h"
#include "render/events.h"

struct settings {
	struct cy_input_settings input;
	bool verbose, frequency, groups, trace_fields, json;
};

static const struct cy_option options[] = {
	{ 'v', "verbose", NULL, "show each event's attr", CY_SETS(struct settings, verbose) },
	{ 'F', "freq", NULL, "show each event's frequency or period",
	  CY_SETS(struct settings, frequency) },
	{ 'g', "group", NULL, "show a group on one line", CY_SETS(struct settings, groups) },
	{ 0, "trace-fields", NULL, "show the fields of tracepoints",
	  CY_SETS(struct settings, trace_fields) },
	{ 0, "json", NULL, "write events, groups and attrs as JSON",
	  CY_SETS(struct settings, json) },
	{ 0 },
};

static const struct cy_option_group option_groups[] = {
	{ "Input", cy_input_options, offsetof(struct settings, input) },
	{ "Output", options },
	{ 0 },
};

static void write_trace_fields(struct cy_out *out, const struct cy_tracing *tracing,
			       const struct cy_attr *attr)
{
	const struct cy_tracepoint_format *format = cy_tracing_format_of(tracing, attr);
	if (!format) {
		cy_out_string(out, attr->type == PERF_TYPE_TRACEPOINT ? "(no format)"
								      : "(not a tracepoint)");
		return;
	}
	size_t count = 0;
	for (struct cy_text rest = format->text, name; cy_tracepoint_take_field(&rest, &name);) {
		cy_out_string(out, count++ ? "," : "trace_fields: ");
		cy_out_printable(out, name);
	}
	if (!count)
		cy_out_string(out, "(no trace field)");
}

static void write_event(struct cy_out *out, const struct settings *settings,
			const struct cy_header *header, const struct cy_tracing *tracing,
			const struct cy_event *event)
{
	const struct cy_attr *attr = &event->attr;
	cy_out_string(out, event->name);
	if (settings->verbose) {
		cy_out_string(out, ": ");
		cy_render_attr(out, attr, cy_header_pmu_name(header, attr->type), ": ", ", ");
	} else if (settings->frequency) {
		cy_out_printf(out, ": sample_%s=%" PRIu64, attr->freq ? "freq" : "period",
			      attr->sample_period);
	}
	if (settings->trace_fields) {
		cy_out_string(out, settings->verbose || settings->frequency ? ", " : ": ");
		write_trace_fields(out, tracing, attr);
	}
	cy_out_char(out, '\n');
}

static void write_tips(struct cy_out *out, const struct settings *settings,
		       const struct cy_header *header)
{
	bool tracepoints = false, groups = false;
	CY_FOR_EACH(event, &header->events) {
		tracepoints |= (*event)->attr.type == PERF_TYPE_TRACEPOINT;
		groups |= (*event)->leader != *event;
	}
	if (tracepoints && !settings->trace_fields)
		cy_out_string(
			out,
			"# Tip: use 'cyclops evlist --trace-fields' to show fields for tracepoint events\n");
	if (groups)
		cy_out_string(out, "# Tip: use 'cyclops evlist -g' to show group information\n");
}

static struct cy_error *write_events(struct cy_out *out, const struct settings *settings,
				     const struct cy_header *header)
{
	CY_SCOPED(cy_tracing) tracing = { 0 };
	struct cy_error *err = settings->trace_fields ? cy_tracing_init(&tracing, header) : NULL;
	CY_FOR_EACH(event, &header->events)
		write_event(out, settings, header, &tracing, *event);
	write_tips(out, settings, header);
	return err;
}

static void write_groups(struct cy_out *out, const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events) {
		if ((*event)->leader != *event)
			continue;
		cy_render_group(out, header, *event);
		cy_out_char(out, '\n');
	}
}

static void write_json(struct cy_out *out, const struct cy_header *header)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	cy_render_events_json(&json, header);
	cy_json_end_object(&json);
}

static struct cy_error *list_events(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_TRY(cy_options_parse(&cy_evlist_command, &args, &settings));
	if (settings.groups && (settings.verbose || settings.frequency || settings.trace_fields))
		return cy_error_usage("-g cannot be combined with -v, -F or --trace-fields");
	if (settings.json && settings.trace_fields)
		return cy_error_usage("--json cannot be combined with --trace-fields");

	settings.input.traces = CY_SWITCH_OFF; // only the events that were recorded
	CY_SCOPED(cy_input) input = { 0 };
	CY_TRY(cy_input_init(&input, &settings.input, false));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	struct cy_error *err = NULL;
	if (settings.json)
		write_json(&out, input.header);
	else if (settings.groups)
		write_groups(&out, input.header);
	else
		err = write_events(&out, &settings, input.header);
	return cy_error_first(cy_out_flush(&out), err);
}

static int run(struct cy_args args)
{
	return cy_exit_status(list_events(args));
}

const struct cy_command cy_evlist_command = {
	.name = "evlist",
	.summary = "list the events of a recording",
	.usage = "[OPTIONS]",
	.description = "Lists the events that a recording holds, and how each was sampled.",
	.examples = "cyclops evlist\n"
		    "cyclops evlist -v -i old.data\n",
	.groups = option_groups,
	.run = run,
};
