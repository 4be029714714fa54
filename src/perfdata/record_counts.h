// Counts a source's records, by type and by event, without following threads or maps.
#pragma once

#include "perfdata/source.h"

struct cy_event_totals {
	uint64_t samples;      // a sample that reads counters is one of each counter that moved
	uint64_t lost_samples; // by the event's LOST_SAMPLES records
};

CY_DEFINE_VEC(cy_event_totals_vec, struct cy_event_totals);

// Zeroed, it is empty.
struct cy_record_counts {
	uint64_t total;
	uint64_t by_type[CY_RECORD_TYPES]; // of the types that have a name
	uint64_t of_unknown_type;
	uint64_t lost_records;		     // by LOST records
	struct cy_event_totals_vec by_event; // one for each of the header's events
};

// Reads the source to its end. After an error of kind CY_ERROR_DAMAGED, the counts are those of the
// whole records.
struct cy_error *cy_record_counts_take(struct cy_record_counts *records, struct cy_source *source);
void cy_record_counts_deinit(struct cy_record_counts *records);
