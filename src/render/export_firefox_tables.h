// The tables of one thread of a Firefox profile. A stack is a frame and the stack before it, a
// frame is a line of a function, and a function has a name and a resource, which stands for a
// binary.
#pragma once

#include "base/json.h"
#include "profile/profile.h"
#include "render/export_strings.h"
#include "render/stack_tree.h"

// Gives keys numbers in the order of first sight, and keeps what each row is made from.
struct cy_firefox_table {
	struct cy_u64_map numbers; // plus 1
	struct cy_u64_vec rows;
};

// Set `frames`, and zero the rest.
struct cy_firefox_tables {
	const struct cy_frames *frames;
	struct cy_stack_tree stacks; // the file has no root, so its numbers are 1 less
	struct cy_firefox_table lines, functions, resources;
	struct cy_strings names;
	struct cy_string_table strings;
	bool failed;
};

void cy_firefox_tables_deinit(struct cy_firefox_tables *tables);
// The number of a stack, whose frames are from the leaf outwards.
uint32_t cy_firefox_add_stack(struct cy_firefox_tables *tables, const struct cy_u32_vec *frames);
// As members of the thread's object, once it has a stack. Libraries are the profile's binaries,
// less number 0.
struct cy_error *cy_firefox_write_tables(struct cy_json *json, struct cy_firefox_tables *tables);
// The member of `meta` that the tables' categories refer to.
void cy_firefox_write_categories(struct cy_json *json);

// Writes an array of `count` values: `write` is a call that writes the one for row `i`.
#define CY_FIREFOX_COLUMN(json, key, count, write)   \
	do {                                         \
		cy_json_begin_array(json, key);      \
		for (size_t i = 0; i < (count); i++) \
			(write);                     \
		cy_json_end_array(json);             \
	} while (0)
