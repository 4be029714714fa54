#include "replay/trace.h"

#include <inttypes.h>

#include "replay/state.h"

enum {
	SHED_EVERY = 8 << 20, // bytes of trace
	TS_ENABLE = 1 << 0,   // in the SPE event's config
};

struct scout {
	struct cy_previewer previewer;
	struct cy_trace *trace;
};

static struct cy_error *add_buffer(struct cy_trace *trace, const struct cy_record *record,
				   bool lasting)
{
	struct cy_auxtrace buffer;
	if (cy_auxtrace_decode(record, &buffer))
		return cy_spe_streams_add(&trace->streams, &buffer, lasting);
	trace->replay->malformed++;
	return NULL;
}

static struct cy_error *find_buffer(struct cy_previewer *previewer, const struct cy_record *record,
				    bool lasting)
{
	struct cy_trace *trace = CY_CONTAINER_OF(previewer, struct scout, previewer)->trace;
	if (record->type != CY_RECORD_AUXTRACE)
		return NULL;
	// To copy them all would take as much memory as the file.
	previewer->done = !lasting && !trace->previewed;
	trace->previewed = !previewer->done;
	return previewer->done ? NULL : add_buffer(trace, record, lasting);
}

struct cy_error *cy_trace_create(struct cy_replay *replay, struct cy_trace **ret)
{
	struct cy_header *header = replay->source->header;
	*ret = NULL;
	if (!replay->options.itrace.events || !cy_header_has_spe(header) || !header->events.count)
		return NULL;
	struct cy_trace *trace = *ret = calloc(1, sizeof(*trace));
	CY_TRY_ALLOC(trace);
	trace->replay = replay;
	trace->wanted = replay->options.itrace;
	CY_FOR_EACH(event, &header->events)
		trace->records_are_timed |= (*event)->time_place.in_trailer > 0;
	trace->streams.header = header;
	trace->streams.clock = cy_spe_clock_of(header);
	trace->streams.timed =
		trace->records_are_timed && cy_spe_event(header)->attr.config & TS_ENABLE;
	CY_TRY(cy_trace_add_events(trace, header));
	if (!trace->streams.timed || !replay->source->preview)
		return NULL;
	struct scout scout = { .previewer.see = find_buffer, .trace = trace };
	return replay->source->preview(replay->source, &scout.previewer);
}

void cy_trace_destroy(struct cy_trace *trace)
{
	if (!trace)
		return;
	cy_spe_streams_deinit(&trace->streams);
	cy_running_map_deinit(&trace->running);
	free(trace);
}

static struct cy_error *visit_first(struct cy_trace *trace)
{
	struct cy_spe_streams *streams = &trace->streams;
	struct cy_aux_stream *stream = cy_spe_streams_first(streams);
	trace->late += stream->time < trace->now;
	CY_TRY(cy_trace_visit(trace, stream));
	cy_spe_streams_step(streams);
	if (CY_UNLIKELY(streams->bytes_used - trace->bytes_shed > SHED_EVERY) && trace->previewed) {
		trace->bytes_shed = streams->bytes_used;
		trace->replay->source->shed(trace->replay->source);
	}
	return NULL;
}

static struct cy_error *visit_before(struct cy_trace *trace, uint64_t time)
{
	for (const struct cy_aux_stream *first;
	     (first = cy_spe_streams_first(&trace->streams)) && first->time < time;)
		CY_TRY(visit_first(trace));
	trace->now = CY_MAX(trace->now, time);
	return NULL;
}

// Visits records in their order until the first so many buffers are used up.
static struct cy_error *use_up_buffers(struct cy_trace *trace, uint64_t count)
{
	struct cy_spe_streams *streams = &trace->streams;
	while (cy_spe_streams_first(streams) && cy_spe_streams_oldest(streams) < count)
		for (uint64_t used = streams->bytes_used; streams->bytes_used == used;)
			CY_TRY(visit_first(trace));
	return NULL;
}

static struct cy_error *finish_round(struct cy_trace *trace)
{
	uint64_t *ends = trace->round_ends, due = ends[0];
	memmove(ends, ends + 1, (CY_TRACE_ROUNDS - 1) * sizeof(*ends));
	ends[CY_TRACE_ROUNDS - 1] = trace->streams.buffer_count;
	return use_up_buffers(trace, due);
}

