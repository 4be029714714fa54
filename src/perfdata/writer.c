#include "perfdata/writer.h"

#include <errno.h>

#include "base/file.h"
#include "perfdata/writer_encode.h"

enum {
	// perf 6.1 reads a stream's attrs as if they had its own size, whatever they say.
	STREAM_ATTR_SIZE = 128,
};

struct cy_error *cy_writer_init(struct cy_writer *writer, const char *path,
				struct cy_header *header)
{
	*writer = (struct cy_writer){ .header = header };
	return cy_output_init(&writer->output, path);
}

void cy_writer_deinit(struct cy_writer *writer)
{
	cy_compressor_deinit(&writer->compressor);
	cy_body_deinit(&writer->body);
	cy_output_deinit(&writer->output);
}

struct cy_error *cy_writer_compress(struct cy_writer *writer, int level)
{
	return level ? cy_compressor_init(&writer->compressor, level) : NULL;
}

static struct cy_error *cannot_write(const struct cy_writer *writer)
{
	return cy_error_system(errno, "cannot write %s", writer->output.name);
}

static struct cy_error *write_plain(struct cy_writer *writer, const void *bytes, size_t size)
{
	if (!writer->output.is_stream)
		return cy_body_write(&writer->body, &writer->size, bytes, size)
			       ? NULL
			       : cannot_write(writer);
	if (!cy_write_all(writer->output.fd, bytes, size))
		return cannot_write(writer);
	writer->size += size;
	return NULL;
}

// Empties an output to memory. What it held stays valid until it is written to again.
static struct cy_error *take_contents(struct cy_out *encoded, struct cy_text *ret)
{
	*ret = cy_out_contents(encoded);
	cy_out_clear(encoded);
	return cy_out_flush(encoded);
}

static struct cy_error *write_encoded(struct cy_writer *writer, struct cy_out *encoded)
{
	struct cy_text bytes;
	CY_TRY(take_contents(encoded, &bytes));
	return write_plain(writer, bytes.start, bytes.length);
}

static struct cy_error *flush(struct cy_writer *writer)
{
	if (!writer->compressor.zstd)
		return NULL;
	CY_TRY(cy_compressor_flush(&writer->compressor));
	return write_encoded(writer, &writer->compressor.records);
}

struct cy_error *cy_writer_append(struct cy_writer *writer, const void *records, size_t size)
{
	if (!writer->compressor.zstd)
		return write_plain(writer, records, size);
	CY_TRY(cy_compressor_add(&writer->compressor, records, size));
	return write_encoded(writer, &writer->compressor.records);
}

struct cy_error *cy_writer_append_encoded(struct cy_writer *writer, struct cy_out *encoded)
{
	struct cy_text bytes;
	CY_TRY(take_contents(encoded, &bytes));
	return cy_writer_append(writer, bytes.start, bytes.length);
}

struct cy_error *cy_writer_append_mark(struct cy_writer *writer, enum cy_record_type type)
{
	struct perf_event_header mark = { .type = type, .size = sizeof(mark) };
	CY_TRY(flush(writer));
	return write_plain(writer, &mark, sizeof(mark));
}

struct cy_error *cy_header_add_encoded(struct cy_header *header, enum cy_feature bit,
				       struct cy_out *encoded)
{
	struct cy_text bytes;
	CY_TRY(take_contents(encoded, &bytes));
	if (!bytes.length)
		return NULL;
	return cy_header_add_feature(header, bit, cy_cursor_of(bytes.start, bytes.length, false));
}

static size_t size_of_ids(const struct cy_event *event)
{
	return event->ids.count * sizeof(uint64_t);
}

static void encode_attr(const struct cy_writer *writer, const struct cy_event *event,
			struct cy_out *out)
{
	struct cy_attr attr = event->attr;
	attr.size = writer->attr_size;
	cy_out_bytes(out, &attr, attr.size);
}

