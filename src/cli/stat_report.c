// cyclops stat report: shows the counts that `stat record` kept, whether perf's or ours.
#include "base/intern.h"
#include "base/shortage.h"
#include "cli/stat_record.h"
#include "perfdata/features.h"
#include "perfdata/source.h"

enum {
	MOST_COUNTS = 1 << 22
};

// What one event has counted on one CPU or thread.
struct counter {
	size_t event;
	int cpu;
	uint32_t thread;
	struct cy_reading latest, earlier;
};

CY_DEFINE_VEC(counter_vec, struct counter);

struct report {
	struct cy_stat_settings *settings;
	struct cy_source *source;
	struct cy_features features;
	struct cy_pmu pmu; // of every event
	struct cy_roster roster;
	struct cy_places places;
	struct cy_text_map place_indexes; // by the bytes of their numbers
	struct cy_u32_vec node_of_cpu;	  // plus 1
	struct cy_place_vec threads;
	struct counter_vec counters;
	struct cy_u64_vec counter_places; // for the counters of the rounds so far
	struct cy_u64_map indexes;	  // of the counters, plus 1
	enum cy_aggregation_kind recorded;
	struct cy_stat_output output;
};

static void report_deinit(struct report *report)
{
	cy_stat_output_deinit(&report->output);
	cy_u64_map_deinit(&report->indexes);
	cy_u64_vec_deinit(&report->counter_places);
	counter_vec_deinit(&report->counters);
	cy_place_vec_deinit(&report->threads);
	cy_u32_vec_deinit(&report->node_of_cpu);
	cy_text_map_deinit(&report->place_indexes);
	cy_places_deinit(&report->places);
	cy_stat_roster_deinit(&report->roster);
	cy_features_deinit(&report->features);
	cy_source_destroy(report->source);
}

static struct cy_error *list_events(struct report *report)
{
	struct cy_roster *roster = &report->roster;
	CY_FOR_EACH(event, &report->source->header->events) {
		struct cy_event_spec spec = {
			(*event)->name,	     (*event)->name,	      .attr = (*event)->attr,
			.pmu = &report->pmu, .item = roster->written, .unit = "",
			.scale = 1,	     .renamed = true
		};
		// The boxes of an uncore unit follow one another, under one name.
		const struct cy_event_spec *last =
			roster->written ? &roster->list.specs.items[roster->written - 1] : NULL;
		if (last && last->attr.type != spec.attr.type && strcmp(last->name, spec.name) == 0)
			spec.item = last->item;
		CY_TRY_ALLOC(cy_event_spec_vec_push(&roster->list.specs, spec));
		roster->written++;
	}
	CY_TRY_ALLOC(roster->fates = CY_ARENA_NEW(&roster->list.arena, struct cy_event_fate,
						  roster->written + 1));
	return NULL;
}

static const char *take_text(struct report *report, struct cy_cursor *body, size_t size)
{
	struct cy_text text = cy_cursor_text(body, size);
	return cy_arena_copy(&report->places.arena, text.start, cy_printable_length(text));
}

// Its index, or one past the last.
static size_t take_event(const struct report *report, struct cy_cursor *body)
{
	uint64_t id = cy_cursor_u64(body);
	const struct cy_event *event =
		id ? cy_header_event_by_id(report->source->header, id) : NULL;
	return event ? CY_MIN(event->index, report->roster.written) : report->roster.written;
}

static struct cy_error *update_event(struct report *report, struct cy_cursor *body)
{
	uint64_t kind = cy_cursor_u64(body);
	size_t event = take_event(report, body);
	if (event == report->roster.written)
		return NULL;
	struct cy_event_spec *spec = &report->roster.list.specs.items[event];
	if (kind == CY_UPDATE_UNIT)
		CY_TRY_ALLOC(spec->unit = take_text(report, body, body->left));
	else if (kind == CY_UPDATE_SCALE)
		memcpy(&spec->scale, &(uint64_t){ cy_cursor_u64(body) }, sizeof(spec->scale));
	return NULL;
}

static struct cy_error *list_threads(struct report *report, struct cy_cursor *body)
{
	for (uint64_t left = cy_cursor_u64(body); left && !body->failed; left--) {
		struct cy_place thread = { .numbers = { (int)cy_cursor_u64(body) } };
		CY_TRY_ALLOC((thread.label = take_text(report, body, 16)) &&
			     cy_place_vec_push(&report->threads, thread));
	}
	return NULL;
}

static void configure(struct report *report, struct cy_cursor *body)
{
	uint64_t count = cy_cursor_u64(body);
	for (uint64_t i = 0; i < count && !body->failed; i++) {
		uint64_t term = cy_cursor_u64(body), value = cy_cursor_u64(body);
		if (term == CY_TERM_INTERVAL_MS)
			report->settings->timetable.interval = value * CY_NS_PER_MS;
		if (term == CY_TERM_SCALE)
			report->settings->scale = value;
		// Before it had a fourth term, perf knew neither clusters nor caches.
		value += count < 4 && value >= CY_PORTABLE_MODES ? 2 : 0;
		for (unsigned kind = 0;
		     !i && term == CY_TERM_AGGREGATION && kind < CY_AGGREGATION_KINDS; kind++)
			if (cy_stat_modes[kind] == value)
				report->recorded = kind;
	}
}

