#include "render/stats.h"

#include <inttypes.h>

#include "base/json.h"
#include "perfdata/record_counts.h"

// With a total, the line also has the count's share of it.
static void write_count(struct cy_out *out, const char *what, uint64_t count, uint64_t total)
{
	cy_out_printf(out, "%20s events: %10" PRIu64, what, count);
	if (total)
		cy_out_printf(out, "  (%4.1f%%)", 100 * (double)count / (double)total);
	cy_out_char(out, '\n');
}

static void write_text(struct cy_out *out, const struct cy_header *header,
		       const struct cy_record_counts *records)
{
	cy_out_string(out, "\nAggregated stats:\n");
	write_count(out, "TOTAL", records->total, 0);
	for (uint32_t type = 0; type < CY_RECORD_TYPES; type++)
		if (records->by_type[type])
			write_count(out, cy_record_type_name(type), records->by_type[type],
				    records->total);
	if (records->of_unknown_type)
		write_count(out, "UNKNOWN", records->of_unknown_type, records->total);

	for (size_t i = 0; i < records->by_event.count; i++) {
		const struct cy_event_totals *counts = &records->by_event.items[i];
		if (counts->samples || counts->lost_samples)
			cy_out_printf(out, "%s stats:\n", header->events.items[i]->name);
		if (counts->samples)
			write_count(out, "SAMPLE", counts->samples, 0);
		if (counts->lost_samples)
			write_count(out, "LOST_SAMPLES", counts->lost_samples, 0);
	}
}

static void write_json(struct cy_out *out, const struct cy_header *header,
		       const struct cy_record_counts *records)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", 1);
	cy_json_unsigned(&json, "total", records->total);
	cy_json_unsigned(&json, "lost_records", records->lost_records);

	cy_json_begin_object(&json, "records");
	for (uint32_t type = 0; type < CY_RECORD_TYPES; type++)
		if (records->by_type[type])
			cy_json_unsigned(&json, cy_record_type_name(type), records->by_type[type]);
	if (records->of_unknown_type)
		cy_json_unsigned(&json, "UNKNOWN", records->of_unknown_type);
	cy_json_end_object(&json);

	cy_json_begin_array(&json, "events");
	for (size_t i = 0; i < records->by_event.count; i++) {
		if (header->events.items[i]->synthetic)
			continue;
		cy_json_begin_object(&json, NULL);
		cy_json_string(&json, "name", header->events.items[i]->name);
		cy_json_unsigned(&json, "samples", records->by_event.items[i].samples);
		cy_json_unsigned(&json, "lost_samples", records->by_event.items[i].lost_samples);
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}

struct cy_error *cy_render_stats(struct cy_out *out, struct cy_source *source, bool json)
{
	CY_SCOPED(cy_record_counts) records = { 0 };
	struct cy_error *err = cy_record_counts_take(&records, source);
	if (!err || err->kind == CY_ERROR_DAMAGED)
		(json ? write_json : write_text)(out, source->header, &records);
	return err;
}
