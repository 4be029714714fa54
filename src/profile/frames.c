#include "profile/frames.h"

#include <limits.h>
#include <stdio.h>

struct cy_error *cy_frames_init(struct cy_frames *frames)
{
	*frames = (struct cy_frames){ 0 };
	CY_TRY_ALLOC(cy_frame_vec_extend(&frames->all, 1) &&
		     cy_line_vec_extend(&frames->lines, 1) &&
		     cy_binary_vec_extend(&frames->binaries, 1));
	return NULL;
}

void cy_frames_forget_replay(struct cy_frames *frames)
{
	cy_u32_vec_deinit(&frames->of_function);
	cy_u32_vec_deinit(&frames->binary_of_object);
	cy_u64_map_deinit(&frames->line_of_source);
	cy_u64_map_deinit(&frames->frame_of_source);
	cy_u64_map_deinit(&frames->pools);
}

void cy_frames_deinit(struct cy_frames *frames)
{
	cy_frames_forget_replay(frames);
	cy_frame_vec_deinit(&frames->all);
	cy_frame_map_deinit(&frames->numbers);
	cy_number_map_deinit(&frames->bare_numbers);
	cy_binary_vec_deinit(&frames->binaries);
	cy_binary_map_deinit(&frames->binary_numbers);
	cy_line_vec_deinit(&frames->lines);
	cy_line_number_map_deinit(&frames->line_numbers);
	cy_strings_deinit(&frames->strings);
}

uint32_t cy_frames_add_binary(struct cy_frames *frames, struct cy_binary binary)
{
	uint32_t *number = cy_binary_map_at(&frames->binary_numbers, binary);
	if (number && !*number && cy_binary_vec_push(&frames->binaries, binary))
		*number = (uint32_t)frames->binaries.count - 1;
	frames->failed |= !number || !*number;
	return number ? *number : 0;
}

static uint32_t binary_of(struct cy_frames *frames, const struct cy_place *place)
{
	if (!place->map)
		return 0;
	const struct cy_object *object = place->map->object;
	uint32_t *number = cy_u32_vec_reach(&frames->binary_of_object, object->id);
	if (number && *number)
		return *number;
	struct cy_binary binary = { cy_strings_intern(&frames->strings, object->name),
				    cy_strings_intern(&frames->strings, object->path),
				    object->is.build_id, object->is.kind };
	if (!number || !binary.name || !binary.path) {
		frames->failed = true;
		return 0;
	}
	return *number = cy_frames_add_binary(frames, binary);
}

const char *cy_frames_object_name(struct cy_frames *frames, const struct cy_place *place)
{
	uint32_t binary = binary_of(frames, place);
	return frames->binaries.items[binary].name;
}

// A stripped program has a frame for each address that was hit. A key of one word makes their table
// a quarter of the size, which then stays in the processor's cache.
static uint32_t *slot_of(struct cy_frames *frames, const struct cy_frame *frame)
{
	bool is_bare = !frame->function && !frame->detail && !frame->line && !frame->inlined &&
		       !frame->by_address && frame->binary && frame->binary < CY_BIT(26) &&
		       frame->offset <= UINT32_MAX;
	if (!is_bare)
		return cy_frame_map_at(&frames->numbers, *frame);
	return cy_number_map_at(&frames->bare_numbers, (uint64_t)frame->binary << 38 |
							       (uint64_t)frame->mode << 32 |
							       frame->offset);
}

uint32_t cy_frames_add(struct cy_frames *frames, struct cy_frame frame)
{
	uint32_t *number = slot_of(frames, &frame);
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
		.binary = binary_of(frames, place),
		.function = cy_strings_intern(&frames->strings, function->name),
		.function_length = (uint32_t)function->name.length,
		.offset = function->start,
		.inlined = function->inlined,
		.mode = place->mode & 7,
	};
	if (!number || !frame.function) {
		frames->failed = true;
		return 0;
	}
	return *number = cy_frames_add(frames, frame);
}

static uint32_t number_of_pool(struct cy_frames *frames, const struct cy_place *place)
{
	uint32_t binary = binary_of(frames, place);
	uint64_t *known = cy_u64_map_at(&frames->pools, (uint64_t)binary << 8 | place->mode);
	if (known && *known)
		return (uint32_t)*known;
	struct cy_frame frame = { frames->binaries.items[binary].name, .binary = binary,
				  .mode = place->mode & 7 };
	char name[2 * NAME_MAX];
	snprintf(name, sizeof(name), "[unknown%s%s]", binary ? " in " : "", frame.object ?: "");
	frame.function = cy_strings_intern(&frames->strings, cy_text_of(name));
	frame.function_length = (uint32_t)strlen(name);
	if (!known || !frame.function) {
		frames->failed = true;
		return 0;
	}
	return (uint32_t)(*known = cy_frames_add(frames, frame));
}

