// The JSON of vendor lists: whole files, and the entries in them. Vendors write numbers as strings,
// in hex or decimal and with stray blanks, so an entry's fields are read through these calls alone.
#pragma once

#include <json.h>

#include "events/vendor_map.h"

// A parsed file. Zeroed, it is empty.
struct cy_vendor_json {
	struct json_object *root;
};

// If `wanted` is given and the text does not contain it, the file is not parsed and stays empty.
struct cy_error *cy_vendor_json_init(struct cy_vendor_json *json, const char *path,
				     const char *wanted);
// The same for a file that is in memory; `path` is for errors.
struct cy_error *cy_vendor_json_parse(struct cy_vendor_json *json, const char *path,
				      struct cy_text text, const char *wanted);
void cy_vendor_json_deinit(struct cy_vendor_json *json);

// An object's member, whatever the letter case of its key; null if there is none, or no object.
struct json_object *cy_vendor_json_member(struct json_object *object, const char *key);

enum {
	CY_VENDOR_MAX_FIELDS = 128
};

// One event or metric. The first failure sticks, and later calls give nothing.
struct cy_vendor_entry {
	struct cy_arena *arena;
	struct cy_error *error;
	size_t count;
	struct {
		struct cy_text key;
		struct json_object *value;
	} fields[CY_VENDOR_MAX_FIELDS];
};

// Adds an object's members. Of two with one key, the earlier counts.
void cy_entry_add(struct cy_vendor_entry *entry, struct json_object *object);
void cy_entry_fail(struct cy_vendor_entry *entry, struct cy_error *err);
// Passes on the result of an allocation, and fails the entry if that is null.
void *cy_entry_allocated(struct cy_vendor_entry *entry, void *memory);

struct json_object *cy_entry_value(const struct cy_vendor_entry *entry, const char *key);
// Trimmed, and empty if the field is missing or says "null" or "na".
struct cy_text cy_entry_text(struct cy_vendor_entry *entry, const char *key);
// A copy in the arena, or null in place of the empty text.
const char *cy_entry_string(struct cy_vendor_entry *entry, const char *key);
// Reads a list such as "0xB7, 0xBB", and returns how many of its numbers there was room for.
unsigned cy_entry_numbers(struct cy_vendor_entry *entry, const char *key, uint64_t *numbers,
			  unsigned room);
// The first of those, or 0.
uint64_t cy_entry_number(struct cy_vendor_entry *entry, const char *key);
// Reads a number that may be followed by a unit, as in "6.4e-5MiB". With a null `unit` it may not.
double cy_entry_real(struct cy_vendor_entry *entry, const char *key, double otherwise,
		     const char **unit);
