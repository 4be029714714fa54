#include "perfdata/writer_compress.h"

#include "perfdata/writer_encode.h"

enum {
	TYPE_ZSTD = 1,
	// perf inflates each record into a buffer whose size the feature states.
	MOST_UNFLUSHED = 512 << 10,
	STATED_BUFFER_SIZE = MOST_UNFLUSHED + (64 << 10),
	EMPTY_BLOCK_SIZE = 3,
};

struct cy_error *cy_compressor_init(struct cy_compressor *compressor, int level)
{
	*compressor = (struct cy_compressor){ .zstd = ZSTD_createCCtx(), .level = level };
	CY_TRY_ALLOC(compressor->zstd);
	cy_out_init_memory(&compressor->frame);
	cy_out_init_memory(&compressor->records);
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
	return NULL;
}

void cy_compressor_deinit(struct cy_compressor *compressor)
{
	if (!compressor->zstd)
		return;
	ZSTD_freeCCtx(CY_STEAL(compressor->zstd));
	cy_out_deinit(&compressor->frame);
	cy_out_deinit(&compressor->records);
}

static struct cy_error *compress(struct cy_compressor *compressor, ZSTD_inBuffer in,
				 ZSTD_EndDirective directive)
{
	size_t pending;
	do {
		char bytes[16 << 10];
		ZSTD_outBuffer out = { bytes, sizeof(bytes), 0 };
		pending = ZSTD_compressStream2(compressor->zstd, &out, &in, directive);
		if (ZSTD_isError(pending))
			return cy_error_new("cannot compress: %s", ZSTD_getErrorName(pending));
		cy_out_bytes(&compressor->frame, bytes, out.pos);
	} while (directive == ZSTD_e_flush ? pending : in.pos < in.size);
	return NULL;
}

struct cy_error *cy_compressor_add(struct cy_compressor *compressor, const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = CY_MIN(size - done, MOST_UNFLUSHED - compressor->unflushed);
		CY_TRY(compress(compressor, (ZSTD_inBuffer){ (const char *)bytes + done, part, 0 },
				ZSTD_e_continue));
		compressor->unflushed += part;
		if (compressor->unflushed == MOST_UNFLUSHED)
			CY_TRY(cy_compressor_flush(compressor));
	}
	return NULL;
}

struct cy_error *cy_compressor_flush(struct cy_compressor *compressor)
{
	if (!compressor->unflushed)
		return NULL;
	CY_TRY(compress(compressor, (ZSTD_inBuffer){ 0 }, ZSTD_e_flush));
	// Records must be multiples of 8 bytes, and this kind has no room for padding. But three
	// zeros between two blocks of a frame are a block that holds nothing.
	while (!compressor->frame.errnum && cy_out_contents(&compressor->frame).length % 8)
		cy_out_repeat(&compressor->frame, '\0', EMPTY_BLOCK_SIZE);
	struct cy_text frame = cy_out_contents(&compressor->frame);
	CY_TRY_ALLOC(!compressor->frame.errnum);
	for (size_t done = 0, part; done < frame.length; done += part) {
		part = CY_MIN(frame.length - done, (size_t)CY_LARGEST_RECORD_BODY);
		cy_encode_record_header(&compressor->records, CY_RECORD_COMPRESSED, 0, part);
		cy_out_bytes(&compressor->records, frame.start + done, part);
	}
	cy_out_clear(&compressor->frame);
	compressor->bytes_in += compressor->unflushed;
	compressor->bytes_out += frame.length;
	compressor->unflushed = 0;
	return NULL;
}

void cy_compressor_encode_feature(const struct cy_compressor *compressor, struct cy_out *out)
{
	uint64_t ratio = compressor->bytes_out ? compressor->bytes_in / compressor->bytes_out : 0;
	uint32_t fields[] = { 0, TYPE_ZSTD, (uint32_t)compressor->level, (uint32_t)ratio,
			      STATED_BUFFER_SIZE };
	cy_out_bytes(out, fields, sizeof(fields));
}
