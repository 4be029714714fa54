#include "measure/recorder_file.h"

#include "measure/binaries.h"
#include "measure/times.h"
#include "perfdata/writer_encode.h"

#define ROLL_CALL_PERIOD (500 * CY_NS_PER_MS)

struct cy_error *cy_recorder_file_init(struct cy_recorder_file *file, const char *path,
				       struct cy_header *header)
{
	memset(file, 0, offsetof(struct cy_recorder_file, spare));
	return cy_writer_init(&file->writer, path, header);
}

void cy_recorder_file_deinit(struct cy_recorder_file *file)
{
	struct cy_header *header = file->writer.header;
	if (!header)
		return;
	header->features[CY_FEATURE_SAMPLE_TIME] = (struct cy_cursor){ 0 };
	header->features[CY_FEATURE_BUILD_ID] = (struct cy_cursor){ 0 };
	header->build_ids.count = 0;
	cy_binary_vec_deinit(&file->binaries);
	cy_census_destroy(CY_STEAL(file->census));
	cy_writer_deinit(&file->writer);
	file->writer.header = NULL;
}

struct cy_error *cy_recorder_file_begin(struct cy_recorder_file *file, int compression,
					bool unseen_code)
{
	CY_TRY(cy_census_create(file->writer.header, &file->census));
	if (unseen_code)
		cy_census_take_all_code(file->census);
	CY_TRY(cy_writer_compress(&file->writer, compression));
	return cy_writer_begin(&file->writer);
}

struct cy_error *cy_recorder_file_append(struct cy_recorder_file *file, struct cy_ring_span span)
{
	// First, since a write that fails may leave some of these records in the file.
	struct cy_ring_span rest = span;
	for (struct cy_record record; cy_ring_span_take(&rest, file->spare, &record);)
		CY_TRY(cy_census_note(file->census, &record));
	CY_TRY(cy_writer_append(&file->writer, span.first, span.first_size));
	return cy_writer_append(&file->writer, span.second, span.second_size);
}

static void update_sample_times(struct cy_recorder_file *file)
{
	struct cy_tally tally = cy_census_tally(file->census);
	file->sample_times[0] = tally.first_time;
	file->sample_times[1] = tally.last_time;
	if (tally.samples)
		file->writer.header->features[CY_FEATURE_SAMPLE_TIME] =
			cy_cursor_of(file->sample_times, sizeof(file->sample_times), false);
}

static struct cy_error *update_build_ids(struct cy_recorder_file *file)
{
	if (file->no_build_ids)
		return NULL;
	CY_SCOPED(cy_binary_vec) sampled = { 0 };
	CY_TRY(cy_census_sampled(file->census, &sampled));
	if (sampled.count == file->binaries_sampled && file->binaries.count)
		return NULL;
	file->binaries_sampled = sampled.count;
	// A binary that was replaced since it was identified could not be again.
	CY_FOR_EACH(known, &file->binaries)
		CY_TRY_ALLOC(cy_binary_vec_push(&sampled, *known));
	CY_TRY(cy_binaries_identify(&sampled));
	cy_binary_vec_deinit(&file->binaries);
	file->binaries = sampled;
	sampled = (struct cy_binary_vec){ 0 };

	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_FOR_EACH(binary, &file->binaries)
		cy_encode_build_id(&out, &(struct cy_build_id_record){ -1, binary->mode, binary->id,
								       cy_text_of(binary->path) });
	file->writer.header->build_ids.count = 0;
	return cy_header_add_encoded(file->writer.header, CY_FEATURE_BUILD_ID, &out);
}

// Matching samples to binaries costs too much to do in every round.
static struct cy_error *call_roll_if_due(struct cy_recorder_file *file)
{
	uint64_t now = cy_now();
	if (now < file->next_roll_call || !cy_census_tally(file->census).samples)
		return NULL;
	file->next_roll_call = now + ROLL_CALL_PERIOD;
	return update_build_ids(file);
}

struct cy_error *cy_recorder_file_checkpoint(struct cy_recorder_file *file)
{
	struct cy_writer *writer = &file->writer;
	if (writer->size == file->checkpoint_size && !writer->compressor.unflushed)
		return NULL;
	cy_census_end_round(file->census);
	if (!writer->output.is_stream) {
		update_sample_times(file);
		CY_TRY(call_roll_if_due(file));
	}
	CY_TRY(cy_writer_checkpoint(writer));
	file->checkpoint_size = writer->size;
	return NULL;
}

struct cy_error *cy_recorder_file_finish(struct cy_recorder_file *file)
{
	update_sample_times(file);
	CY_TRY(update_build_ids(file));
	return cy_writer_finish(&file->writer);
}

struct cy_error *cy_recorder_file_abandon(struct cy_recorder_file *file, struct cy_error *err)
{
	const struct cy_output *output = &file->writer.output;
	if (!file->writer.header || !file->checkpoint_size || output->is_stream ||
	    output->temporary_path)
		return err;
	update_sample_times(file);
	cy_error_destroy(update_build_ids(file));
	if (!cy_writer_salvage(&file->writer))
		return err;
	return cy_error_advise(err, "recording has stopped; %s is whole up to that point",
			       output->name);
}