static void encode_event_descriptions(const struct cy_writer *writer, struct cy_out *out)
{
	cy_encode_u32(out, (uint32_t)writer->header->events.count);
	cy_encode_u32(out, writer->attr_size);
	CY_FOR_EACH(event, &writer->header->events) {
		encode_attr(writer, *event, out);
		cy_encode_u32(out, (uint32_t)(*event)->ids.count);
		cy_encode_text(out, (*event)->name);
		cy_out_bytes(out, (*event)->ids.items, size_of_ids(*event));
	}
}

// The header, every event's ids, and the attrs, which point back at them.
static void encode_file_start(struct cy_writer *writer, struct cy_out *out)
{
	const struct cy_event_vec *events = &writer->header->events;
	uint64_t stride = writer->attr_size + sizeof(struct cy_file_section);
	struct cy_file_section attrs = { CY_FILE_HEADER_SIZE, events->count * stride };
	CY_FOR_EACH(event, events)
		attrs.offset += size_of_ids(*event);
	writer->body.fd = writer->output.fd;
	writer->body.header =
		(struct cy_file_header){ CY_PERFDATA_MAGIC, CY_FILE_HEADER_SIZE, stride, attrs,
					 .data = { attrs.offset + attrs.size, 0 } };
	cy_out_bytes(out, &writer->body.header, sizeof(writer->body.header));
	CY_FOR_EACH(event, events)
		cy_out_bytes(out, (*event)->ids.items, size_of_ids(*event));
	struct cy_file_section ids = { CY_FILE_HEADER_SIZE, 0 };
	CY_FOR_EACH(event, events) {
		ids = (struct cy_file_section){ ids.offset + ids.size, size_of_ids(*event) };
		encode_attr(writer, *event, out);
		cy_out_bytes(out, &ids, sizeof(ids));
	}
}

// A section too large for a record is left out: a stream can do without any of them.
static void encode_feature_record(struct cy_out *out, unsigned bit, struct cy_cursor section)
{
	size_t padded = CY_ALIGN_UP(section.left, 8);
	if (sizeof(uint64_t) + padded > CY_LARGEST_RECORD_BODY)
		return;
	cy_encode_record_header(out, CY_RECORD_FEATURE, 0, sizeof(uint64_t) + padded);
	cy_encode_u64(out, bit);
	cy_out_bytes(out, section.at, section.left);
	cy_out_repeat(out, '\0', (ptrdiff_t)(padded - section.left));
}

// It follows its record, and so may be of any size.
static void encode_tracing_record(struct cy_out *out, struct cy_cursor section)
{
	size_t padded = CY_ALIGN_UP(section.left, 8);
	cy_encode_record_header(out, CY_RECORD_TRACING_DATA, 0, 2 * sizeof(uint32_t));
	cy_encode_u32(out, (uint32_t)padded);
	cy_encode_u32(out, 0);
	cy_out_bytes(out, section.at, section.left);
	cy_out_repeat(out, '\0', (ptrdiff_t)(padded - section.left));
}

static struct cy_error *encode_stream_start(const struct cy_writer *writer, struct cy_out *out)
{
	const struct cy_header *header = writer->header;
	cy_encode_u64(out, CY_PERFDATA_MAGIC);
	cy_encode_u64(out, CY_PIPE_HEADER_SIZE);
	CY_FOR_EACH(event, &header->events) {
		size_t size = writer->attr_size + size_of_ids(*event);
		if (size > CY_LARGEST_RECORD_BODY)
			return cy_error_advise(cy_error_new("too many threads and CPUs for a pipe"),
					       "record to a file, or record whole CPUs with -a");
		cy_encode_record_header(out, CY_RECORD_ATTR, 0, size);
		encode_attr(writer, *event, out);
		cy_out_bytes(out, (*event)->ids.items, size_of_ids(*event));
	}
	// perf ends these with an empty one whose number depends on its version. Each version
	// objects to the others' numbers, and none needs it.
	for (unsigned bit = CY_FEATURE_HOSTNAME; bit < CY_FEATURE_BITS; bit++)
		if (cy_header_has(header, bit))
			encode_feature_record(out, bit, header->features[bit]);
	if (cy_header_has(header, CY_FEATURE_TRACING_DATA))
		encode_tracing_record(out, header->features[CY_FEATURE_TRACING_DATA]);
	// In a stream, perf does not take names from EVENT_DESC.
	CY_FOR_EACH(event, &header->events)
		if ((*event)->ids.count)
			cy_encode_event_name(out, (*event)->ids.items[0], (*event)->name);
	return NULL;
}

