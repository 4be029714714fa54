// Switches and reads the counters of a run.
#include "measure/counting_state.h"
#include "measure/times.h"

static bool read_times(const struct cy_counting *counting, struct cy_descriptor at,
		       struct cy_times *ret)
{
	const struct cy_counting_request *request = &counting->request;
	if (at.tid < 0)
		return cy_times_of_cpu(at.cpu, ret);
	if (request->target->kind == CY_TARGET_WORKLOAD && !request->workload->pid) {
		*ret = cy_times_of_usage(&request->workload->usage);
		return true;
	}
	return cy_counting_times_threads(counting) ? cy_times_of_thread(at.tid, ret)
						   : cy_times_of_process(at.tid, ret);
}

static uint64_t read_clock(const struct cy_counting *counting, enum cy_tool_event tool,
			   const struct cy_count_source *source)
{
	struct cy_times times;
	if (tool == CY_TOOL_DURATION_TIME)
		return counting->mark;
	if (!read_times(counting, source->at, &times))
		return source->mark;
	return CY_MAX(source->mark, tool == CY_TOOL_USER_TIME ? times.user : times.system);
}

// Clocks cannot be stopped, so what they gained since the last look is kept only if counting is on.
static void look_at_clocks(struct cy_counting *counting)
{
	uint64_t now = cy_now();
	counting->time_on += counting->on ? now - counting->mark : 0;
	counting->mark = now;
	for (size_t i = 0; i < counting->count; i++) {
		enum cy_tool_event tool = counting->events[i].counter.spec.tool;
		if (!tool)
			continue;
		CY_FOR_EACH(source, &counting->events[i].sources) {
			uint64_t clock = read_clock(counting, tool, source);
			source->latest.value += counting->on ? clock - source->mark : 0;
			source->latest.enabled = source->latest.running = counting->time_on;
			source->mark = clock;
		}
	}
}

static void switch_event(const struct cy_counted_event *event, bool on, bool before_exec)
{
	const struct cy_counter *counter = &event->counter;
	if (!counter->leader && !(before_exec && counter->spec.attr.enable_on_exec))
		cy_counter_switch(counter, on);
}

static void switch_all(struct cy_counting *counting, bool on, bool before_exec)
{
	look_at_clocks(counting);
	counting->on = on;
	for (size_t i = 0; i < counting->count; i++)
		switch_event(&counting->events[i], on, before_exec);
	switch_event(&counting->presence, on, before_exec);
}

void cy_counting_start(struct cy_counting *counting)
{
	switch_all(counting, true, true);
}

void cy_counting_switch(struct cy_counting *counting, bool on)
{
	switch_all(counting, on, false);
}

static void read_sources(struct cy_counted_event *event)
{
	CY_FOR_EACH(source, &event->sources) {
		struct cy_reading reading;
		if (source->at.fd < 0)
			continue;
		// A pinned event that lost its counter reads as the end of a file.
		if (read(source->at.fd, &reading, sizeof(reading)) == sizeof(reading))
			source->latest = reading;
	}
}

static struct cy_reading gain_of(const struct cy_count_source *source, bool recent)
{
	struct cy_reading from = recent ? source->earlier : (struct cy_reading){ 0 };
	struct cy_reading to = source->latest;
	return (struct cy_reading){ to.value - from.value, to.enabled - from.enabled,
				    to.running - from.running };
}

static int compare_sources(const void *left, const void *right)
{
	const struct cy_count_source *a = left, *b = right;
	return CY_COMPARE(a->at.tid, b->at.tid) ?: CY_COMPARE(a->at.cpu, b->at.cpu);
}

// How long the source's task ran on the CPUs where the source can count.
static uint64_t time_present(const struct cy_counting *counting,
			     const struct cy_counted_event *event, struct cy_descriptor at,
			     bool recent)
{
	const struct cy_count_source_vec *all = &counting->presence.sources;
	const struct cy_int_vec one = { &at.cpu, 1, 1 };
	uint64_t time = 0;
	CY_FOR_EACH(cpu, at.cpu < 0 ? &event->cpus : &one) {
		struct cy_count_source key = { .at = { .cpu = *cpu, .tid = at.tid } };
		const struct cy_count_source *found =
			bsearch(&key, all->items, all->count, sizeof(key), compare_sources);
		time += found ? gain_of(found, recent).running : 0;
	}
	return time;
}

static uint64_t time_on(const struct cy_counting *counting, bool recent)
{
	return counting->time_on - (recent ? counting->earlier_time_on : 0);
}

// A failure is shown wherever the event would have been counted.
static void mark_failure(const struct cy_counting *counting, size_t index, struct cy_counts *counts)
{
	const struct cy_counting_request *request = &counting->request;
	enum cy_count_state state =
		request->fates[index].unsupported ? CY_COUNT_UNSUPPORTED : CY_COUNT_MISSED;
	const struct cy_int_vec *cpus = &counting->events[index].cpus;
	if (request->places->kind == CY_AGGREGATE_THREAD || !cpus->count)
		for (size_t place = 0; place < counts->places; place++)
			cy_counts_at(counts, index, place)->state = state;
	CY_FOR_EACH(cpu, cpus)
		cy_counts_at(counts, index, cy_place_of(request->places, *cpu, -1))->state = state;
}

static void add_up(const struct cy_counting *counting, size_t index, bool recent,
		   struct cy_counts *counts)
{
	const struct cy_counted_event *event = &counting->events[index];
	const struct cy_event_fate *fate = &counting->request.fates[index];
	if (fate->failure)
		mark_failure(counting, index, counts);
	CY_FOR_EACH(source, &event->sources) {
		struct cy_reading reading = gain_of(source, recent);
		if (event->counter.spec.snapshot)
			reading.value = source->latest.value;
		if (event->counter.cgroup)
			reading = cy_reading_in_cgroup(reading, time_on(counting, recent),
						       !event->counter.spec.pmu->is_core);
		if (fate->confined)
			reading = cy_reading_while_present(
				reading, time_present(counting, event, source->at, recent));
		cy_count_add_reading(cy_counts_at(counts, index, source->place), reading,
				     !counting->request.unscaled);
	}
	for (size_t place = 0; place < counts->places; place++)
		cy_count_extrapolate(cy_counts_at(counts, index, place));
}

static void fill(const struct cy_counting *counting, bool recent, struct cy_counts *counts)
{
	cy_counts_clear(counts);
	cy_spread_add(&counts->seconds, (double)time_on(counting, recent) / CY_NS_PER_SECOND);
	for (size_t i = 0; i < counting->count; i++)
		if (cy_counting_includes(counting, i))
			add_up(counting, i, recent, counts);
}

static void remember(struct cy_counted_event *event)
{
	CY_FOR_EACH(source, &event->sources)
		source->earlier = source->latest;
}

void cy_counting_read(struct cy_counting *counting, struct cy_counts *recent,
		      struct cy_counts *total)
{
	look_at_clocks(counting);
	read_sources(&counting->presence);
	for (size_t i = 0; i < counting->count; i++)
		read_sources(&counting->events[i]);
	if (recent)
		fill(counting, true, recent);
	if (total)
		fill(counting, false, total);
	remember(&counting->presence);
	for (size_t i = 0; i < counting->count; i++)
		remember(&counting->events[i]);
	counting->earlier_time_on = counting->time_on;
}
