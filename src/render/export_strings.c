#include "render/export_strings.h"

uint32_t cy_string_table_number(struct cy_string_table *table, struct cy_text text)
{
	const uint32_t *known = cy_text_map_find(&table->numbers, text);
	if (known)
		return *known;
	uint32_t number = (uint32_t)table->all.count;
	text.start = cy_arena_copy(&table->arena, text.start, text.length);
	if (text.start && cy_string_vec_push(&table->all, text.start) &&
	    cy_text_map_set(&table->numbers, text, number))
		return number;
	table->failed = true;
	return 0;
}

void cy_string_table_deinit(struct cy_string_table *table)
{
	cy_string_vec_deinit(&table->all);
	cy_text_map_deinit(&table->numbers);
	cy_arena_deinit(&table->arena);
}
