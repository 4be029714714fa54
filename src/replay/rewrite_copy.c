#include "replay/rewrite_copy.h"

#include "perfdata/features.h"
#include "perfdata/writer_encode.h"
#include "replay/pack_swap.h"
#include "replay/rewrite.h"

enum {
	WRITE_SIZE = 256 << 10,
	MOST_ZSTD_LEVEL = 9, // higher ones take many times as long as all else here
};

struct cy_error *cy_copy_init(struct cy_copy *copy, const struct cy_header *input, const char *path)
{
	static const unsigned outdated[] = { CY_FEATURE_AUXTRACE, CY_FEATURE_DIR_FORMAT,
					     CY_FEATURE_COMPRESSED, CY_FEATURE_BUILD_ID };
	*copy = (struct cy_copy){ .input = input };
	cy_out_init_memory(&copy->records);
	cy_out_init_memory(&copy->build_ids);
	CY_TRY(cy_writer_init(&copy->writer, path, &copy->header));
	CY_TRY(cy_header_copy(&copy->header, input));
	for (size_t i = 0; i < CY_COUNT(outdated); i++)
		copy->header.features[outdated[i]] = (struct cy_cursor){ 0 };
	return NULL;
}

void cy_copy_deinit(struct cy_copy *copy)
{
	if (!copy->input)
		return;
	cy_u64_vec_deinit(&copy->trace_index);
	cy_out_deinit(&copy->build_ids);
	cy_out_deinit(&copy->records);
	cy_writer_deinit(&copy->writer);
	cy_header_deinit(&copy->header);
}

// The writer compresses in this machine's byte order only, and perf reads no compressed traces.
static struct cy_error *compress_alike(struct cy_copy *copy)
{
	const struct cy_header *input = copy->input;
	if (!cy_header_has(input, CY_FEATURE_COMPRESSED) || input->swapped || input->trace_info.at)
		return NULL;
	CY_SCOPED(cy_features) features;
	CY_TRY(cy_features_init(&features, input));
	uint32_t level = CY_MIN(features.compression.level, (uint32_t)MOST_ZSTD_LEVEL);
	return cy_writer_compress(&copy->writer, (int)level ?: 1);
}

void cy_copy_add_build_id(struct cy_copy *copy, const struct cy_build_id_record *entry)
{
	cy_encode_build_id(cy_copy_is_stream(copy) ? &copy->records : &copy->build_ids, entry);
}

struct cy_error *cy_copy_begin(struct cy_copy *copy)
{
	struct cy_cursor table = copy->input->features[CY_FEATURE_BUILD_ID];
	if (!cy_copy_is_stream(copy)) {
		cy_out_bytes(&copy->build_ids, table.at, table.left);
		CY_TRY(compress_alike(copy));
	} else if (table.left) {
		CY_FOR_EACH(entry, &copy->input->build_ids)
			cy_copy_add_build_id(copy, entry);
	}
	return cy_writer_begin(&copy->writer);
}

static struct cy_error *keep_trace(struct cy_copy *copy, const struct cy_record *record)
{
	CY_TRY(cy_writer_append_encoded(&copy->writer, &copy->records));
	CY_TRY_ALLOC(cy_u64_vec_push(&copy->trace_index, copy->writer.size) &&
		     cy_u64_vec_push(&copy->trace_index, record->size));
	struct cy_cursor body = record->body;
	return cy_writer_append(&copy->writer, cy_record_bytes(record),
				record->size + cy_cursor_u64(&body));
}

// A pipe's header came as records, and the writer has said the same in its own way.
struct cy_error *cy_copy_keep(struct cy_copy *copy, const struct cy_record *record)
{
	if (record->type == CY_RECORD_ATTR || record->type == CY_RECORD_FEATURE ||
	    record->type == CY_RECORD_TRACING_DATA)
		return NULL;
	if (record->type == CY_RECORD_BUILD_ID && copy->input->layout == CY_LAYOUT_PIPE &&
	    !cy_copy_is_stream(copy)) {
		cy_out_bytes(&copy->build_ids, cy_record_bytes(record), record->size);
		return NULL;
	}
	copy->has_records = true;
	if (record->type == CY_RECORD_AUXTRACE)
		return keep_trace(copy, record);
	cy_out_bytes(&copy->records, cy_record_bytes(record), record->size);
	bool is_awaited = record->type == CY_RECORD_FINISHED_ROUND && cy_copy_is_stream(copy);
	if (!is_awaited && cy_out_contents(&copy->records).length < WRITE_SIZE)
		return NULL;
	return cy_writer_append_encoded(&copy->writer, &copy->records);
}

static struct cy_error *check_events(const struct cy_copy *copy)
{
	CY_FOR_EACH(event, &copy->input->events)
		if (!(*event)->synthetic && (*event)->index >= copy->header.events.count)
			return cy_error_new("it describes more events after its first sample");
	return NULL;
}

static void put_word(struct cy_copy *copy, struct cy_out *out, uint64_t word)
{
	word = copy->input->swapped ? __builtin_bswap64(word) : word;
	cy_out_bytes(out, &word, sizeof(word));
}

static struct cy_error *add_trace_index(struct cy_copy *copy)
{
	if (!copy->trace_index.count)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	put_word(copy, &out, copy->trace_index.count / 2);
	CY_FOR_EACH(word, &copy->trace_index)
		put_word(copy, &out, *word);
	return cy_header_add_encoded(&copy->header, CY_FEATURE_AUXTRACE, &out);
}

// A file without records would be taken for one whose recorder was killed.
static struct cy_error *end_records(struct cy_copy *copy)
{
	struct perf_event_header mark = { .type = CY_RECORD_FINISHED_ROUND, .size = sizeof(mark) };
	if (copy->input->swapped)
		mark = (struct perf_event_header){ .type = __builtin_bswap32(mark.type),
						   .size = __builtin_bswap16(mark.size) };
	if (!copy->has_records)
		cy_out_bytes(&copy->records, &mark, sizeof(mark));
	return cy_writer_append_encoded(&copy->writer, &copy->records);
}

struct cy_error *cy_copy_finish(struct cy_copy *copy)
{
	CY_TRY(check_events(copy));
	CY_TRY(end_records(copy));
	CY_TRY(cy_header_add_encoded(&copy->header, CY_FEATURE_BUILD_ID, &copy->build_ids));
	CY_TRY(add_trace_index(copy));
	CY_TRY(cy_writer_finish(&copy->writer));
	return copy->input->swapped ? cy_swap_file_header(copy->writer.output.fd) : NULL;
}
