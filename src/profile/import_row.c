// Rows of JSON. A query may leave members out, add its own, order them as it likes, and quote its
// numbers; null counts as left out.
#include <ctype.h>
#include <inttypes.h>
#include <json.h>
#include <time.h>

#include "profile/import_line.h"

static const uint64_t ns_per_second = 1000000000;

void cy_row_parser_deinit(struct cy_row_parser *parser)
{
	json_object_put(parser->row);
	if (parser->tokener)
		json_tokener_free(parser->tokener);
}

static struct cy_error *parse_object(struct cy_row_parser *parser, struct cy_text text)
{
	json_object_put(CY_STEAL(parser->row));
	CY_TRY_ALLOC(parser->tokener = parser->tokener ?: json_tokener_new());
	json_tokener_reset(parser->tokener);
	parser->row = json_tokener_parse_ex(parser->tokener, text.start, (int)text.length);
	enum json_tokener_error fault = json_tokener_get_error(parser->tokener);
	if (fault != json_tokener_success && fault != json_tokener_continue)
		return cy_error_new("not JSON: %s", json_tokener_error_desc(fault));
	if (!json_object_is_type(parser->row, json_type_object) ||
	    json_tokener_get_parse_end(parser->tokener) != text.length)
		return cy_error_advise(cy_error_new("not one whole JSON object"),
				       "each row takes one line, as with FORMAT JSONEachRow");
	return NULL;
}

static struct cy_text text_of(struct json_object *string)
{
	return (struct cy_text){ json_object_get_string(string),
				 (size_t)json_object_get_string_len(string) };
}

static struct cy_error *read_text(struct json_object *row, const char *key, struct cy_text *ret)
{
	struct json_object *value = json_object_object_get(row, key);
	if (value && !json_object_is_type(value, json_type_string))
		return cy_error_new("'%s' is not a string", key);
	if (value)
		*ret = text_of(value);
	return NULL;
}

// Quoted or not, and with the ".0" of engines that sum in floating point.
static bool to_number(struct json_object *value, uint64_t most, uint64_t *ret)
{
	struct cy_text text = cy_text_of(json_object_get_string(value) ?: "");
	return cy_text_take_decimal(&text, ret) && (!text.length || cy_text_is(text, ".0")) &&
	       *ret <= most;
}

static struct cy_error *read_number(struct json_object *row, const char *key, uint64_t *ret)
{
	struct json_object *value = json_object_object_get(row, key);
	if (value && !to_number(value, INT64_MAX, ret))
		return cy_error_new("'%s' is not a whole number from 0 to 2^63 - 1", key);
	return NULL;
}

static struct cy_error *check_version(struct json_object *row)
{
	uint64_t version = CY_ROW_VERSION;
	CY_TRY(read_number(row, "version", &version));
	if (version != CY_ROW_VERSION)
		return cy_error_new("the row has version %" PRIu64 ", and this cyclops reads %d",
				    version, CY_ROW_VERSION);
	return NULL;
}

static struct cy_error *read_figures(struct json_object *row, struct cy_import_line *line)
{
	bool has_samples = json_object_object_get(row, "samples");
	if (!has_samples && !json_object_object_get(row, "weight"))
		return cy_error_advise(cy_error_new("the row has neither 'samples' nor 'weight'"),
				       "name the sums, as in 'sum(samples) AS samples'");
	CY_TRY(read_number(row, has_samples ? "samples" : "weight", &line->entry.samples));
	line->entry.weight = line->entry.samples;
	return read_number(row, "weight", &line->entry.weight);
}

// "2026-01-31 23:59:00", or with the T, the fraction and the Z of ISO 8601.
static bool date_to_seconds(const char *text, uint64_t *ret)
{
	struct tm date = { 0 };
	const char *rest = strptime(text, "%F %T", &date) ?: strptime(text, "%FT%T", &date);
	if (rest && *rest == '.')
		rest += 1 + strspn(rest + 1, "0123456789");
	*ret = (uint64_t)timegm(&date);
	return rest && (!*rest || strcmp(rest, "Z") == 0);
}

static struct cy_error *read_time(struct json_object *row, struct cy_import_line *line)
{
	struct json_object *value = json_object_object_get(row, "time");
	if (!value)
		return NULL;
	uint64_t seconds;
	if (!(to_number(value, UINT64_MAX, &seconds) ||
	      date_to_seconds(json_object_get_string(value) ?: "", &seconds)) ||
	    __builtin_mul_overflow(seconds, ns_per_second, &line->entry.time))
		return cy_error_new("'time' is neither whole seconds since 1970 nor a date in UTC "
				    "such as 2026-01-31 23:59:00");
	line->has_time = true;
	return NULL;
}

