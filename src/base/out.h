// Buffered output, to a descriptor or to memory. No call fails: the first error sticks, later
// output is dropped, and cy_out_flush() reports it. A long output can be written by a second thread
// while the first formats the next buffer.
#pragma once

#include "base/digits.h"
#include "base/text.h"

enum {
	CY_OUT_ROOM = 512,
	CY_OUT_STRIDE = 64,
};

// Not to be copied or moved once initialised.
struct cy_out {
	char *at;
	char *end;
	char *start;
	int fd;	    // -1 for memory
	int errnum; // the first failure
	struct cy_out_writer *writer;
	bool write_behind;
	char first_buffer[CY_OUT_ROOM];
};

// Neither allocates, and the descriptor stays the caller's.
void cy_out_init(struct cy_out *out, int fd);
void cy_out_init_memory(struct cy_out *out);
// Drops what was not flushed.
void cy_out_deinit(struct cy_out *out);
CY_MUST_USE struct cy_error *cy_out_flush(struct cy_out *out);

// What an output to memory holds, followed by a NUL. It is valid until the next write.
struct cy_text cy_out_contents(struct cy_out *out);

static inline void cy_out_clear(struct cy_out *out)
{
	out->at = out->start;
}

void cy_out_make_room(struct cy_out *out);
void cy_out_bytes_slowly(struct cy_out *out, const void *bytes, size_t size);

// Makes room for at most CY_OUT_ROOM bytes. Write them at the result, then set out->at past them.
CY_INLINE char *cy_out_room(struct cy_out *out, size_t size)
{
	if (CY_UNLIKELY(size > (size_t)(out->end - out->at)))
		cy_out_make_room(out);
	return out->at;
}

CY_INLINE void cy_out_bytes(struct cy_out *out, const void *bytes, size_t size)
{
	if (CY_UNLIKELY(size > (size_t)(out->end - out->at)))
		cy_out_bytes_slowly(out, bytes, size);
	else if (size)
		out->at = mempcpy(out->at, bytes, size);
}

CY_INLINE void cy_out_text(struct cy_out *out, struct cy_text text)
{
	cy_out_bytes(out, text.start, text.length);
}

// For a text after which CY_OUT_STRIDE more bytes may be read. Copying whole strides saves a call,
// and the branches on a length that cannot be predicted.
CY_INLINE void cy_out_padded_text(struct cy_out *out, struct cy_text text)
{
	if (CY_UNLIKELY(text.length + CY_OUT_STRIDE > (size_t)(out->end - out->at))) {
		cy_out_text(out, text);
		return;
	}
	char *at = out->at;
	out->at += text.length;
	for (size_t done = 0; done < text.length; done += CY_OUT_STRIDE) {
		// The buffer was last in the cache of the thread that wrote it out.
		__builtin_prefetch(at + done + 16 * CY_OUT_STRIDE, 1);
		memcpy(at + done, text.start + done, CY_OUT_STRIDE);
	}
}

CY_INLINE void cy_out_string(struct cy_out *out, const char *string)
{
	cy_out_bytes(out, string, strlen(string));
}

CY_INLINE void cy_out_char(struct cy_out *out, char c)
{
	*cy_out_room(out, 1) = c;
	out->at++;
}

// Numbers are padded with spaces on the left to `width`, which is at most 32.
CY_INLINE void cy_out_decimal(struct cy_out *out, uint64_t value, unsigned width)
{
	out->at = cy_put_decimal(cy_out_room(out, CY_DIGITS_ROOM), value, width, ' ');
}

CY_INLINE void cy_out_hex(struct cy_out *out, uint64_t value, unsigned width)
{
	out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), value, width, ' ');
}

void cy_out_signed(struct cy_out *out, int64_t value, unsigned width);
// Writes nothing if the count is negative.
void cy_out_repeat(struct cy_out *out, char c, ptrdiff_t count);
CY_PRINTF(2, 3) void cy_out_printf(struct cy_out *out, const char *format, ...);

// Writes text that came from outside so that it stays text on a terminal: control characters and
// bytes that are not UTF-8 become \xNN.
void cy_out_printable(struct cy_out *out, struct cy_text text);
// How many bytes at the start of the text need no such escape.
size_t cy_printable_length(struct cy_text text);
