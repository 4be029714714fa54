#include "perfdata/record_counts.h"

#include "perfdata/last_readings.h"

struct taker {
	struct cy_record_counts *records;
	const struct cy_header *header;
	struct cy_counter_map last_readings;
	struct cy_sample_scratch *scratch;
};

static struct cy_event_totals *counts_of(const struct taker *taker, const struct cy_event *event)
{
	return &taker->records->by_event.items[event->index];
}

static struct cy_error *count_readings(struct taker *taker, const struct cy_event *event,
				       const struct cy_record *record)
{
	struct cy_sample sample;
	cy_sample_init(&sample, &event->attr);
	if (!cy_sample_decode(&sample, &event->attr, record, taker->scratch))
		return NULL;
	if (!sample.readings.id_at) {
		counts_of(taker, event)->samples++;
		return NULL;
	}
	for (size_t i = 0; i < sample.readings.count; i++) {
		struct cy_counter_key counter = { .tid = event->attr.inherit ? sample.tid : 0 };
		uint64_t value = cy_sample_reading(&sample, i, &counter.id);
		const struct cy_event *owner = cy_header_event_by_id(taker->header, counter.id);
		if (!owner)
			continue;
		uint64_t *last = cy_counter_map_at(&taker->last_readings, counter);
		CY_TRY_ALLOC(last);
		counts_of(taker, owner)->samples += value != *last;
		*last = value;
	}
	return NULL;
}

static struct cy_error *count_record(struct taker *taker, const struct cy_record *record)
{
	struct cy_record_counts *records = taker->records;
	records->total++;
	if (record->type == PERF_RECORD_SAMPLE || cy_record_type_name(record->type))
		records->by_type[record->type]++;
	else
		records->of_unknown_type++;

	if (record->type == PERF_RECORD_LOST)
		records->lost_records += cy_record_lost_count(record);
	if (record->type != PERF_RECORD_SAMPLE && record->type != PERF_RECORD_LOST_SAMPLES)
		return NULL;
	const struct cy_event *event = cy_header_event_of(taker->header, record);
	if (!event)
		return NULL;
	if (record->type == PERF_RECORD_LOST_SAMPLES)
		counts_of(taker, event)->lost_samples += cy_record_lost_count(record);
	else if (event->attr.sample_type & PERF_SAMPLE_READ)
		return count_readings(taker, event, record);
	else
		counts_of(taker, event)->samples++;
	return NULL;
}

static struct cy_error *count_batches(struct taker *taker, struct cy_source *source)
{
	struct cy_event_totals_vec *by_event = &taker->records->by_event;
	struct cy_batch batch;
	do {
		CY_AUTO(cy_error) *err = source->next(source, &batch);
		// Reading a pipe may have brought more events.
		CY_TRY_ALLOC(cy_event_totals_vec_extend(by_event, taker->header->events.count -
									  by_event->count));
		if (err)
			return CY_STEAL(err);
		for (size_t i = 0; i < batch.count; i++) {
			struct cy_record record =
				cy_record_at(batch.items[i], taker->header->swapped);
			CY_TRY(count_record(taker, &record));
		}
	} while (batch.count);
	return NULL;
}

struct cy_error *cy_record_counts_take(struct cy_record_counts *records, struct cy_source *source)
{
	CY_AUTO_FREE struct cy_sample_scratch *scratch = malloc(sizeof(*scratch));
	CY_TRY_ALLOC(scratch);
	struct taker taker = { records, source->header, .scratch = scratch };
	struct cy_error *err = count_batches(&taker, source);
	cy_counter_map_deinit(&taker.last_readings);
	return err;
}

void cy_record_counts_deinit(struct cy_record_counts *records)
{
	cy_event_totals_vec_deinit(&records->by_event);
}
