#include "render/latencies.h"

#include <inttypes.h>

#include "render/json_parts.h"
#include "render/report.h"

enum {
	FORMAT_VERSION = 1,
	BAR_LEVELS = 8,
	BUCKET_WIDTH = 3
};

// Each row is scaled to its own fullest bucket, and only an empty one is blank.
static void write_histogram(struct cy_out *out, const struct cy_latencies *spread, bool unicode)
{
	static const char *const bars[2][BAR_LEVELS + 1] = {
		{ " ", ".", ",", ":", "-", "=", "+", "*", "#" },
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	uint64_t fullest = 1;
	for (size_t i = 0; i < CY_LATENCY_BUCKETS; i++)
		fullest = CY_MAX(fullest, spread->buckets[i]);
	for (size_t i = 0; i < CY_LATENCY_BUCKETS; i++) {
		const char *bar =
			bars[unicode][(spread->buckets[i] * BAR_LEVELS + fullest - 1) / fullest];
		for (int cell = 0; cell < BUCKET_WIDTH; cell++)
			cy_out_string(out, bar);
		cy_out_char(out, ' ');
	}
}

static void write_headings(struct cy_out *out, const struct cy_profile *profile,
			   const struct cy_profile_event *event)
{
	cy_out_printf(out, "# %" PRIu64 " samples of event '%s'; latencies in cycles\n#\n",
		      event->samples, event->name);
	cy_out_string(out, "# Of time  Of samples  Median     90%     99%  ");
	for (size_t i = 0; i < CY_LATENCY_BUCKETS; i++) {
		uint64_t start = cy_latency_bucket_start(i);
		cy_out_printf(out, start < 1024 ? "%-3" PRIu64 " " : "%" PRIu64 "K  ",
			      start < 1024 ? start : start / 1024);
	}
	for (size_t key = 0; key + 1 < profile->options.key_count; key++)
		cy_out_printf(out, "%s%s", key ? " / " : " ", profile->options.keys[key]->heading);
	cy_out_char(out, '\n');
}

static void write_row(struct cy_out *out, const struct cy_profile *profile,
		      const struct cy_profile_event *event, const struct cy_latencies *spread,
		      bool unicode)
{
	const struct cy_row *row = spread->row;
	cy_render_percentage(out, cy_percentage(row->shares[0].self, event->weight), 8);
	cy_render_percentage(out, cy_percentage(row->shares[0].samples, event->samples), 11);
	if (spread->timed)
		cy_out_printf(out, " %7" PRIu64 " %7" PRIu64 " %7" PRIu64 "  ", spread->median,
			      spread->p90, spread->p99);
	else
		cy_out_string(out, "       -       -       -  ");
	write_histogram(out, spread, unicode);
	for (size_t key = 0; key < row->label_count; key++) {
		cy_out_string(out, key ? " / " : " ");
		cy_out_text(out, cy_text_trim(profile->labels.items[row->labels[key]].text));
	}
	cy_out_char(out, '\n');
}

struct cy_error *cy_render_latencies(struct cy_out *out, const struct cy_report *report,
				     bool unicode)
{
	CY_FOR_EACH(table, &report->tables) {
		CY_SCOPED(cy_latencies_vec) spreads = { 0 };
		CY_TRY(cy_latencies_of(report, table, &spreads));
		cy_out_string(out, table == report->tables.items ? "" : "\n");
		write_headings(out, report->profile, table->events[0]);
		CY_FOR_EACH(spread, &spreads)
			write_row(out, report->profile, table->events[0], spread, unicode);
	}
	return NULL;
}

static void write_row_json(struct cy_json *json, const struct cy_profile *profile,
			   const struct cy_latencies *spread)
{
	cy_json_begin_object(json, NULL);
	cy_render_keys_json(json, profile, spread->row);
	cy_json_unsigned(json, "samples", spread->row->shares[0].samples);
	cy_json_unsigned(json, "weight", spread->row->shares[0].self);
	cy_json_count_if(json, "median", spread->timed, spread->median);
	cy_json_count_if(json, "p90", spread->timed, spread->p90);
	cy_json_count_if(json, "p99", spread->timed, spread->p99);
	cy_json_begin_array(json, "histogram");
	for (size_t i = 0; i < CY_LATENCY_BUCKETS; i++)
		cy_json_unsigned(json, NULL, spread->buckets[i]);
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static struct cy_error *write_table_json(struct cy_json *json, const struct cy_report *report,
					 const struct cy_table *table)
{
	CY_SCOPED(cy_latencies_vec) spreads = { 0 };
	CY_TRY(cy_latencies_of(report, table, &spreads));
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "event", table->events[0]->name);
	cy_json_unsigned(json, "samples", table->events[0]->samples);
	cy_json_unsigned(json, "weight", table->events[0]->weight);
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(spread, &spreads)
		write_row_json(json, report->profile, spread);
	cy_json_end_array(json);
	cy_json_end_object(json);
	return NULL;
}

struct cy_error *cy_render_latencies_json(struct cy_out *out, const struct cy_report *report)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", FORMAT_VERSION);
	cy_json_begin_array(&json, "bucket_starts");
	for (size_t i = 0; i < CY_LATENCY_BUCKETS; i++)
		cy_json_unsigned(&json, NULL, cy_latency_bucket_start(i));
	cy_json_end_array(&json);
	cy_json_begin_array(&json, "tables");
	CY_FOR_EACH(table, &report->tables)
		CY_TRY(write_table_json(&json, report, table));
	cy_json_end_array(&json);
	cy_json_end_object(&json);
	return NULL;
}
