#include "render/dump.h"

#include <inttypes.h>

#include "perfdata/spe_packets.h"
#include "render/dump_sample.h"
#include "render/script_records.h"

enum {
	BYTES_PER_LINE = 16
};

struct dump {
	struct cy_out *out;
	const struct cy_header *header;
	const struct cy_event *counted; // the event that `counters` is of
	struct cy_counter_layout counters;
	struct cy_sample_scratch scratch;
	uint64_t malformed;
};

static void write_bytes(struct cy_out *out, const uint8_t *bytes, size_t size)
{
	for (size_t line = 0; line < size; line += BYTES_PER_LINE) {
		size_t count = CY_MIN(size - line, (size_t)BYTES_PER_LINE);
		char *at = stpcpy(cy_out_room(out, CY_OUT_ROOM), ".  ");
		at = stpcpy(cy_put_hex(at, line, 4, '0'), ": ");
		for (size_t i = 0; i < BYTES_PER_LINE; i++)
			at = i < count ? cy_put_hex(stpcpy(at, " "), bytes[line + i], 2, '0')
				       : stpcpy(at, "   ");
		at = stpcpy(at, "  ");
		for (const uint8_t *byte = bytes + line; byte < bytes + line + count; byte++)
			*at++ = (char)(*byte >= ' ' && *byte <= '~' ? *byte : '.');
		out->at = stpcpy(at, "\n");
	}
}

// The record's CPU and time, if it has them, and its size.
static void start_line(struct cy_out *out, const struct cy_record *record,
		       const struct cy_event *event, const struct cy_sample *context)
{
	if (context && context->cpu >= 0)
		cy_out_printf(out, "%" PRId32 " ", context->cpu);
	if (context && event->attr.sample_type & PERF_SAMPLE_TIME)
		cy_out_printf(out, "%" PRIu64 " ", context->time);
	cy_out_printf(out, "[%#x]: ", record->size);
}

static struct cy_error *write_sample(struct dump *dump, const struct cy_record *record,
				     const struct cy_event *event)
{
	struct cy_sample sample;
	if (event)
		cy_sample_init(&sample, &event->attr);
	bool is_whole = event && cy_sample_decode(&sample, &event->attr, record, &dump->scratch);
	start_line(dump->out, record, event, is_whole ? &sample : NULL);
	cy_out_string(dump->out, "PERF_RECORD_SAMPLE");
	if (!is_whole) {
		cy_out_string(dump->out, event ? " [damaged]\n" : " [of an unknown event]\n");
		dump->malformed += !!event;
		return NULL;
	}
	if (sample.branch_counters && dump->counted != event) {
		CY_TRY(cy_counter_layout_of(dump->header, event, &dump->counters));
		dump->counted = event;
	}
	cy_dump_sample(dump->out, dump->header, event, record->misc, &sample, dump->counters);
	return NULL;
}

static void write_trace(struct dump *dump, const struct cy_record *record)
{
	struct cy_auxtrace trace;
	if (!cy_auxtrace_decode(record, &trace)) {
		cy_out_string(dump->out, "PERF_RECORD_AUXTRACE [damaged]\n");
		dump->malformed++;
		return;
	}
	cy_out_printf(dump->out,
		      "PERF_RECORD_AUXTRACE size: %#zx  offset: %#" PRIx64 "  ref: %#" PRIx64
		      "  idx: %u  tid: %d  cpu: %d\n.\n",
		      trace.bytes.left, trace.offset, trace.reference, trace.stream, trace.tid,
		      trace.cpu);
	cy_spe_write_packets(dump->out, dump->header, record);
}

static struct cy_error *write_record(struct dump *dump, const void *bytes)
{
	struct cy_out *out = dump->out;
	struct cy_record record = cy_record_at(bytes, dump->header->swapped);
	cy_out_printf(out, "\nevent: %" PRIu32 "\n.\n. ... raw event: size %u bytes\n", record.type,
		      record.size);
	write_bytes(out, bytes, record.size);
	cy_out_char(out, '\n');

	const struct cy_event *event = record.type < CY_RECORD_FIRST_OF_RECORDER
					       ? cy_header_event_of(dump->header, &record)
					       : NULL;
	if (record.type == PERF_RECORD_SAMPLE)
		return write_sample(dump, &record, event);
	struct cy_sample trailer;
	if (event)
		cy_sample_init(&trailer, &event->attr);
	bool has_trailer = event && event->attr.sample_id_all &&
			   cy_sample_decode_trailer(&trailer, &event->attr, &record);
	start_line(out, &record, event, has_trailer ? &trailer : NULL);
	if (record.type == CY_RECORD_AUXTRACE)
		write_trace(dump, &record);
	else
		cy_script_write_record(out, &record);
	return NULL;
}

struct cy_error *cy_render_dump(struct cy_out *out, struct cy_source *source)
{
	CY_AUTO_FREE struct dump *dump = calloc(1, sizeof(*dump));
	CY_TRY_ALLOC(dump);
	dump->out = out;
	dump->header = source->header;
	struct cy_batch batch;
	do {
		CY_TRY(source->next(source, &batch));
		for (size_t i = 0; i < batch.count && !out->errnum; i++)
			CY_TRY(write_record(dump, batch.items[i]));
	} while (batch.count && !out->errnum);
	if (dump->malformed)
		return cy_error_damaged("%" PRIu64 " records are too short for their fields",
					dump->malformed);
	return NULL;
}