static struct cy_error *read_pid(struct json_object *row, struct cy_import_line *line)
{
	struct json_object *value = json_object_object_get(row, "pid");
	if (!value)
		return NULL;
	uint64_t pid = UINT32_MAX; // the kernel's -1, for a task that is nearly gone
	if (!to_number(value, INT32_MAX, &pid) && strcmp(json_object_get_string(value), "-1") != 0)
		return cy_error_new("'pid' is not the number of a process");
	line->entry.pid = (int32_t)pid;
	line->has_pid = true;
	return NULL;
}

static bool is_strings(struct json_object *array)
{
	if (!json_object_is_type(array, json_type_array))
		return false;
	for (size_t i = 0; i < json_object_array_length(array); i++)
		if (!json_object_is_type(json_object_array_get_idx(array, i), json_type_string))
			return false;
	return true;
}

static struct cy_error *read_objects(struct json_object *row, struct cy_import_frame_vec *frames)
{
	struct json_object *objects = json_object_object_get(row, "objects");
	if (!objects)
		return NULL;
	if (!is_strings(objects) || json_object_array_length(objects) != frames->count)
		return cy_error_new("'objects' does not have one string for each frame of 'stack'");
	for (size_t i = 0; i < frames->count; i++)
		frames->items[i].object = text_of(json_object_array_get_idx(objects, i));
	return NULL;
}

static struct cy_error *read_kinds(struct json_object *row, struct cy_import_frame_vec *frames)
{
	struct cy_text kinds = { 0 };
	CY_TRY(read_text(row, "kinds", &kinds));
	if (kinds.start && kinds.length != frames->count)
		return cy_error_new("'kinds' does not have one letter for each frame of 'stack'");
	static const char letters[] = CY_ROW_KINDS;
	for (size_t i = 0; i < kinds.length; i++) {
		unsigned char letter = (unsigned char)kinds.start[i];
		const char *known = memchr(letters, tolower(letter), sizeof(letters) - 1);
		if (!known)
			return cy_error_new("'kinds' has a letter that is none of '%s'", letters);
		frames->items[i].mode = (enum cy_mode)(known - letters);
		frames->items[i].inlined = isupper(letter);
	}
	return NULL;
}

static struct cy_error *read_stack(struct json_object *row, struct cy_import_frame_vec *frames)
{
	struct json_object *stack = json_object_object_get(row, "stack");
	if (!stack)
		return NULL;
	if (!is_strings(stack))
		return cy_error_new("'stack' is not an array of strings");
	for (size_t i = 0; i < json_object_array_length(stack); i++) {
		struct cy_text name = text_of(json_object_array_get_idx(stack, i));
		CY_TRY_ALLOC(cy_import_frame_vec_push(
			frames, (struct cy_named_frame){ name, .mode = CY_MODE_USER }));
	}
	CY_TRY(read_objects(row, frames));
	return read_kinds(row, frames);
}

// Without a stack, the function that ran is all of it.
static struct cy_error *read_frames(struct json_object *row, struct cy_import_frame_vec *frames)
{
	CY_TRY(read_stack(row, frames));
	if (frames->count)
		return NULL;
	struct cy_named_frame leaf = { .mode = CY_MODE_USER };
	CY_TRY(read_text(row, "function", &leaf.function));
	CY_TRY(read_text(row, "object", &leaf.object));
	if (!leaf.function.start && !leaf.object.start && !json_object_object_get(row, "stack"))
		return cy_error_new("the row has none of 'stack', 'function' and 'object'");
	CY_TRY_ALLOC(cy_import_frame_vec_push(frames, leaf));
	return NULL;
}

struct cy_error *cy_parse_row(struct cy_row_parser *parser, struct cy_text text,
			      struct cy_import_line *line)
{
	CY_TRY(parse_object(parser, text));
	struct json_object *row = parser->row;
	CY_TRY(check_version(row));
	CY_TRY(read_text(row, "host", &line->entry.host));
	CY_TRY(read_text(row, "comm", &line->entry.comm));
	CY_TRY(read_text(row, "event", &line->entry.event));
	CY_TRY(read_time(row, line));
	CY_TRY(read_pid(row, line));
	CY_TRY(read_figures(row, line));
	return read_frames(row, &line->frames);
}