static struct cy_error *describe_compression(struct cy_writer *writer)
{
	if (!writer->compressor.zstd)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_compressor_encode_feature(&writer->compressor, &out);
	return cy_header_add_encoded(writer->header, CY_FEATURE_COMPRESSED, &out);
}

struct cy_error *cy_writer_begin(struct cy_writer *writer)
{
	writer->attr_size = writer->output.is_stream ? STREAM_ATTR_SIZE : 0;
	CY_FOR_EACH(event, &writer->header->events)
		writer->attr_size =
			CY_MAX(writer->attr_size, cy_attr_smallest_size(&(*event)->attr));
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	encode_event_descriptions(writer, &out);
	CY_TRY(cy_header_add_encoded(writer->header, CY_FEATURE_EVENT_DESC, &out));
	CY_TRY(describe_compression(writer));
	if (writer->output.is_stream)
		CY_TRY(encode_stream_start(writer, &out));
	else
		encode_file_start(writer, &out);
	return write_encoded(writer, &out);
}

// The table of sections, for a place in the file, and then the sections.
static void encode_features(const struct cy_header *header, uint64_t offset, struct cy_out *out)
{
	struct cy_file_section section = { offset, 0 };
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++)
		section.offset += cy_header_has(header, bit) ? sizeof(section) : 0;
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++) {
		if (!cy_header_has(header, bit))
			continue;
		section.offset += section.size;
		section.size = header->features[bit].left;
		cy_out_bytes(out, &section, sizeof(section));
	}
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++)
		cy_out_bytes(out, header->features[bit].at, header->features[bit].left);
}

static struct cy_error *commit(struct cy_writer *writer)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	encode_features(writer->header, writer->size, &out);
	struct cy_text tail = cy_out_contents(&out);
	CY_TRY_ALLOC(!out.errnum);
	return cy_body_commit(&writer->body, writer->size, writer->header, tail)
		       ? NULL
		       : cannot_write(writer);
}

struct cy_error *cy_writer_checkpoint(struct cy_writer *writer)
{
	CY_TRY(flush(writer));
	return writer->output.is_stream ? NULL : commit(writer);
}

struct cy_error *cy_writer_finish(struct cy_writer *writer)
{
	CY_TRY(flush(writer));
	if (writer->output.is_stream) {
		// The entries of this section are records as they stand.
		struct cy_cursor build_ids = writer->header->features[CY_FEATURE_BUILD_ID];
		return write_plain(writer, build_ids.at, build_ids.left);
	}
	CY_TRY(describe_compression(writer));
	CY_TRY(commit(writer));
	writer->size += writer->body.tail.size;
	return cy_body_trim(&writer->body) ? NULL : cannot_write(writer);
}

bool cy_writer_salvage(struct cy_writer *writer)
{
	if (!writer->body.tail.size)
		return false;
	size_t tail_size = 0;
	for (unsigned bit = 0; bit < CY_FEATURE_BITS; bit++)
		if (cy_header_has(writer->header, bit))
			tail_size +=
				sizeof(struct cy_file_section) + writer->header->features[bit].left;
	writer->size = cy_body_last_fit(&writer->body, writer->size, tail_size);
	cy_error_destroy(commit(writer)); // if that fails too, the last checkpoint stands
	cy_body_trim(&writer->body);
	return true;
}
