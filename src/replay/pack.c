#include "replay/pack.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file_writers.h"
#include "perfdata/features.h"
#include "perfdata/writer.h"
#include "replay/pack_places.h"
#include "replay/pack_swap.h"
#include "replay/rewrite.h"
#include "symbols/packed.h"

enum {
	WRITE_SIZE = 256 << 10,
	MOST_ZSTD_LEVEL = 9, // higher ones take many times as long as all else here
};

struct packer {
	struct cy_source *source;
	struct cy_rewriter *rewriter;
	struct cy_rewrite_sink sink;
	struct cy_packed_builder builder;

	struct cy_header header;
	struct cy_writer writer;
	struct cy_out records;	       // that wait to be written
	struct cy_out build_ids;       // of a pipe, which has them as records
	struct cy_u64_vec trace_index; // the offset and size of each AUXTRACE record
	bool has_records;
	bool is_growing;    // the input was open for writing when we began
	bool drops_section; // the input's packed section could not be read
};

static void packer_deinit(struct packer *packer)
{
	cy_u64_vec_deinit(&packer->trace_index);
	cy_out_deinit(&packer->build_ids);
	cy_out_deinit(&packer->records);
	cy_writer_deinit(&packer->writer);
	cy_header_deinit(&packer->header);
	cy_packed_builder_deinit(&packer->builder);
	cy_rewriter_destroy(packer->rewriter);
	cy_source_destroy(packer->source);
}

static struct cy_error *keep_trace(struct packer *packer, const struct cy_record *record)
{
	CY_TRY(cy_writer_append_encoded(&packer->writer, &packer->records));
	CY_TRY_ALLOC(cy_u64_vec_push(&packer->trace_index, packer->writer.size) &&
		     cy_u64_vec_push(&packer->trace_index, record->size));
	struct cy_cursor body = record->body;
	return cy_writer_append(&packer->writer, cy_record_bytes(record),
				record->size + cy_cursor_u64(&body));
}

// A pipe's header came as records; a file's has places for what they said.
static struct cy_error *keep(struct cy_rewrite_sink *sink, const struct cy_record *record)
{
	struct packer *packer = CY_CONTAINER_OF(sink, struct packer, sink);
	bool is_pipe = packer->source->header->layout == CY_LAYOUT_PIPE;
	if (record->type == CY_RECORD_ATTR || record->type == CY_RECORD_FEATURE ||
	    record->type == CY_RECORD_TRACING_DATA)
		return NULL;
	if (record->type == CY_RECORD_BUILD_ID && is_pipe) {
		cy_out_bytes(&packer->build_ids, cy_record_bytes(record), record->size);
		return NULL;
	}
	packer->has_records = true;
	if (record->type == CY_RECORD_AUXTRACE)
		return keep_trace(packer, record);
	cy_out_bytes(&packer->records, cy_record_bytes(record), record->size);
	if (cy_out_contents(&packer->records).length < WRITE_SIZE)
		return NULL;
	return cy_writer_append_encoded(&packer->writer, &packer->records);
}

static struct cy_error *see(struct cy_rewrite_sink *sink, struct cy_replay *replay,
			    const struct cy_hit *hit, struct cy_stack stack)
{
	struct packer *packer = CY_CONTAINER_OF(sink, struct packer, sink);
	return cy_pack_note_hit(&packer->builder, replay, hit, stack);
}

// The writer compresses in this machine's byte order only, and perf reads no compressed traces.
static struct cy_error *compress_alike(struct packer *packer)
{
	const struct cy_header *input = packer->source->header;
	if (!cy_header_has(input, CY_FEATURE_COMPRESSED) || input->swapped || input->trace_info.at)
		return NULL;
	CY_SCOPED(cy_features) features;
	CY_TRY(cy_features_init(&features, input));
	uint32_t level = CY_MIN(features.compression.level, (uint32_t)MOST_ZSTD_LEVEL);
	return cy_writer_compress(&packer->writer, (int)level ?: 1);
}

static struct cy_error *begin(struct packer *packer)
{
	static const unsigned outdated[] = { CY_FEATURE_AUXTRACE, CY_FEATURE_DIR_FORMAT,
					     CY_FEATURE_COMPRESSED, CY_PACKED_FEATURE };
	CY_TRY(cy_header_copy(&packer->header, packer->source->header));
	for (size_t i = 0; i < CY_COUNT(outdated); i++)
		packer->header.features[outdated[i]] = (struct cy_cursor){ 0 };
	CY_FOR_EACH(event, &packer->header.events)
		cy_rewrite_attr(&(*event)->attr);
	CY_TRY(compress_alike(packer));
	return cy_writer_begin(&packer->writer);
}

static struct cy_error *check_events(const struct packer *packer)
{
	CY_FOR_EACH(event, &packer->source->header->events)
		if (!(*event)->synthetic && (*event)->index >= packer->header.events.count)
			return cy_error_new("it describes more events after its first sample");
	return NULL;
}

static void put_word(struct packer *packer, struct cy_out *out, uint64_t word)
{
	word = packer->source->header->swapped ? __builtin_bswap64(word) : word;
	cy_out_bytes(out, &word, sizeof(word));
}

static struct cy_error *add_trace_index(struct packer *packer)
{
	if (!packer->trace_index.count)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	put_word(packer, &out, packer->trace_index.count / 2);
	CY_FOR_EACH(word, &packer->trace_index)
		put_word(packer, &out, *word);
	return cy_header_add_encoded(&packer->header, CY_FEATURE_AUXTRACE, &out);
}

