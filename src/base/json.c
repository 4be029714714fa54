#include "base/json.h"

#include <math.h>
#include <stdio.h>

// A byte that is no part of a printable character is written as the code point of that number.
static void write_quoted(struct cy_out *out, struct cy_text text)
{
	cy_out_char(out, '"');
	for (size_t at = 0; at < text.length;) {
		struct cy_text rest = { text.start + at, text.length - at };
		for (size_t plain_end = at + cy_printable_length(rest); at < plain_end; at++) {
			if (text.start[at] == '"' || text.start[at] == '\\')
				cy_out_char(out, '\\');
			cy_out_char(out, text.start[at]);
		}
		if (at < text.length)
			cy_out_printf(out, "\\u%04x", (uint8_t)text.start[at++]);
	}
	cy_out_char(out, '"');
}

static struct cy_out *begin_value(struct cy_json *json, const char *key)
{
	if (json->needs_comma)
		cy_out_char(json->out, ',');
	json->needs_comma = true;
	if (key) {
		write_quoted(json->out, cy_text_of(key));
		cy_out_char(json->out, ':');
	}
	return json->out;
}

static void begin_container(struct cy_json *json, const char *key, char bracket)
{
	cy_out_char(begin_value(json, key), bracket);
	json->needs_comma = false;
	json->depth++;
}

static void end_container(struct cy_json *json, char bracket)
{
	cy_out_char(json->out, bracket);
	json->needs_comma = --json->depth > 0;
	if (!json->depth)
		cy_out_char(json->out, '\n');
}

void cy_json_begin_object(struct cy_json *json, const char *key)
{
	begin_container(json, key, '{');
}

void cy_json_end_object(struct cy_json *json)
{
	end_container(json, '}');
}

void cy_json_begin_array(struct cy_json *json, const char *key)
{
	begin_container(json, key, '[');
}

void cy_json_end_array(struct cy_json *json)
{
	end_container(json, ']');
}

void cy_json_text(struct cy_json *json, const char *key, struct cy_text text)
{
	write_quoted(begin_value(json, key), text);
}

void cy_json_string(struct cy_json *json, const char *key, const char *string)
{
	if (string)
		cy_json_text(json, key, cy_text_of(string));
	else
		cy_json_null(json, key);
}

void cy_json_hex(struct cy_json *json, const char *key, uint64_t value)
{
	cy_out_string(begin_value(json, key), "\"0x");
	cy_out_hex(json->out, value, 0);
	cy_out_char(json->out, '"');
}

void cy_json_unsigned(struct cy_json *json, const char *key, uint64_t value)
{
	cy_out_decimal(begin_value(json, key), value, 0);
}

void cy_json_signed(struct cy_json *json, const char *key, int64_t value)
{
	cy_out_signed(begin_value(json, key), value, 0);
}

void cy_json_double(struct cy_json *json, const char *key, double value, int decimals)
{
	if (!isfinite(value)) {
		cy_json_null(json, key);
		return;
	}
	char digits[400];
	snprintf(digits, sizeof(digits), "%.*f", decimals, value);
	// A program that links the library may have chosen a locale with a decimal comma.
	char *comma = strchr(digits, ',');
	if (comma)
		*comma = '.';
	cy_out_string(begin_value(json, key), digits);
}

void cy_json_bool(struct cy_json *json, const char *key, bool value)
{
	cy_out_string(begin_value(json, key), value ? "true" : "false");
}

void cy_json_null(struct cy_json *json, const char *key)
{
	cy_out_string(begin_value(json, key), "null");
}
