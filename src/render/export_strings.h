// A table of strings that a file refers to by number. Zeroed, it is empty.
#pragma once

#include "base/intern.h"

struct cy_string_table {
	struct cy_string_vec all;
	struct cy_text_map numbers;
	struct cy_arena arena;
	bool failed; // memory ran out, and some number was 0 for that reason
};

uint32_t cy_string_table_number(struct cy_string_table *table, struct cy_text text);
void cy_string_table_deinit(struct cy_string_table *table);
