// A look at a file's records ahead of the reader, through a stream of its own.
#include "perfdata/recording.h"

static void free_chunks(struct cy_chunk_vec *chunks)
{
	CY_FOR_EACH(chunk, chunks)
		cy_chunk_free(chunk);
	chunks->count = 0;
}

static struct cy_error *show_records(struct cy_stream *stream, struct cy_previewer *previewer)
{
	while (!previewer->done) {
		const void *bytes;
		struct cy_error *err = cy_stream_next(stream, &bytes);
		if (err && err->kind != CY_ERROR_DAMAGED)
			return err;
		cy_error_destroy(err); // the reader will meet it too, and report it
		if (err || !bytes)
			break;
		struct cy_record record = cy_record_at(bytes, stream->swapped);
		CY_TRY(previewer->see(previewer, &record, !stream->inflating));
		free_chunks(stream->passed);
	}
	return NULL;
}

struct cy_error *cy_recording_preview(const struct cy_recording *recording,
				      struct cy_previewer *previewer)
{
	CY_FOR_EACH(part, &recording->parts) {
		CY_SCOPED(cy_chunk_vec) passed = { 0 };
		CY_SCOPED(cy_stream) stream;
		cy_stream_init_file(&stream, &part->file, part->records, &passed);
		struct cy_error *err = show_records(&stream, previewer);
		free_chunks(&passed);
		CY_TRY(err);
	}
	return NULL;
}

void cy_recording_shed(const struct cy_recording *recording)
{
	CY_FOR_EACH(part, &recording->parts)
		if (part->file.mapped)
			cy_chunk_free(&(struct cy_chunk){ (uint8_t *)part->file.bytes,
							  part->file.size, .mapped = true });
}

struct describer {
	struct cy_previewer previewer;
	struct cy_header *header;
};

static struct cy_error *describe(struct cy_previewer *previewer, const struct cy_record *record,
				 bool lasting)
{
	previewer->done = cy_record_ends_start_up(record);
	return cy_header_add_trace_record(
		CY_CONTAINER_OF(previewer, struct describer, previewer)->header, record);
}

// Only a PMU without a fixed type writes a trace, so most recordings need no look.
struct cy_error *cy_recording_describe_traces(struct cy_recording *recording)
{
	struct describer describer = { .previewer.see = describe, .header = &recording->header };
	CY_FOR_EACH(event, &recording->header.events)
		if ((*event)->attr.type >= PERF_TYPE_MAX)
			return cy_recording_preview(recording, &describer.previewer);
	return NULL;
}
