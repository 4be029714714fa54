#include "render/tracepoint_fields.h"

#include <ctype.h>

static bool contains(struct cy_text text, const char *part)
{
	return memmem(text.start, text.length, part, strlen(part));
}

// "char comm[16]", "__data_loc char[] name", "const void * pointer".
static void read_declaration(struct cy_text text, struct cy_trace_field *field)
{
	field->is_relative = cy_text_take_prefix(&text, "__rel_loc ");
	field->is_dynamic = field->is_relative || cy_text_take_prefix(&text, "__data_loc ");
	field->is_array = field->is_dynamic || contains(text, "[");
	field->is_pointer = contains(text, "*");
	cy_text_take_prefix(&text, "const ");
	field->is_text =
		field->is_array && !field->is_pointer && cy_text_take_prefix(&text, "char");
	const char *end = text.start + text.length;
	if (text.length && end[-1] == ']')
		end = memchr(text.start, '[', text.length) ?: end;
	const char *start = end;
	while (start > text.start && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
		start--;
	field->name = (struct cy_text){ start, (size_t)(end - start) };
}

// "field:DECLARATION; offset:N; size:N; signed:N;"
static struct cy_trace_field read_field(struct cy_text line)
{
	struct cy_trace_field field = { .offset = UINT64_MAX };
	struct cy_text part = cy_text_of("");
	cy_text_take_item(&line, ';', &part);
	read_declaration(part, &field);
	while (cy_text_take_item(&line, ';', &part)) {
		if (cy_text_take_prefix(&part, "offset:"))
			cy_text_take_number(&part, &field.offset);
		else if (cy_text_take_prefix(&part, "size:"))
			cy_text_take_number(&part, &field.size);
		else if (cy_text_is(part, "signed:1"))
			field.is_signed = true;
	}
	return field;
}

struct cy_error *cy_trace_fields_parse(struct cy_text format, struct cy_trace_field_vec *fields)
{
	for (struct cy_text line; cy_text_take_line(&format, &line);)
		if (cy_text_take_prefix(&line, "field:") ||
		    cy_text_take_prefix(&line, "field special:"))
			CY_TRY_ALLOC(cy_trace_field_vec_push(fields, read_field(line)));
	return NULL;
}

static struct cy_cursor bytes_of(const struct cy_trace_field *field, struct cy_cursor raw)
{
	// An array of no size takes the rest.
	uint64_t size = field->size ?: raw.left - CY_MIN(field->offset, raw.left);
	struct cy_cursor bytes = cy_cursor_slice(raw, field->offset, size);
	if (!field->is_dynamic)
		return bytes;
	uint32_t location = cy_cursor_u32(&bytes);
	uint64_t base = field->is_relative ? field->offset + field->size : 0;
	return bytes.failed ? bytes
			    : cy_cursor_slice(raw, base + (location & 0xffff), location >> 16);
}

bool cy_trace_fields_fit(const struct cy_trace_field_vec *fields, struct cy_cursor raw)
{
	CY_FOR_EACH(field, fields)
		if (bytes_of(field, raw).failed)
			return false;
	return true;
}

static void write_bytes(struct cy_out *out, struct cy_cursor bytes)
{
	cy_out_string(out, "ARRAY[");
	while (bytes.left) {
		uint8_t byte = cy_cursor_u8(&bytes);
		out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), byte, 2, '0');
		if (bytes.left)
			cy_out_string(out, ", ");
	}
	cy_out_char(out, ']');
}

static bool read_number(struct cy_cursor bytes, uint64_t *ret)
{
	size_t size = bytes.left;
	*ret = size == 1   ? cy_cursor_u8(&bytes)
	       : size == 2 ? cy_cursor_u16(&bytes)
	       : size == 4 ? cy_cursor_u32(&bytes)
			   : cy_cursor_u64(&bytes);
	return !bytes.failed && !bytes.left;
}

static void write_value(struct cy_out *out, const struct cy_trace_field *field,
			struct cy_cursor bytes)
{
	uint64_t number;
	if (bytes.failed) {
		cy_out_string(out, "[missing]");
	} else if (field->is_text) {
		cy_out_printable(out, cy_cursor_text(&bytes, bytes.left));
	} else if (field->is_array || !read_number(bytes, &number)) {
		write_bytes(out, bytes);
	} else if (field->is_pointer) {
		cy_out_string(out, "0x");
		cy_out_hex(out, number, 0);
	} else if (field->is_signed) {
		size_t unused_bits = 64 - 8 * bytes.left;
		cy_out_signed(out, (int64_t)(number << unused_bits) >> unused_bits, 0);
	} else {
		cy_out_decimal(out, number, 0);
	}
}

void cy_trace_fields_write(struct cy_out *out, const struct cy_trace_field_vec *fields,
			   struct cy_cursor raw)
{
	if (!fields->count)
		write_bytes(out, raw);
	const char *separator = "";
	CY_FOR_EACH(field, fields) {
		struct cy_text name = field->name;
		if (cy_text_take_prefix(&name, "common_"))
			continue;
		cy_out_string(out, separator);
		cy_out_text(out, name);
		cy_out_char(out, '=');
		write_value(out, field, bytes_of(field, raw));
		separator = " ";
	}
}