static struct cy_error *take_recorders_record(struct cy_trace *trace,
					      const struct cy_record *record)
{
	if (trace->previewed)
		return NULL;
	if (record->type == CY_RECORD_FINISHED_ROUND)
		return finish_round(trace);
	if (record->type != CY_RECORD_AUXTRACE)
		return NULL;
	if (trace->records_are_timed)
		return add_buffer(trace, record, false);
	CY_TRY(add_buffer(trace, record, true));
	return use_up_buffers(trace, UINT64_MAX);
}

// A switch out of a task names the next one only if the whole CPU is watched.
static struct cy_error *note_running_task(struct cy_trace *trace, const struct cy_record *record,
					  const struct cy_event *event)
{
	struct cy_sample sample;
	cy_sample_init(&sample, &event->attr);
	cy_sample_decode_trailer(&sample, &event->attr, record);
	struct cy_task_ids task = { sample.pid, sample.tid };
	bool is_leaving = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	if (is_leaving && record->type == PERF_RECORD_SWITCH)
		return NULL;
	if (is_leaving || record->type == PERF_RECORD_ITRACE_START) {
		struct cy_cursor body = record->body;
		task.pid = (int32_t)cy_cursor_u32(&body);
		task.tid = (int32_t)cy_cursor_u32(&body);
	}
	if (sample.cpu >= 0)
		CY_TRY_ALLOC(cy_running_map_set(&trace->running, (uint64_t)sample.cpu, task));
	return NULL;
}

static bool tells_of_truncation(const struct cy_record *aux)
{
	struct cy_cursor body = aux->body;
	cy_cursor_array(&body, 2, 8); // the offset and the size
	return cy_cursor_u64(&body) & PERF_AUX_FLAG_TRUNCATED;
}

struct cy_error *cy_trace_advance(struct cy_trace *trace, const struct cy_record *record)
{
	if (record->type >= CY_RECORD_FIRST_OF_RECORDER)
		return take_recorders_record(trace, record);
	const struct cy_event *event = cy_header_event_of(trace->streams.header, record);
	if (!event)
		return NULL;
	uint64_t time = cy_record_field(record, event->time_place);
	if (trace->streams.timed && time != UINT64_MAX)
		CY_TRY(visit_before(trace, time));
	switch (record->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
		return note_running_task(trace, record, event);
	case PERF_RECORD_AUX:
		trace->truncations += tells_of_truncation(record);
		return NULL;
	default:
		return NULL;
	}
}

static void warn_of_gaps(const struct cy_trace *trace)
{
	struct cy_warnings *warnings = trace->replay->options.warnings;
	if (trace->truncations)
		cy_warn(warnings,
			"the SPE buffer was full %" PRIu64
			" time%s while recording, and records were lost; a larger buffer (-m ,PAGES) or a longer period (-c) avoids that",
			trace->truncations, trace->truncations == 1 ? "" : "s");
	if (trace->late && !trace->previewed)
		cy_warn(warnings,
			"%" PRIu64
			" SPE records arrived too late to be put in order, and may have the wrong thread or map; read the recording from a plain file to avoid that",
			trace->late);
}

struct cy_error *cy_trace_finish(struct cy_trace *trace)
{
	while (cy_spe_streams_first(&trace->streams))
		CY_TRY(visit_first(trace));
	cy_spe_streams_finish(&trace->streams);
	warn_of_gaps(trace);
	return NULL;
}

struct cy_error *cy_trace_add_damage(const struct cy_trace *trace, struct cy_error *err)
{
	struct cy_spe_damage damage = trace->streams.damage;
	if (!damage.places)
		return err;
	struct cy_error *own =
		cy_error_damaged("the SPE trace is damaged in %" PRIu64 " place%s: skipped %" PRIu64
				 " of its %" PRIu64 " bytes",
				 damage.places, damage.places == 1 ? "" : "s", damage.bytes,
				 trace->streams.bytes_used);
	if (err)
		cy_warn(trace->replay->options.warnings, "%s", own->message);
	return cy_error_first(err, own);
}