uint32_t cy_frames_intern(struct cy_frames *frames, const struct cy_place *place,
			  enum cy_precision precision)
{
	if (!place->function && frames->pools_nameless && precision != CY_BY_ADDRESS)
		return number_of_pool(frames, place);
	if (!place->function)
		return cy_frames_add(
			frames, (struct cy_frame){
					.object = cy_frames_object_name(frames, place),
					.binary = binary_of(frames, place),
					.offset = cy_place_offset(place),
					.detail = precision == CY_BY_FUNCTION ? 0 : place->address,
					.mode = place->mode & 7,
				});
	uint32_t number = number_of_function(frames, place);
	if (precision != CY_BY_ADDRESS)
		return number;
	struct cy_frame frame = frames->all.items[number];
	frame.detail = cy_place_offset(place) - frame.offset;
	return cy_frames_add(frames, frame);
}

uint32_t cy_frames_add_line(struct cy_frames *frames, struct cy_text file, uint32_t number)
{
	struct cy_line line = { cy_strings_intern(&frames->strings, file), number };
	uint32_t *known = line.file ? cy_line_number_map_at(&frames->line_numbers, line) : NULL;
	if (known && !*known && frames->lines.count > CY_MAX_LINES)
		return 0;
	if (known && !*known && cy_line_vec_push(&frames->lines, line))
		*known = (uint32_t)frames->lines.count - 1;
	frames->failed |= !known || !*known;
	return known ? *known : 0;
}

static uint32_t line_of(struct cy_frames *frames, const struct cy_source_frame *source)
{
	if (!source)
		return 0;
	uint64_t *known = cy_u64_map_at(&frames->line_of_source, (uintptr_t)source);
	frames->failed |= !known;
	if (known && !*known) {
		struct cy_text file = cy_source_file(source, frames->full_paths);
		*known = file.length ? cy_frames_add_line(frames, file, source->line) : 0;
	}
	return known ? (uint32_t)*known : 0;
}

static uint32_t number_of_inlined(struct cy_frames *frames, const struct cy_place *place,
				  const struct cy_source_frame *source)
{
	uint64_t *known = cy_u64_map_at(&frames->frame_of_source, (uintptr_t)source);
	frames->failed |= !known;
	if (known && !*known) {
		struct cy_place copy = *place;
		copy.function = source->function;
		copy.function_number = source->function->id + 1;
		uint32_t first_copy = number_of_function(frames, &copy);
		struct cy_frame frame = frames->all.items[first_copy];
		frame.offset = place->function ? place->function->start : 0;
		*known = cy_frames_add(frames, frame);
	}
	return known ? (uint32_t)*known : 0;
}

// The kernel seldom has lines and a stub never, so there the address stands in for one.
static bool goes_by_address(const struct cy_place *place, const struct cy_frame *frame,
			    enum cy_frame_key key)
{
	if (!place->function)
		return false;
	return key == CY_FRAMES_BY_ADDRESS ||
	       (!frame->line && (place->mode == CY_MODE_KERNEL ||
				 cy_ends_with(place->function->name.start, "@plt")));
}

uint32_t cy_frames_in_source(struct cy_frames *frames, const struct cy_place *place,
			     const struct cy_source_frame *source, bool inlined,
			     enum cy_frame_key key)
{
	uint32_t number = inlined ? number_of_inlined(frames, place, source)
				  : cy_frames_number(frames, place, CY_BY_CALL);
	if (key == CY_FRAMES_BY_FUNCTION)
		return number;
	struct cy_frame frame = frames->all.items[number];
	frame.line = line_of(frames, source) & CY_MAX_LINES;
	frame.by_address = goes_by_address(place, &frame, key);
	if (frame.by_address)
		frame.detail = cy_place_offset(place) - place->function->start;
	return cy_frames_add(frames, frame);
}

// A bare spot has the top bit, the mode, and an address that its bit 59 extends.
enum {
	BARE_AT = 63,
	MODE_AT = 60,
	DISTANCE_AT = 32
};

static uint64_t address_in(uint64_t spot)
{
	return (uint64_t)((int64_t)(spot << (64 - MODE_AT)) >> (64 - MODE_AT));
}

uint64_t cy_frames_spot(struct cy_frames *frames, const struct cy_place *place)
{
	uint64_t offset = cy_place_offset(place);
	if (place->function && offset - place->function->start < CY_BIT(BARE_AT - DISTANCE_AT))
		return (offset - place->function->start) << DISTANCE_AT |
		       cy_frames_number(frames, place, CY_BY_FUNCTION);
	if (!place->function && address_in(offset) == offset)
		return CY_BIT(BARE_AT) | (uint64_t)place->mode << MODE_AT |
		       cy_bits(offset, 0, MODE_AT);
	return cy_frames_number(frames, place, CY_BY_ADDRESS);
}

struct cy_frame cy_frames_of_spot(const struct cy_frames *frames, uint64_t spot)
{
	if (spot & CY_BIT(BARE_AT))
		return (struct cy_frame){ .offset = address_in(spot), .mode = spot >> MODE_AT & 7 };
	struct cy_frame frame = frames->all.items[(uint32_t)spot];
	frame.detail += spot >> DISTANCE_AT;
	return frame;
}
