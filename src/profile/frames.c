#include "profile/frames.h"

struct cy_error *cy_frames_init(struct cy_frames *frames)
{
	*frames = (struct cy_frames){ 0 };
	CY_TRY_ALLOC(cy_frame_vec_extend(&frames->all, 1));
	return NULL;
}

void cy_frames_forget_replay(struct cy_frames *frames)
{
	cy_u32_vec_deinit(&frames->of_function);
	cy_string_vec_deinit(&frames->object_names);
}

void cy_frames_deinit(struct cy_frames *frames)
{
	cy_frames_forget_replay(frames);
	cy_frame_vec_deinit(&frames->all);
	cy_frame_map_deinit(&frames->numbers);
	cy_strings_deinit(&frames->strings);
}

const char *cy_frames_object_name(struct cy_frames *frames, const struct cy_place *place)
{
	if (!place->map)
		return NULL;
	const struct cy_object *object = place->map->object;
	const char **name = cy_string_vec_reach(&frames->object_names, object->id);
	if (name && !*name)
		*name = cy_strings_intern(&frames->strings, object->name);
	frames->failed |= !name || !*name;
	return name ? *name : NULL;
}

static uint32_t number_of(struct cy_frames *frames, struct cy_frame frame)
{
	uint32_t *number = cy_frame_map_at(&frames->numbers, frame);
	if (number && !*number && cy_frame_vec_push(&frames->all, frame))
		*number = (uint32_t)frames->all.count - 1;
	frames->failed |= !number || !*number;
	return number ? *number : 0;
}

static uint32_t number_of_function(struct cy_frames *frames, const struct cy_place *place)
{
	const struct cy_function *function = place->function;
	uint32_t *number = cy_u32_vec_reach(&frames->of_function, place->function_number);
	if (number && *number)
		return *number;
	struct cy_frame frame = {
		.object = cy_frames_object_name(frames, place),
		.function = cy_strings_intern(&frames->strings, function->name),
		.function_length = (uint32_t)function->name.length,
		.offset = function->start,
		.mode = place->mode,
	};
	if (!number || !frame.function) {
		frames->failed = true;
		return 0;
	}
	return *number = number_of(frames, frame);
}

uint32_t cy_frames_intern(struct cy_frames *frames, const struct cy_place *place,
			  enum cy_precision precision)
{
	if (!place->function)
		return number_of(frames,
				 (struct cy_frame){
					 .object = cy_frames_object_name(frames, place),
					 .offset = cy_place_offset(place),
					 .detail = precision == CY_BY_FUNCTION ? 0 : place->address,
					 .mode = place->mode,
				 });
	uint32_t number = number_of_function(frames, place);
	if (precision != CY_BY_ADDRESS)
		return number;
	struct cy_frame frame = frames->all.items[number];
	frame.detail = cy_place_offset(place) - frame.offset;
	return number_of(frames, frame);
}
