#include "base/out.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/file.h"
#include "base/relay.h"

enum {
	BLOCK_SIZE = 256 << 10,
	BUFFER_SIZE = BLOCK_SIZE + CY_OUT_ROOM,
	WRITER_BUFFERS = 4
};

// The thread that writes full buffers behind the one that fills them.
struct cy_out_writer {
	struct cy_relay relay;
	int fd;
	atomic_int errnum;
	int filling;
	size_t sizes[WRITER_BUFFERS];
	char buffers[WRITER_BUFFERS][BUFFER_SIZE];
};

static void use_buffer(struct cy_out *out, char *buffer, size_t used, size_t size)
{
	out->start = buffer;
	out->at = buffer + used;
	out->end = buffer + size;
}

static void use_first_buffer(struct cy_out *out)
{
	if (out->start != out->first_buffer && !out->writer)
		free(out->start);
	use_buffer(out, out->first_buffer, 0, sizeof(out->first_buffer));
}

void cy_out_init(struct cy_out *out, int fd)
{
	memset(out, 0, offsetof(struct cy_out, first_buffer));
	out->fd = fd;
	use_first_buffer(out);
}

void cy_out_init_memory(struct cy_out *out)
{
	cy_out_init(out, -1);
}

static void *write_buffers(void *argument)
{
	struct cy_out_writer *writer = argument;
	for (int slot; (slot = cy_relay_take(&writer->relay)) >= 0;) {
		if (!writer->errnum &&
		    !cy_write_all(writer->fd, writer->buffers[slot], writer->sizes[slot]))
			writer->errnum = errno;
		cy_relay_release(&writer->relay);
	}
	return NULL;
}

static void claim_writer_buffer(struct cy_out *out)
{
	struct cy_out_writer *writer = out->writer;
	writer->filling = cy_relay_claim(&writer->relay);
	use_buffer(out, writer->buffers[writer->filling], 0, BUFFER_SIZE);
	out->errnum = out->errnum ?: writer->errnum;
}

static void start_writer(struct cy_out *out)
{
	struct cy_out_writer *writer = calloc(1, sizeof(*writer));
	if (!writer || !cy_relay_start(&writer->relay, WRITER_BUFFERS, write_buffers, writer)) {
		free(writer);
		out->write_behind = false;
		return;
	}
	writer->fd = out->fd;
	use_first_buffer(out);
	out->writer = writer;
	claim_writer_buffer(out);
}

static void stop_writer(struct cy_out *out)
{
	if (!out->writer)
		return;
	cy_relay_stop(&out->writer->relay);
	out->errnum = out->errnum ?: out->writer->errnum;
	use_first_buffer(out);
	free(CY_STEAL(out->writer));
}

void cy_out_deinit(struct cy_out *out)
{
	stop_writer(out);
	use_first_buffer(out);
}

static void drain(struct cy_out *out)
{
	size_t used = (size_t)(out->at - out->start);
	if (out->writer) {
		out->writer->sizes[out->writer->filling] = used;
		cy_relay_publish(&out->writer->relay);
		claim_writer_buffer(out);
		return;
	}
	if (!out->errnum && !cy_write_all(out->fd, out->start, used))
		out->errnum = errno;
	cy_out_clear(out);
}

static bool grow(struct cy_out *out, size_t size)
{
	size_t used = (size_t)(out->at - out->start);
	bool first = out->start == out->first_buffer;
	char *buffer = realloc(first ? NULL : out->start, size);
	if (!buffer)
		return false;
	if (first)
		memcpy(buffer, out->first_buffer, used);
	use_buffer(out, buffer, used, size);
	return true;
}

// Writes a whole block and keeps what is over: aligned writes cost the kernel a third less.
static void drain_block(struct cy_out *out)
{
	char over[CY_OUT_ROOM];
	size_t used = (size_t)(out->at - out->start),
	       size = used > BLOCK_SIZE ? used - BLOCK_SIZE : 0;
	memcpy(over, out->at -= size, size);
	drain(out);
	if (out->write_behind && !out->writer)
		start_writer(out);
	out->at = mempcpy(out->at, over, size);
}

