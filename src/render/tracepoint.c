#include "render/tracepoint.h"

#include "render/tracepoint_fields.h"
#include "render/tracepoint_library.h"

struct cy_tracepoint {
	struct cy_tracepoint *next;
	struct cy_trace_field_vec fields;
	struct cy_trace_library *library;
	struct tep_event *parsed; // null if the library is of no use
};

struct cy_tracepoints {
	struct cy_tracing tracing;
	struct cy_trace_library *library; // null if it is missing
	struct cy_warnings *warnings;
	struct cy_tracepoint *first;
};

static void warn_of(struct cy_warnings *warnings, struct cy_error *err, const char *consequence)
{
	if (err)
		cy_warn(warnings, "%s; %s", err->message, consequence);
	cy_error_destroy(err);
}

struct cy_error *cy_tracepoints_create(struct cy_replay *replay, struct cy_warnings *warnings,
				       struct cy_tracepoints **ret)
{
	struct cy_tracepoints *all = calloc(1, sizeof(*all));
	CY_TRY_ALLOC(all);
	all->warnings = warnings;
	warn_of(warnings, cy_tracing_init(&all->tracing, cy_replay_header(replay)),
		"some tracepoints may be shown as bytes");
	warn_of(warnings, cy_trace_library_create(&all->tracing, replay, &all->library),
		"tracepoints are shown as plain fields");
	*ret = all;
	return NULL;
}

void cy_tracepoints_destroy(struct cy_tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	while (tracepoints->first) {
		struct cy_tracepoint *tracepoint = tracepoints->first;
		tracepoints->first = tracepoint->next;
		cy_trace_field_vec_deinit(&tracepoint->fields);
		free(tracepoint);
	}
	cy_trace_library_destroy(tracepoints->library);
	cy_tracing_deinit(&tracepoints->tracing);
	free(tracepoints);
}

struct cy_error *cy_tracepoints_get(struct cy_tracepoints *tracepoints,
				    const struct cy_event *event, struct cy_tracepoint **ret)
{
	struct cy_tracepoint *tracepoint = calloc(1, sizeof(*tracepoint));
	CY_TRY_ALLOC(tracepoint);
	tracepoint->library = tracepoints->library;
	tracepoint->next = tracepoints->first;
	*ret = tracepoints->first = tracepoint;

	const struct cy_tracepoint_format *format =
		cy_tracing_format_of(&tracepoints->tracing, &event->attr);
	if (!format) {
		cy_warn(tracepoints->warnings,
			"the recording lacks the format of '%s'; its data is shown as bytes",
			event->name);
		return NULL;
	}
	CY_TRY(cy_trace_fields_parse(format->text, &tracepoint->fields));
	if (!tracepoint->library)
		return NULL;
	tracepoint->parsed = cy_trace_library_parse(tracepoint->library, format);
	if (!tracepoint->parsed)
		cy_warn(tracepoints->warnings,
			"libtraceevent cannot read the format of '%s'; it is shown as plain fields",
			event->name);
	return NULL;
}

// Some formats line their text up with tabs, and some end it with a newline.
static void write_text(struct cy_out *out, struct cy_text text)
{
	while (text.length && text.start[text.length - 1] == '\n')
		text.length--;
	for (const char *tab; (tab = memchr(text.start, '\t', text.length));) {
		size_t length = (size_t)(tab - text.start);
		cy_out_printable(out, (struct cy_text){ text.start, length });
		cy_out_char(out, '\t');
		text = (struct cy_text){ tab + 1, text.length - length - 1 };
	}
	cy_out_printable(out, text);
}

void cy_tracepoint_write(struct cy_tracepoint *tracepoint, struct cy_out *out,
			 const struct cy_hit *hit)
{
	struct cy_cursor raw = hit->sample.raw;
	struct cy_text text;
	if (!raw.left)
		return;
	if (tracepoint->parsed && cy_trace_fields_fit(&tracepoint->fields, raw) &&
	    cy_trace_library_print(tracepoint->library, tracepoint->parsed, hit, &text))
		write_text(out, text);
	else
		cy_trace_fields_write(out, &tracepoint->fields, raw);
}
