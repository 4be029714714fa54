#include "render/script.h"

#include <sys/utsname.h>

#include "render/script_fields.h"
#include "render/script_places.h"
#include "render/script_records.h"

CY_DEFINE_VEC(layout_vec, struct cy_script_layout *);

struct script {
	struct cy_visitor visitor;
	struct cy_script_line line;
	const struct cy_header *header;
	const struct cy_filter *filter;
	struct utsname host;
	struct cy_arena arena;
	struct layout_vec layouts;	    // by the event's index; null until the event is met
	struct cy_tracepoints *tracepoints; // null until one is met
};

static void script_deinit(struct script *script)
{
	cy_tracepoints_destroy(script->tracepoints);
	cy_out_deinit(&script->line.draft);
	CY_FOR_EACH(layout, &script->layouts)
		if (*layout && (*layout)->places)
			cy_memo_deinit((*layout)->places);
	cy_cgroup_map_deinit(&script->line.cgroups);
	layout_vec_deinit(&script->layouts);
	cy_arena_deinit(&script->arena);
}

static struct cy_error *fields_of(const struct cy_script_options *options,
				  const struct cy_header *header, const struct cy_event *event,
				  uint64_t *ret)
{
	return cy_script_fields_of(&options->selection, header, event, !options->hide_chains, ret);
}

struct cy_error *cy_script_check(const struct cy_script_options *options,
				 const struct cy_header *header)
{
	uint64_t fields;
	CY_FOR_EACH(event, &header->events)
		CY_TRY(fields_of(options, header, *event, &fields));
	return NULL;
}

static void choose_writers(struct cy_script_layout *layout)
{
	for (unsigned field = 0; field < CY_SCRIPT_FIELDS; field++) {
		const struct cy_script_field_info *info = &cy_script_fields[field];
		if (layout->fields & CY_BIT(field) && info->write &&
		    !(layout->fields & info->yields_to))
			layout->writers[layout->writer_count++] = info->write;
		if (field < CY_SCRIPT_PERIOD)
			layout->context_writers = layout->writer_count;
	}
}

static struct cy_error *label_event(struct script *script, const struct cy_event *event,
				    struct cy_text *ret)
{
	size_t width = 0;
	CY_FOR_EACH(other, &script->header->events) {
		size_t length = strlen((*other)->name);
		width = CY_MAX(width, length);
	}
	const char *label = cy_arena_printf(&script->arena, "%*s: %*s", (int)width, event->name,
					    CY_OUT_STRIDE, "");
	CY_TRY_ALLOC(label);
	*ret = (struct cy_text){ label, strlen(label) - CY_OUT_STRIDE };
	return NULL;
}

static struct cy_error *find_tracepoint(struct script *script, const struct cy_event *event,
					struct cy_tracepoint **ret)
{
	if (!script->tracepoints)
		CY_TRY(cy_tracepoints_create(script->line.replay, script->line.options->warnings,
					     &script->tracepoints));
	return cy_tracepoints_get(script->tracepoints, event, ret);
}

static struct cy_error *give_memo(struct script *script, struct cy_script_layout *layout)
{
	CY_FOR_EACH(other, &script->layouts)
		if (*other && (*other)->places &&
		    !(((*other)->fields ^ layout->fields) & CY_PLACE_FIELDS))
			layout->places = (*other)->places;
	if (layout->places)
		return NULL;
	layout->places = CY_ARENA_NEW(&script->arena, struct cy_memo, 1);
	CY_TRY_ALLOC(layout->places && cy_memo_init(layout->places));
	script->visitor.memo = script->visitor.memo ?: layout->places;
	return NULL;
}

// An old pipe does not say, and was most likely recorded where it is read.
static struct cy_text architecture_of(struct script *script)
{
	struct cy_text recorded = cy_header_text(script->header, CY_FEATURE_ARCH);
	return recorded.length || uname(&script->host) ? recorded
						       : cy_text_of(script->host.machine);
}

static struct cy_error *lay_out(struct script *script, const struct cy_event *event)
{
	const struct cy_script_options *options = script->line.options;
	struct cy_script_layout **place = layout_vec_reach(&script->layouts, event->index);
	struct cy_script_layout *layout = CY_ARENA_NEW(&script->arena, struct cy_script_layout, 1);
	CY_TRY_ALLOC(place && layout);
	CY_TRY(fields_of(options, script->header, event, &layout->fields));
	layout->with_chain = layout->fields & CY_FIELD(IP) && !options->hide_chains &&
			     event->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	choose_writers(layout);
	CY_TRY(label_event(script, event, &layout->event_label));
	if (layout->fields & CY_FIELD(TRACE))
		CY_TRY(find_tracepoint(script, event, &layout->tracepoint));
	if (layout->fields & CY_FIELD(BRCNTR))
		CY_TRY(cy_counter_layout_of(script->header, event, &layout->counters));
	script->line.architecture = architecture_of(script);
	*place = layout;
	return layout->fields & CY_FIELD(IP) ? give_memo(script, layout) : NULL;
}

