#include "measure/counts.h"

#include <math.h>
#include <string.h>

enum {
	// Two events are not switched or read at the same instant, so their times differ a little.
	SKEW_NS = 100000
};

void cy_count_add_reading(struct cy_count *count, struct cy_reading reading, bool scale)
{
	double enabled = (double)reading.enabled, running = (double)reading.running;
	struct cy_count one = { .counters = 1, .enabled = enabled, .running = running };
	one.state = reading.running ? CY_COUNT_TAKEN : CY_COUNT_MISSED;
	if (reading.running)
		one.value = (double)reading.value * (scale ? fmax(enabled / running, 1) : 1);
	else if (scale)
		one.unseen = enabled;
	cy_count_add(count, &one);
}

void cy_count_extrapolate(struct cy_count *count)
{
	if (count->enabled > count->unseen)
		count->value *= count->enabled / (count->enabled - count->unseen);
	count->unseen = 0;
}

void cy_count_add(struct cy_count *count, const struct cy_count *other)
{
	count->state = CY_MAX(count->state, other->state);
	count->counters += other->counters;
	count->value += other->value;
	count->enabled += other->enabled;
	count->running += other->running;
	count->unseen += other->unseen;
	// The parts of one event rise and fall together, so their errors add up in full.
	count->deviation += other->deviation;
}

double cy_count_coverage(const struct cy_count *count)
{
	return count->running < count->enabled ? count->running / count->enabled : 1;
}

struct cy_reading cy_reading_while_present(struct cy_reading reading, uint64_t present)
{
	bool always_ran = present <= reading.running + (reading.running ? SKEW_NS : 0);
	reading.enabled = always_ran ? reading.running : CY_MIN(present, reading.enabled);
	return reading;
}

struct cy_reading cy_reading_in_cgroup(struct cy_reading reading, uint64_t elapsed,
				       bool never_waits)
{
	bool timeless = !reading.running && (reading.value || never_waits);
	if (timeless || (reading.running == reading.enabled && reading.running > elapsed))
		reading.enabled = reading.running = elapsed;
	return reading;
}

struct cy_error *cy_counts_init(struct cy_counts *counts, size_t events, size_t places)
{
	*counts = (struct cy_counts){
		.events = events,
		.places = places,
		.cells = calloc(events * places + 1, sizeof(*counts->cells)),
		.spreads = calloc(events * places + 1, sizeof(*counts->spreads)),
	};
	CY_TRY_ALLOC(counts->cells && counts->spreads);
	return NULL;
}

void cy_counts_deinit(struct cy_counts *counts)
{
	free(counts->cells);
	free(counts->spreads);
}

void cy_counts_clear(struct cy_counts *counts)
{
	memset(counts->cells, 0, counts->events * counts->places * sizeof(*counts->cells));
	memset(counts->spreads, 0, counts->events * counts->places * sizeof(*counts->spreads));
	counts->seconds = (struct cy_spread){ 0 };
}

static void average(struct cy_count *mean, struct cy_spread *spread, const struct cy_count *run)
{
	if (run->state > mean->state)
		*mean = *run;
	if (run->state != CY_COUNT_TAKEN)
		return;
	cy_spread_add(spread, run->value);
	mean->value = spread->mean;
	mean->deviation = cy_spread_error(spread);
	mean->enabled += (run->enabled - mean->enabled) / spread->count;
	mean->running += (run->running - mean->running) / spread->count;
}

void cy_counts_average(struct cy_counts *mean, const struct cy_counts *run)
{
	for (size_t i = 0; i < mean->events * mean->places; i++)
		average(&mean->cells[i], &mean->spreads[i], &run->cells[i]);
	cy_spread_add(&mean->seconds, run->seconds.mean);
}

struct cy_count cy_counts_total(const struct cy_counts *counts, size_t event)
{
	struct cy_count total = { 0 };
	for (size_t place = 0; place < counts->places; place++)
		cy_count_add(&total, cy_counts_at(counts, event, place));
	return total;
}
