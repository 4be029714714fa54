#include "base/intern.h"

#include "base/out.h"

const char *cy_strings_intern(struct cy_strings *strings, struct cy_text text)
{
	struct cy_text_map_slot *slot = cy_text_map_claim(&strings->known, text);
	if (!slot)
		return NULL;
	if (!slot->value) {
		const char *copy = cy_arena_copy(&strings->arena, text.start, text.length);
		if (!copy) {
			cy_text_map_remove(&strings->known, text);
			return NULL;
		}
		slot->key.start = copy;
		slot->value = true;
	}
	return slot->key.start;
}

const char *cy_strings_intern_printable(struct cy_strings *strings, struct cy_text text)
{
	if (cy_printable_length(text) == text.length)
		return cy_strings_intern(strings, text);
	CY_SCOPED(cy_out) escaped;
	cy_out_init_memory(&escaped);
	cy_out_printable(&escaped, text);
	return escaped.errnum ? NULL : cy_strings_intern(strings, cy_out_contents(&escaped));
}

void cy_strings_deinit(struct cy_strings *strings)
{
	cy_text_map_deinit(&strings->known);
	cy_arena_deinit(&strings->arena);
}
