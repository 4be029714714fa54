// Writes JSON. The writer places the commas and escapes the strings, so what it writes is valid
// whatever the names hold and whatever the locale. Each call takes the member's key, or null for
// an element of an array and for the outermost value, which is followed by a newline.
//
//	struct cy_json json = { .out = out };
#pragma once

#include "base/out.h"

struct cy_json {
	struct cy_out *out;
	unsigned depth;
	bool needs_comma;
};

void cy_json_begin_object(struct cy_json *json, const char *key);
void cy_json_end_object(struct cy_json *json);
void cy_json_begin_array(struct cy_json *json, const char *key);
void cy_json_end_array(struct cy_json *json);

void cy_json_text(struct cy_json *json, const char *key, struct cy_text text);
// A null string is written as null.
void cy_json_string(struct cy_json *json, const char *key, const char *string);
// As a string, "0x1b7": readers that keep numbers as doubles would lose the low bits.
void cy_json_hex(struct cy_json *json, const char *key, uint64_t value);
void cy_json_unsigned(struct cy_json *json, const char *key, uint64_t value);
void cy_json_signed(struct cy_json *json, const char *key, int64_t value);
// What is not finite is written as null.
void cy_json_double(struct cy_json *json, const char *key, double value, int decimals);
void cy_json_bool(struct cy_json *json, const char *key, bool value);
void cy_json_null(struct cy_json *json, const char *key);
