#include "events/vendor_json.h"

#include <math.h>

enum {
	MAX_DEPTH = 16,
	MAX_OBJECTS = 200000, // json-c takes most of a kilobyte for each
};

static size_t count_byte(struct cy_text text, char byte)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += text.start[i] == byte;
	return count;
}

static struct cy_error *syntax_error(const char *path, struct cy_text before, const char *what)
{
	const char *newline = memrchr(before.start, '\n', before.length);
	const char *line = newline ? newline + 1 : before.start;
	return cy_error_new("%s:%zu:%td: not valid JSON: %s", path, count_byte(before, '\n') + 1,
			    before.start + before.length - line + 1, what);
}

static struct cy_error *parse(struct cy_vendor_json *json, const char *path, struct cy_text text)
{
	struct json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);
	CY_TRY_ALLOC(tokener);
	json->root = json_tokener_parse_ex(tokener, text.start, (int)text.length);
	enum json_tokener_error outcome = json_tokener_get_error(tokener);
	struct cy_text read = { text.start, json_tokener_get_parse_end(tokener) };
	json_tokener_free(tokener);
	if (outcome == json_tokener_continue)
		return syntax_error(path, read, "the file ends too early");
	if (outcome != json_tokener_success)
		return syntax_error(path, read, json_tokener_error_desc(outcome));
	if (read.length < text.length)
		return syntax_error(path, read, "text follows the end");
	if (!json_object_is_type(json->root, json_type_array) &&
	    !json_object_is_type(json->root, json_type_object))
		return cy_error_new("%s holds neither an array nor an object", path);
	return NULL;
}

struct cy_error *cy_vendor_json_init(struct cy_vendor_json *json, const char *path,
				     const char *wanted)
{
	*json = (struct cy_vendor_json){ 0 };
	CY_SCOPED(cy_file) file = { 0 };
	CY_TRY(cy_file_init(&file, path));
	return cy_vendor_json_parse(json, path, cy_file_text(&file), wanted);
}

struct cy_error *cy_vendor_json_parse(struct cy_vendor_json *json, const char *path,
				      struct cy_text text, const char *wanted)
{
	if (!text.length)
		return cy_error_new("%s is empty", path);
	if (text.length > CY_VENDOR_MAX_FILE_SIZE)
		return cy_error_new("%s is larger than a list may be, %d MiB", path,
				    CY_VENDOR_MAX_FILE_SIZE >> 20);
	cy_text_take_prefix(&text, "\xef\xbb\xbf");
	if (wanted) {
		CY_AUTO_FREE char *string = strndup(text.start, text.length);
		CY_TRY_ALLOC(string);
		if (!strcasestr(string, wanted))
			return NULL;
	}
	if (count_byte(text, '{') + count_byte(text, '[') > MAX_OBJECTS)
		return cy_error_new("%s has more objects and arrays than a list may have, %d", path,
				    MAX_OBJECTS);
	return parse(json, path, text);
}

void cy_vendor_json_deinit(struct cy_vendor_json *json)
{
	json_object_put(CY_STEAL(json->root));
}

struct json_object *cy_vendor_json_member(struct json_object *object, const char *key)
{
	if (!json_object_is_type(object, json_type_object))
		return NULL;
	struct json_object_iter member;
	json_object_object_foreachC(object,
				    member) if (strcasecmp(member.key, key) == 0) return member.val;
	return NULL;
}

void cy_entry_fail(struct cy_vendor_entry *entry, struct cy_error *err)
{
	entry->error = cy_error_first(entry->error, err);
}

void *cy_entry_allocated(struct cy_vendor_entry *entry, void *memory)
{
	if (!memory)
		cy_entry_fail(entry, &cy_error_no_memory);
	return memory;
}

void cy_entry_add(struct cy_vendor_entry *entry, struct json_object *object)
{
	if (!json_object_is_type(object, json_type_object)) {
		cy_entry_fail(entry, cy_error_new("expected an object"));
		return;
	}
	struct json_object_iter member;
	json_object_object_foreachC(object, member)
	{
		if (entry->count == CY_VENDOR_MAX_FIELDS) {
			cy_entry_fail(entry,
				      cy_error_new("more than %d fields", CY_VENDOR_MAX_FIELDS));
			return;
		}
		entry->fields[entry->count].key = cy_text_of(member.key);
		entry->fields[entry->count++].value = member.val;
	}
}

struct json_object *cy_entry_value(const struct cy_vendor_entry *entry, const char *key)
{
	size_t length = strlen(key);
	for (size_t i = 0; i < entry->count && !entry->error; i++)
		if (entry->fields[i].key.length == length &&
		    strcasecmp(entry->fields[i].key.start, key) == 0)
			return entry->fields[i].value;
	return NULL;
}

struct cy_text cy_entry_text(struct cy_vendor_entry *entry, const char *key)
{
	struct json_object *value = cy_entry_value(entry, key);
	if (json_object_is_type(value, json_type_array) ||
	    json_object_is_type(value, json_type_object)) {
		cy_entry_fail(entry, cy_error_new("%s should be a string or a number", key));
		value = NULL;
	}
	struct cy_text text = cy_text_trim(cy_text_of(json_object_get_string(value) ?: ""));
	return cy_text_is_nocase(text, "null") || cy_text_is_nocase(text, "na") ? cy_text_of("")
										: text;
}

const char *cy_entry_string(struct cy_vendor_entry *entry, const char *key)
{
	struct cy_text text = cy_entry_text(entry, key);
	if (!text.length)
		return NULL;
	return cy_entry_allocated(entry, cy_arena_copy(entry->arena, text.start, text.length));
}

static void fail_as_number(struct cy_vendor_entry *entry, const char *key, struct cy_text text)
{
	cy_entry_fail(entry, cy_error_new("%s is '%.*s', which is not a number", key,
					  (int)CY_MIN(text.length, 40), text.start));
}

unsigned cy_entry_numbers(struct cy_vendor_entry *entry, const char *key, uint64_t *numbers,
			  unsigned room)
{
	unsigned count = 0;
	struct cy_text rest = cy_entry_text(entry, key), item;
	while (count < room && cy_text_take_item(&rest, ',', &item))
		if (cy_text_to_number(item, &numbers[count]))
			count++;
		else
			fail_as_number(entry, key, item);
	return count;
}

uint64_t cy_entry_number(struct cy_vendor_entry *entry, const char *key)
{
	uint64_t number;
	return cy_entry_numbers(entry, key, &number, 1) ? number : 0;
}

double cy_entry_real(struct cy_vendor_entry *entry, const char *key, double otherwise,
		     const char **unit)
{
	const char *text = cy_entry_string(entry, key);
	if (!text)
		return otherwise;
	char *end;
	double number = cy_parse_real(text, &end);
	if (end == text || !isfinite(number) || (*end && !unit))
		fail_as_number(entry, key, cy_text_of(text));
	else if (*end)
		*unit = end + strspn(end, " ");
	return number;
}