static struct cy_error *add_names(struct packer *packer, struct cy_objects_options options,
				  struct cy_packed_totals *ret)
{
	struct cy_cursor section = packer->source->header->features[CY_PACKED_FEATURE];
	CY_AUTO(cy_packed) *earlier = NULL;
	CY_TRY(cy_packed_create(section, NULL, &earlier));
	packer->drops_section = section.at && !earlier;
	options.packed = earlier;
	options.warnings = NULL;
	CY_AUTO(cy_objects) *plain = NULL;
	CY_TRY(cy_objects_create(&options, &plain));
	struct cy_objects *mangled = cy_replay_objects(cy_rewriter_replay(packer->rewriter));
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	CY_TRY(cy_packed_builder_encode(&packer->builder, mangled, plain, &out, ret));
	return cy_header_add_encoded(&packer->header, (unsigned)CY_PACKED_FEATURE, &out);
}

// A file without records would be taken for one whose recorder was killed.
static struct cy_error *end_records(struct packer *packer)
{
	struct perf_event_header mark = { .type = CY_RECORD_FINISHED_ROUND, .size = sizeof(mark) };
	if (packer->source->header->swapped)
		mark = (struct perf_event_header){ .type = __builtin_bswap32(mark.type),
						   .size = __builtin_bswap16(mark.size) };
	if (!packer->has_records)
		cy_out_bytes(&packer->records, &mark, sizeof(mark));
	return cy_writer_append_encoded(&packer->writer, &packer->records);
}

static struct cy_error *finish(struct packer *packer, const struct cy_objects_options *options,
			       struct cy_packed_totals *ret)
{
	CY_TRY(check_events(packer));
	CY_TRY(end_records(packer));
	CY_TRY(cy_header_add_encoded(&packer->header, CY_FEATURE_BUILD_ID, &packer->build_ids));
	CY_TRY(add_trace_index(packer));
	CY_TRY(add_names(packer, *options, ret));
	CY_TRY(cy_writer_finish(&packer->writer));
	return packer->source->header->swapped ? cy_swap_file_header(packer->writer.output.fd)
					       : NULL;
}

static const char *shortfall_of(const struct packer *packer, bool damaged)
{
	if (packer->is_growing)
		return "it is still being written";
	if (damaged)
		return "it is damaged";
	if (packer->drops_section)
		return "the names that were packed in it cannot be read";
	if (cy_rewriter_tally(packer->rewriter).ends[CY_STACK_END_NO_BINARY])
		return "some of its stacks need binaries that are missing";
	return NULL;
}

// The successor takes over the owner and the permissions. Only root can give a file away, and for
// others it is no fault that it becomes theirs.
static struct cy_error *replace(struct cy_output *output, const struct stat *original,
				bool keep_old)
{
	if (fchown(output->fd, original->st_uid, original->st_gid) != 0 && errno != EPERM &&
	    errno != EINVAL)
		return cy_error_system(errno, "cannot write %s", output->name);
	if (fchmod(output->fd, original->st_mode & ACCESSPERMS) != 0 || fsync(output->fd) != 0)
		return cy_error_system(errno, "cannot write %s", output->name);
	if (keep_old)
		return cy_output_publish(output);
	if (rename(output->temporary_path, output->path) != 0)
		return cy_error_system(errno, "cannot replace %s", output->name);
	free(CY_STEAL(output->temporary_path));
	return NULL;
}

static struct cy_error *open_output(struct packer *packer, const char *path)
{
	struct stat status;
	if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return cy_error_advise(
			cy_error_usage("a packed recording must be a regular file, and '%s' is not",
				       path),
			"name one with -o");
	return cy_writer_init(&packer->writer, path, &packer->header);
}

static bool is_same_file(const char *input, const char *output, struct stat *ret)
{
	struct stat other;
	return stat(input, ret) == 0 && stat(output, &other) == 0 && ret->st_dev == other.st_dev &&
	       ret->st_ino == other.st_ino;
}

struct cy_error *cy_pack_recording(const char *input, const char *output,
				   const struct cy_replay_options *options,
				   struct cy_pack_result *ret)
{
	CY_SCOPED(packer) packer = { .sink = { keep, see }, .writer.output.fd = -1 };
	cy_out_init_memory(&packer.records);
	cy_out_init_memory(&packer.build_ids);
	struct stat original;
	*ret = (struct cy_pack_result){ .in_place = is_same_file(input, output, &original) };
	packer.is_growing = cy_file_has_writers(input);
	CY_TRY(cy_recording_open(input, &packer.source));
	CY_TRY(open_output(&packer, output));

	struct cy_replay_options thorough = *options;
	thorough.symbols.mangled = true;
	thorough.skip_traces = true;
	CY_TRY(cy_itrace_parse("l", &thorough.itrace));
	CY_TRY(cy_rewriter_create(packer.source, &thorough, &packer.rewriter));
	CY_TRY(begin(&packer));
	CY_AUTO(cy_error) *damage = cy_rewriter_run(packer.rewriter, &packer.sink);
	if (damage && damage->kind != CY_ERROR_DAMAGED)
		return CY_STEAL(damage);
	CY_TRY(finish(&packer, &options->symbols, &ret->names));

	ret->bytes = packer.writer.size;
	ret->shortfall = shortfall_of(&packer, damage);
	CY_TRY(ret->in_place ? replace(&packer.writer.output, &original, ret->shortfall)
			     : cy_output_publish(&packer.writer.output));
	ret->written = true;
	return CY_STEAL(damage);
}
