// The fields that a tracepoint's format lists, read without any library and without trusting them.
#pragma once

#include "base/cursor.h"
#include "base/out.h"

struct cy_trace_field {
	struct cy_text name; // points into the format
	uint64_t offset, size;
	bool is_signed, is_pointer, is_array, is_text;
	bool is_dynamic;  // it holds the 16-bit offset and size of the real data
	bool is_relative; // that offset counts from the field's end
};

CY_DEFINE_VEC(cy_trace_field_vec, struct cy_trace_field);

struct cy_error *cy_trace_fields_parse(struct cy_text format, struct cy_trace_field_vec *fields);

// Whether every field lies within the raw data.
bool cy_trace_fields_fit(const struct cy_trace_field_vec *fields, struct cy_cursor raw);

// Writes "name=value" for each field but those that all tracepoints share. Without any fields, it
// writes the bytes.
void cy_trace_fields_write(struct cy_out *out, const struct cy_trace_field_vec *fields,
			   struct cy_cursor raw);