static struct cy_error *take_count(struct report *report, struct cy_cursor *body)
{
	struct counter new = { take_event(report, body) };
	new.cpu = (int)cy_cursor_u32(body);
	new.thread = cy_cursor_u32(body);
	new.latest.value = cy_cursor_u64(body);
	new.latest.enabled = cy_cursor_u64(body);
	new.latest.running = cy_cursor_u64(body);
	if (body->failed || new.event == report->roster.written)
		return NULL;
	uint64_t *index = cy_u64_map_at(
		&report->indexes, new.event << 48 | (uint64_t)(uint16_t)new.cpu << 32 | new.thread);
	CY_TRY_ALLOC(index && (*index || counter_vec_push(&report->counters, new)));
	*index = *index ?: report->counters.count;
	report->counters.items[*index - 1].latest = new.latest;
	return NULL;
}

static struct cy_error *index_nodes(struct report *report)
{
	CY_FOR_EACH(node, &report->features.numa_nodes) {
		CY_SCOPED(cy_int_vec) cpus = { 0 };
		CY_TRY(cy_only_shortage(cy_parse_cpu_list(node->cpus, &cpus)));
		CY_FOR_EACH(cpu, &cpus) {
			uint32_t *slot = cy_u32_vec_reach(&report->node_of_cpu, (size_t)*cpu);
			CY_TRY_ALLOC(slot);
			*slot = node->node + 1;
		}
	}
	return NULL;
}

static struct cy_error *cannot_aggregate(enum cy_aggregation_kind kind)
{
	return cy_error_new("these counts cannot be shown for each %s", cy_aggregations[kind].name);
}

// The numbers of a CPU's place, from the widest domain in.
static struct cy_error *find_numbers(const struct report *report, enum cy_aggregation_kind kind,
				     int cpu, int numbers[CY_PLACE_PARTS])
{
	const struct cy_cpu_topology *cpus = &report->features.cpus;
	bool by_topology = kind == CY_AGGREGATE_CORE || kind == CY_AGGREGATE_DIE ||
			   kind == CY_AGGREGATE_SOCKET;
	if (by_topology && (size_t)cpu < cpus->count) {
		numbers[0] = cpus->items[cpu].socket;
		numbers[1] = cpus->dies.count ? CY_MAX(cpus->items[cpu].die, 0) : 0;
		numbers[2] = cpus->items[cpu].core;
		return NULL;
	}
	numbers[0] = kind == CY_AGGREGATE_CPU ? cpu : -1;
	if (kind == CY_AGGREGATE_NODE && (size_t)cpu < report->node_of_cpu.count)
		numbers[0] = (int)(report->node_of_cpu.items[cpu] - 1);
	return numbers[0] < 0 ? cannot_aggregate(kind) : NULL;
}

static struct cy_error *locate(struct report *report, const struct counter *counter,
			       struct cy_place *ret)
{
	enum cy_aggregation_kind kind = report->places.kind;
	*ret = (struct cy_place){ "" };
	if (kind == CY_AGGREGATE_ALL)
		return NULL;
	if (kind == CY_AGGREGATE_THREAD && counter->thread < report->threads.count) {
		*ret = report->threads.items[counter->thread];
		return ret->numbers[0] < 0 ? cannot_aggregate(kind) : NULL;
	}
	int numbers[CY_PLACE_PARTS] = { 0 };
	CY_TRY(find_numbers(report, kind, counter->cpu, numbers));
	const struct cy_place_part *parts = cy_aggregations[kind].parts;
	for (size_t i = 0; i < CY_PLACE_PARTS && parts[i].prefix; i++) {
		ret->numbers[i] = numbers[i];
		CY_TRY_ALLOC(ret->label = cy_arena_printf(&report->places.arena, "%s%s%d",
							  ret->label, parts[i].prefix, numbers[i]));
	}
	return NULL;
}

static struct cy_error *add_place_once(struct report *report, struct cy_place place, uint32_t *ret)
{
	struct cy_text key = { (const char *)place.numbers, sizeof(place.numbers) };
	const uint32_t *known = cy_text_map_find(&report->place_indexes, key);
	*ret = known ? *known : (uint32_t)report->places.all.count;
	if (known)
		return NULL;
	CY_TRY_ALLOC(key.start = cy_arena_copy(&report->places.arena, key.start, key.length));
	CY_TRY_ALLOC(cy_text_map_set(&report->place_indexes, key, *ret) &&
		     cy_place_vec_push(&report->places.all, place));
	return NULL;
}

static struct cy_error *place_new_counters(struct report *report)
{
	struct cy_place_vec *all = &report->places.all;
	struct cy_u64_vec *indexes = &report->counter_places;
	while (indexes->count < report->counters.count) {
		struct cy_place place;
		CY_TRY(locate(report, &report->counters.items[indexes->count], &place));
		uint32_t index;
		CY_TRY(add_place_once(report, place, &index));
		CY_TRY_ALLOC(cy_u64_vec_push(indexes, index));
	}
	if (!all->count || all->count * report->roster.written > MOST_COUNTS)
		return cy_error_damaged("a round has no counts, or more than %d", MOST_COUNTS);
	return NULL;
}

