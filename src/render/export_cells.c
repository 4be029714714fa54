#include "render/export_cells.h"

#include <limits.h>
#include <stdio.h>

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

// It may not: a precise event knows its place better than the chain does, and a chain may hold the
// user's part only.
static bool starts_at(const struct cy_frame *all, struct cy_words stack,
		      const struct cy_frame *leaf)
{
	for (size_t i = 0; i < stack.count; i++) {
		const struct cy_frame *frame = &all[stack.items[i]];
		if (!frame->inlined || frame == leaf)
			return frame->function == leaf->function && frame->object == leaf->object;
	}
	return false;
}

struct cy_error *cy_export_stack(const struct cy_profile *profile, const struct cy_tally *cell,
				 struct cy_u32_vec *frames)
{
	const struct cy_frame *all = profile->frames.all.items;
	struct cy_words stack = cy_cell_stack(profile, cell);
	uint32_t leaf = cell->words[CY_CELL_LEAF];
	CY_TRY_ALLOC(cy_u32_vec_reserve(frames, stack.count + 1));
	frames->count = 0;
	if (!starts_at(all, stack, &all[leaf]))
		frames->items[frames->count++] = leaf;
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
