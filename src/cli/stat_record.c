#include "cli/stat_record.h"

#include <math.h>

#include "cli/commands.h"
#include "measure/detail_features.h"
#include "measure/host_features.h"
#include "perfdata/writer.h"
#include "perfdata/writer_encode.h"

const uint64_t cy_stat_modes[CY_AGGREGATION_KINDS] = {
	[CY_AGGREGATE_CPU] = 0,	 [CY_AGGREGATE_ALL] = 1,     [CY_AGGREGATE_SOCKET] = 2,
	[CY_AGGREGATE_DIE] = 3,	 [CY_AGGREGATE_CLUSTER] = 4, [CY_AGGREGATE_CACHE] = 5,
	[CY_AGGREGATE_CORE] = 6, [CY_AGGREGATE_THREAD] = 7,  [CY_AGGREGATE_NODE] = 9,
};

struct cy_stat_recorder {
	const struct cy_stat_settings *settings;
	const struct cy_roster *roster;
	const struct cy_places *places;
	struct cy_header header; // an event's id is its index in the roster, plus 1
	struct cy_writer writer;
	struct cy_out out;
};

struct cy_error *cy_stat_recorder_create(const struct cy_stat_settings *settings,
					 const struct cy_roster *roster,
					 const struct cy_places *places,
					 struct cy_stat_recorder **ret)
{
	CY_AUTO(cy_stat_recorder) *recorder = calloc(1, sizeof(*recorder));
	CY_TRY_ALLOC(recorder);
	*recorder = (struct cy_stat_recorder){ settings, roster, places };
	cy_out_init_memory(&recorder->out);
	CY_TRY(cy_writer_init(&recorder->writer, settings->recording, &recorder->header));
	*ret = CY_STEAL(recorder);
	return NULL;
}

void cy_stat_recorder_destroy(struct cy_stat_recorder *recorder)
{
	if (!recorder)
		return;
	cy_out_deinit(&recorder->out);
	cy_writer_deinit(&recorder->writer);
	cy_header_deinit(&recorder->header);
	free(recorder);
}

static void encode(struct cy_out *out, uint32_t type, const void *body, size_t size)
{
	cy_encode_record_header(out, type, 0, size);
	cy_out_bytes(out, body, size);
}

static struct cy_error *add_event(struct cy_stat_recorder *recorder, size_t index)
{
	const struct cy_event_spec *spec = &recorder->roster->list.specs.items[index];
	struct cy_attr attr = spec->attr;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	bool denied = recorder->roster->fates[index].denied_kernel;
	attr.exclude_kernel |= denied;
	const char *name = cy_arena_printf(&recorder->header.arena, "%s%s", spec->name,
					   !denied		       ? ""
					   : strpbrk(spec->name, ":/") ? "u"
								       : ":u");
	CY_TRY_ALLOC(name);
	struct cy_event *event;
	CY_TRY(cy_header_add_event(&recorder->header, &attr, &event));
	CY_TRY(cy_header_add_id(&recorder->header, event, index + 1));

	struct {
		uint64_t kind, id;
		char text[32];
	} unit = { CY_UPDATE_UNIT, index + 1 };
	struct {
		uint64_t kind, id;
		double value, padding[2];
	} scale = { CY_UPDATE_SCALE, index + 1, spec->scale };
	strncpy(unit.text, spec->tool ? "" : spec->unit, sizeof(unit.text) - 1);
	encode(&recorder->out, CY_RECORD_EVENT_UPDATE, &unit, sizeof(unit));
	encode(&recorder->out, CY_RECORD_EVENT_UPDATE, &scale, sizeof(scale));
	return cy_header_name_event(&recorder->header, event, cy_text_of(name));
}

static struct cy_error *encode_places(struct cy_out *out, const struct cy_places *places)
{
	struct thread {
		int64_t tid;
		char name[16];
	};
	bool by_thread = places->kind == CY_AGGREGATE_THREAD,
	     by_cpu = places->kind == CY_AGGREGATE_CPU;
	size_t threads = by_thread ? places->all.count : 1, cpus = by_cpu ? places->all.count : 1;
	size_t threads_size = 8 + threads * sizeof(struct thread), cpus_size = 4 + 2 * cpus;
	if (CY_MAX(threads_size, cpus_size) > CY_LARGEST_RECORD_BODY)
		return cy_error_new("a file has no room for the counts of %zu threads or CPUs",
				    places->all.count);
	cy_encode_record_header(out, CY_RECORD_THREAD_MAP, 0, threads_size);
	cy_encode_u64(out, threads);
	for (size_t i = 0; i < threads; i++) {
		struct thread thread = { by_thread ? places->all.items[i].numbers[0] : -1 };
		strncpy(thread.name, by_thread ? places->all.items[i].label : "",
			sizeof(thread.name) - 1);
		cy_out_bytes(out, &thread, sizeof(thread));
	}
	cy_encode_record_header(out, CY_RECORD_CPU_MAP, 0, CY_ALIGN_UP(cpus_size, 8));
	cy_out_bytes(out, (uint16_t[]){ 0, (uint16_t)cpus }, 4);
	for (size_t i = 0; i < cpus; i++)
		cy_out_bytes(out,
			     &(int16_t){ (int16_t)(by_cpu ? places->all.items[i].numbers[0] : -1) },
			     2);
	cy_out_repeat(out, '\0', (ptrdiff_t)(CY_ALIGN_UP(cpus_size, 8) - cpus_size));
	return NULL;
}