static struct cy_error *add_up(struct report *report, struct cy_counts *counts)
{
	CY_TRY(place_new_counters(report));
	CY_TRY(cy_counts_init(counts, report->roster.written, report->places.all.count));
	for (size_t i = 0; i < report->counters.count; i++) {
		struct counter *counter = &report->counters.items[i];
		struct cy_reading to = counter->latest, from = counter->earlier;
		struct cy_reading gain = { to.value - CY_MIN(from.value, to.value),
					   to.enabled - from.enabled, to.running - from.running };
		size_t place = report->counter_places.items[i];
		cy_count_add_reading(cy_counts_at(counts, counter->event, place), gain,
				     report->settings->scale);
		counter->earlier = to;
	}
	for (size_t event = 0; event < counts->events; event++) {
		bool absent = cy_counts_total(counts, event).state == CY_COUNT_ELSEWHERE;
		for (size_t place = 0; place < counts->places; place++) {
			cy_count_extrapolate(cy_counts_at(counts, event, place));
			if (absent)
				cy_counts_at(counts, event, place)->state = CY_COUNT_UNSUPPORTED;
		}
	}
	return NULL;
}

// As in perf, the title is the whole command line that made the file.
static struct cy_error *open_output(struct report *report)
{
	struct cy_stat_settings *settings = report->settings;
	const struct cy_texts *words = &report->features.command_line;
	char **command = CY_ARENA_NEW(&report->places.arena, char *, words->count + 2);
	CY_TRY_ALLOC(command);
	command[0] = (char *)settings->recording;
	for (size_t i = 0; i < words->count; i++)
		CY_TRY_ALLOC(command[i] =
				     cy_arena_copy(&report->places.arena, words->items[i].start,
						   words->items[i].length));
	settings->command.items = command;
	settings->target = (struct cy_target_request){ 0 };
	// A file does not say which cache or cluster a CPU has.
	enum cy_aggregation_kind kind = report->recorded;
	if (!settings->aggregation && kind != CY_AGGREGATE_CACHE && kind != CY_AGGREGATE_CLUSTER &&
	    (kind != CY_AGGREGATE_NODE || report->features.numa_nodes.count))
		settings->aggregation = kind;
	report->places.kind = settings->aggregation;
	if (settings->aggregation == CY_AGGREGATE_NODE)
		CY_TRY(index_nodes(report));
	return cy_stat_output_open(&report->output);
}

static struct cy_error *show_round(struct report *report, struct cy_cursor *body)
{
	bool is_final = cy_cursor_u64(body);
	double seconds = (double)cy_cursor_u64(body) / CY_NS_PER_SECOND;
	if (body->failed || (is_final && report->settings->timetable.interval))
		return NULL;
	if (!report->output.out.start)
		CY_TRY(open_output(report));
	CY_SCOPED(cy_counts) counts = { 0 };
	CY_TRY(add_up(report, &counts));
	struct cy_stat_times times = { .elapsed = { 1, seconds } };
	return is_final ? cy_stat_print_totals(&report->output, &counts, &times, 1)
			: cy_stat_print_interval(&report->output, &counts, seconds);
}

static struct cy_error *take(struct report *report, struct cy_record record)
{
	if (record.type == CY_RECORD_EVENT_UPDATE)
		CY_TRY(update_event(report, &record.body));
	else if (record.type == CY_RECORD_THREAD_MAP)
		CY_TRY(list_threads(report, &record.body));
	else if (record.type == CY_RECORD_STAT_CONFIG)
		configure(report, &record.body);
	else if (record.type == CY_RECORD_STAT)
		CY_TRY(take_count(report, &record.body));
	else if (record.type == CY_RECORD_STAT_ROUND)
		CY_TRY(show_round(report, &record.body));
	if (record.body.failed)
		return cy_error_damaged("a record of counts in %s is cut short",
					report->settings->recording);
	return NULL;
}

struct cy_error *cy_stat_report(struct cy_stat_settings *settings)
{
	CY_SCOPED(report) report = { settings, .output = { settings, &report.roster, &report.places,
							   .file = -1 } };
	CY_TRY(cy_recording_open(settings->recording, &report.source));
	const struct cy_header *header = report.source->header;
	CY_TRY(cy_features_init(&report.features, header));
	CY_TRY(list_events(&report));
	struct cy_batch batch;
	do {
		CY_TRY(report.source->next(report.source, &batch));
		for (size_t i = 0; i < batch.count; i++)
			CY_TRY(take(&report, cy_record_at(batch.items[i], header->swapped)));
	} while (batch.count);
	if (report.output.tables)
		return NULL;
	return cy_error_advise(
		cy_error_new("%s holds no counts", settings->recording),
		"'cyclops stat record' keeps counts, and 'cyclops report' shows samples");
}