CY_INLINE struct cy_error *start_line(struct script *script, const struct cy_event *event,
				      uint32_t record_type)
{
	if (CY_UNLIKELY(script->line.out->errnum))
		return cy_out_flush(script->line.out);
	if (CY_UNLIKELY(event->index >= script->layouts.count ||
			!script->layouts.items[event->index]))
		CY_TRY(lay_out(script, event));
	script->line.layout = script->layouts.items[event->index];
	script->line.record_type = record_type;
	return NULL;
}

CY_INLINE void write_fields(struct cy_script_line *line, const struct cy_hit *hit, size_t count)
{
	cy_script_writer *const *writers = line->layout->writers;
	for (size_t i = 0; i < count; i++)
		writers[i](line, hit);
}

static struct cy_error *visit_sample(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_hit *hit)
{
	struct script *script = CY_CONTAINER_OF(visitor, struct script, visitor);
	struct cy_script_line *line = &script->line;
	if (cy_filter_judge_leaf(script->filter, replay, hit) != CY_KEEP)
		return NULL;
	CY_TRY(start_line(script, hit->event, PERF_RECORD_SAMPLE));
	if (!line->layout->fields)
		return NULL;

	write_fields(line, hit, line->layout->writer_count);
	cy_out_char(line->out, '\n');
	return NULL;
}

static struct cy_error *remember_cgroup(struct script *script, const struct cy_record *record)
{
	uint64_t id;
	struct cy_text path;
	if (!cy_cgroup_decode(record, &id, &path))
		return NULL;
	path.start = cy_arena_copy(&script->arena, path.start, path.length);
	CY_TRY_ALLOC(path.start && cy_cgroup_map_set(&script->line.cgroups, id, path));
	return NULL;
}

// The line of a record bears the name of the thread that it is about, but the ids in its trailer:
// those of the thread that caused it, or zeros if the recorder made it up.
static struct cy_hit context_of(struct cy_replay *replay, const struct cy_record *record,
				const struct cy_hit *trailer)
{
	struct cy_hit hit = *trailer;
	int32_t pid, tid;
	if (!cy_script_record_subject(record, &pid, &tid))
		return hit;
	hit.thread = cy_replay_thread(replay, tid) ?: hit.thread;
	if (!hit.event->attr.sample_id_all) {
		struct cy_task_record task;
		bool timed = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
		hit.sample = (struct cy_sample){ .pid = pid,
						 .tid = tid,
						 .time = timed && cy_task_decode(record, &task)
								 ? task.time
								 : 0 };
	}
	return hit;
}

// As in perf, of all the filters only the choice of CPUs applies to these records.
static bool is_on_wanted_cpu(const struct cy_filter *filter, const struct cy_sample *sample)
{
	return cy_filter_covers(
		&(struct cy_filter){ .in_use = filter->in_use, .cpus = filter->cpus }, sample);
}

static struct cy_error *visit_record(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_record *record, const struct cy_hit *trailer)
{
	struct script *script = CY_CONTAINER_OF(visitor, struct script, visitor);
	struct cy_script_line *line = &script->line;
	if (record->type == PERF_RECORD_CGROUP)
		CY_TRY(remember_cgroup(script, record));
	if (!cy_script_shows(&line->options->show, record->type))
		return NULL;
	if (trailer) {
		struct cy_hit hit = context_of(replay, record, trailer);
		if (!is_on_wanted_cpu(script->filter, &hit.sample))
			return NULL;
		CY_TRY(start_line(script, hit.event, record->type));
		write_fields(line, &hit, line->layout->context_writers);
	}
	cy_script_write_record(line->out, record);
	return NULL;
}

struct cy_error *cy_render_script(struct cy_out *out, struct cy_replay *replay,
				  const struct cy_filter *filter,
				  const struct cy_script_options *options)
{
	CY_SCOPED(script) script = {
		.visitor = { .sample = visit_sample, .record = visit_record },
		.line = { .out = out, .replay = replay, .options = options },
		.header = cy_replay_header(replay),
		.filter = filter,
	};
	cy_out_init_memory(&script.line.draft);

	CY_TRY(cy_replay_run(replay, &script.visitor));
	return cy_out_flush(&script.line.draft);
}