// Of a repeated term perf takes the last, which every version understands, and cyclops the first.
static void encode_configuration(struct cy_out *out, const struct cy_stat_settings *settings)
{
	uint64_t mode = cy_stat_modes[settings->aggregation];
	uint64_t terms[] = { 4,
			     CY_TERM_AGGREGATION,
			     mode,
			     CY_TERM_INTERVAL_MS,
			     settings->timetable.interval / CY_NS_PER_MS,
			     CY_TERM_SCALE,
			     settings->scale,
			     CY_TERM_AGGREGATION,
			     mode < CY_PORTABLE_MODES ? mode : cy_stat_modes[CY_AGGREGATE_ALL] };
	encode(out, CY_RECORD_STAT_CONFIG, terms, sizeof(terms));
}

// For `stat report --per-node`.
static struct cy_error *add_nodes(struct cy_header *header)
{
	CY_SCOPED(cy_nodes) nodes;
	CY_TRY(cy_nodes_init(&nodes));
	return cy_add_numa_feature(header, &nodes);
}

static struct cy_error *begin(struct cy_stat_recorder *recorder)
{
	const struct cy_roster *roster = recorder->roster;
	for (size_t i = 0; i < roster->list.specs.count; i++)
		if (!roster->fates[i].failure || cy_roster_shows(roster, i))
			CY_TRY(add_event(recorder, i));
	CY_TRY(cy_add_host_features(&recorder->header, cy_command_line.items));
	if (recorder->places->kind == CY_AGGREGATE_CPU)
		CY_TRY(add_nodes(&recorder->header));
	CY_TRY(cy_header_add_feature(&recorder->header, CY_FEATURE_STAT,
				     cy_cursor_of("", 0, false)));
	CY_TRY(encode_places(&recorder->out, recorder->places));
	encode_configuration(&recorder->out, recorder->settings);
	cy_encode_record_header(&recorder->out, CY_RECORD_FINISHED_INIT, 0, 0);
	return cy_writer_begin(&recorder->writer);
}

static void encode_count(struct cy_stat_recorder *recorder, uint64_t id, size_t place,
			 const struct cy_count *count)
{
	const struct cy_places *places = recorder->places;
	// The reader scales it up again.
	double value = count->value * (recorder->settings->scale ? cy_count_coverage(count) : 1);
	struct {
		uint64_t id;
		int32_t cpu;
		uint32_t thread;
		struct cy_reading reading;
	} body = { id,
		   places->kind == CY_AGGREGATE_CPU ? places->all.items[place].numbers[0] : -1,
		   places->kind == CY_AGGREGATE_THREAD ? (uint32_t)place : 0,
		   { (uint64_t)round(value), (uint64_t)count->enabled, (uint64_t)count->running } };
	if (count->state >= CY_COUNT_MISSED)
		encode(&recorder->out, CY_RECORD_STAT, &body, sizeof(body));
}

struct cy_error *cy_stat_recorder_add(struct cy_stat_recorder *recorder,
				      const struct cy_counts *totals, double seconds)
{
	if (!recorder->header.events.count)
		CY_TRY(begin(recorder));
	CY_FOR_EACH(event, &recorder->header.events) {
		uint64_t id = (*event)->ids.items[0];
		for (size_t place = 0; place < totals->places; place++)
			encode_count(recorder, id, place, cy_counts_at(totals, id - 1, place));
	}
	uint64_t round[] = { !recorder->settings->timetable.interval,
			     (uint64_t)llround(seconds * CY_NS_PER_SECOND) };
	encode(&recorder->out, CY_RECORD_STAT_ROUND, round, sizeof(round));
	CY_TRY(cy_writer_append_encoded(&recorder->writer, &recorder->out));
	CY_TRY(cy_writer_checkpoint(&recorder->writer));
	return cy_output_publish(&recorder->writer.output);
}
