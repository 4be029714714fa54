#include "profile/profile.h"

void cy_profile_destroy(struct cy_profile *profile)
{
	if (!profile)
		return;
	for (size_t key = 0; key < profile->options.key_count; key++) {
		cy_number_map_deinit(&profile->labels_of_values[key]);
		cy_u32_vec_deinit(&profile->labels_of_frames[key]);
	}
	cy_stack_account_deinit(&profile->stacks);
	cy_thread_times_deinit(&profile->times);
	cy_label_map_deinit(&profile->label_numbers);
	cy_label_vec_deinit(&profile->labels);
	cy_tallies_deinit(&profile->cells);
	cy_frames_deinit(&profile->frames);
	cy_profile_event_vec_deinit(&profile->events);
	cy_origin_vec_deinit(&profile->origins);
	cy_arena_deinit(&profile->arena);
	free(profile);
}

static uint64_t value_of_label(const struct cy_profile *profile, const struct cy_key *key,
			       uint64_t value)
{
	if (key->traits & CY_KEY_THREAD)
		return (uint64_t)cy_key_thread(value)->tid;
	if (!(key->traits & CY_KEY_SYMBOLS))
		return key->traits & CY_KEY_NUMBER ? value : 0;
	struct cy_frame frame = cy_frames_of_spot(&profile->frames, value);
	if (frame.function)
		return cy_function_identity(&frame);
	// Within one recording, perf has a row for an offset whatever its object.
	return profile->origins.count > 1 ? frame.binary : 0;
}

struct cy_error *cy_profile_intern_label(struct cy_profile *profile, struct cy_label label,
					 uint32_t *ret)
{
	const uint32_t *known = cy_label_map_find(&profile->label_numbers, label);
	*ret = known ? *known : (uint32_t)profile->labels.count;
	if (known)
		return NULL;
	label.text.start = cy_arena_copy(&profile->arena, label.text.start, label.text.length);
	CY_TRY_ALLOC(label.text.start && cy_label_vec_push(&profile->labels, label) &&
		     cy_label_map_set(&profile->label_numbers, label, *ret));
	return NULL;
}

struct cy_error *cy_profile_make_label(struct cy_profile *profile, const struct cy_key *key,
				       uint64_t value, uint32_t *ret)
{
	CY_SCOPED(cy_out) text;
	cy_out_init_memory(&text);
	key->write(&text, &profile->frames, value);
	struct cy_label label = { cy_out_contents(&text), value_of_label(profile, key, value) };
	CY_TRY(cy_out_flush(&text));
	return cy_profile_intern_label(profile, label, ret);
}

struct cy_error *cy_profile_label(struct cy_profile *profile, size_t key, uint64_t value,
				  uint32_t *ret)
{
	const struct cy_key *its = profile->options.keys[key];
	uint32_t *number_plus_one =
		(!its->value || its->traits & CY_KEY_SYMBOLS) && value <= UINT32_MAX
			? cy_u32_vec_reach(&profile->labels_of_frames[key], value)
			: cy_number_map_at(&profile->labels_of_values[key], value);
	CY_TRY_ALLOC(number_plus_one);
	if (*number_plus_one) {
		*ret = *number_plus_one - 1;
		return NULL;
	}
	CY_TRY(cy_profile_make_label(profile, its, value, ret));
	*number_plus_one = *ret + 1;
	return NULL;
}

int cy_profile_key_index(const struct cy_profile_options *options, const char *name)
{
	for (size_t key = 0; key < options->key_count; key++)
		if (strcmp(options->keys[key]->name, name) == 0)
			return (int)key;
	return -1;
}

const struct cy_label *cy_cell_label(const struct cy_profile *profile, const struct cy_tally *cell,
				     size_t key)
{
	return &profile->labels.items[cell->words[profile->label_at[key]]];
}

enum cy_frame_key cy_profile_row_key(const struct cy_profile_options *options)
{
	for (size_t key = 0; key < options->key_count; key++)
		if (options->keys[key]->traits & CY_KEY_LINES)
			return CY_FRAMES_BY_LINE;
	return CY_FRAMES_BY_FUNCTION;
}

static void lay_out_cells(struct cy_profile *profile)
{
	const struct cy_profile_options *options = &profile->options;
	size_t at = CY_CELL_VALUES;
	for (size_t key = 0; key < options->key_count; key++) {
		if (!options->keys[key]->value)
			continue;
		profile->label_at[key] = at;
		at += 2;
	}
	profile->data_source_at = at;
	profile->stack_at = at + (options->with_data_sources ? 2 : 0);
	enum cy_frame_key row_key = cy_profile_row_key(options);
	profile->has_twin_stacks =
		row_key != CY_FRAMES_BY_FUNCTION && row_key != options->graph_key;
}

struct cy_error *cy_profile_add_origin(struct cy_profile *profile, struct cy_origin origin)
{
	CY_TRY(cy_origin_adopt(&origin, &profile->frames.strings));
	CY_TRY_ALLOC(cy_origin_vec_push(&profile->origins, origin));
	return NULL;
}

struct cy_error *cy_profile_create_empty(const struct cy_profile_options *options, const char *path,
					 struct cy_profile **ret)
{
	struct cy_profile *profile = *ret = calloc(1, sizeof(*profile));
	CY_TRY_ALLOC(profile);
	profile->options = *options;
	lay_out_cells(profile);
	CY_TRY(cy_frames_init(&profile->frames));
	profile->frames.full_paths = options->full_source_paths;
	profile->frames.pools_nameless = options->pools_nameless;
	return path ? cy_profile_add_origin(profile, (struct cy_origin){ path }) : NULL;
}