void cy_out_make_room(struct cy_out *out)
{
	if (out->fd < 0) {
		if (out->errnum || !grow(out, 2 * (size_t)(out->end - out->start))) {
			out->errnum = ENOMEM;
			cy_out_clear(out);
		}
	} else if (out->start != out->first_buffer || !grow(out, BUFFER_SIZE)) {
		drain_block(out);
	}
}

struct cy_error *cy_out_flush(struct cy_out *out)
{
	if (out->fd < 0)
		return out->errnum ? &cy_error_no_memory : NULL;
	drain(out);
	stop_writer(out);
	return out->errnum ? cy_error_system(out->errnum, "cannot write the output") : NULL;
}

struct cy_text cy_out_contents(struct cy_out *out)
{
	*cy_out_room(out, 1) = '\0';
	return (struct cy_text){ out->start, (size_t)(out->at - out->start) };
}

void cy_out_bytes_slowly(struct cy_out *out, const void *bytes, size_t size)
{
	for (const char *from = bytes; size;) {
		char *at = cy_out_room(out, 1);
		size_t part = CY_MIN(size, (size_t)(out->end - at));
		out->at = mempcpy(at, from, part);
		from += part;
		size -= part;
	}
}

void cy_out_signed(struct cy_out *out, int64_t value, unsigned width)
{
	if (value >= 0) {
		cy_out_decimal(out, (uint64_t)value, width);
		return;
	}
	uint64_t magnitude = -(uint64_t)value;
	cy_out_repeat(out, ' ', (ptrdiff_t)width - 1 - cy_decimal_length(magnitude));
	cy_out_char(out, '-');
	cy_out_decimal(out, magnitude, 0);
}

void cy_out_repeat(struct cy_out *out, char c, ptrdiff_t count)
{
	for (; count > 0; count -= CY_OUT_ROOM) {
		size_t part = (size_t)CY_MIN(count, CY_OUT_ROOM);
		memset(cy_out_room(out, part), c, part);
		out->at += part;
	}
}

void cy_out_printf(struct cy_out *out, const char *format, ...)
{
	char line[CY_OUT_ROOM];
	CY_AUTO_FREE char *longer = NULL;
	va_list args;
	va_start(args, format);
	int length = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (length >= (int)sizeof(line)) {
		va_start(args, format);
		length = vasprintf(&longer, format, args);
		va_end(args);
	}
	if (length < 0) {
		longer = NULL;
		out->errnum = out->errnum ?: ENOMEM;
		return;
	}
	cy_out_bytes(out, longer ?: line, (size_t)length);
}

// The length of the printable UTF-8 character at the start of the text, or 0 if there is none.
static size_t printable_character(const uint8_t *bytes, size_t left)
{
	static const uint32_t least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	if (bytes[0] < 0x80)
		return bytes[0] >= ' ' && bytes[0] != 0x7f;
	size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
	if (length < 2 || length > 4 || length > left)
		return 0;
	uint32_t code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

size_t cy_printable_length(struct cy_text text)
{
	const uint8_t *bytes = (const uint8_t *)text.start;
	size_t at = 0;
	for (size_t step = 1; step && at < text.length; at += step)
		step = printable_character(bytes + at, text.length - at);
	return at;
}

void cy_out_printable(struct cy_out *out, struct cy_text text)
{
	while (text.length) {
		size_t plain = cy_printable_length(text);
		cy_out_bytes(out, text.start, plain);
		if (plain == text.length)
			return;
		cy_out_printf(out, "\\x%02x", (uint8_t)text.start[plain]);
		text = (struct cy_text){ text.start + plain + 1, text.length - plain - 1 };
	}
}
