#include "render/export_cells.h"

#include <limits.h>
#include <stdio.h>

#include "render/frame_looks.h"

struct cy_export_keys cy_export_keys_of(const struct cy_profile *profile)
{
	return (struct cy_export_keys){
		.comm = cy_profile_key_index(&profile->options, "comm"),
		.thread = cy_profile_key_index(&profile->options, "pid"),
		.process = cy_profile_key_index(&profile->options, "tgid"),
		.host = cy_profile_key_index(&profile->options, "host"),
		.time = cy_profile_key_index(&profile->options, "time"),
	};
}

struct cy_error *cy_export_stack(const struct cy_profile *profile, const struct cy_tally *cell,
				 struct cy_u32_vec *frames)
{
	struct cy_words stack = cy_cell_stack(profile, cell);
	CY_TRY_ALLOC(cy_u32_vec_reserve(frames, stack.count + 1));
	frames->count = 0;
	if (cy_stack_lacks_leaf(profile, cell))
		frames->items[frames->count++] = cell->words[CY_CELL_LEAF];
	memcpy(frames->items + frames->count, stack.items, stack.count * sizeof(*stack.items));
	frames->count += stack.count;
	return NULL;
}

const char *cy_export_frame_name(struct cy_strings *strings, const struct cy_frame *frame)
{
	if (frame->function)
		return cy_strings_intern(strings, cy_text_of(frame->function));
	const char *object = frame->object ?: "[unknown]";
	char name[PATH_MAX];
	snprintf(name, sizeof(name), object[0] == '[' ? "%s" : "[%s]", object);
	return cy_strings_intern(strings, cy_text_of(name));
}
