// Turns the answers that a packed recording holds into functions and source chains.
#include "symbols/object_state.h"

static struct cy_error *function_of(struct cy_objects *objects, struct cy_object *object,
				    const struct cy_packed_function *packed,
				    const struct cy_function **ret)
{
	uint64_t *id =
		cy_u64_map_at(&objects->unpacked, (uint64_t)object->id << 32 | packed->number);
	CY_TRY_ALLOC(id);
	if (!*id) {
		CY_SCOPED(cy_out) name;
		cy_out_init_memory(&name);
		cy_packed_name(object, packed, cy_objects_name_style(objects), &name);
		struct cy_function model = {
			.inlined = packed->inlined,
			.start = packed->start,
			.end = packed->end,
			.object = object,
		};
		CY_TRY_ALLOC(!name.errnum &&
			     cy_objects_printable(objects, cy_out_contents(&name), &model.name) &&
			     cy_objects_add_function(objects, model));
		*id = objects->functions.count;
	}
	*ret = objects->functions.items[*id - 1];
	return NULL;
}

bool cy_objects_find_packed(const struct cy_objects *objects, const struct cy_object *object,
			    uint64_t offset, struct cy_packed_place *ret)
{
	const struct cy_objects_options *options = &objects->options;
	return options->packed && !options->nameless &&
	       cy_packed_find(options->packed, object, offset, ret);
}

struct cy_error *cy_objects_unpack_function(struct cy_objects *objects, struct cy_object *object,
					    const struct cy_packed_place *place,
					    const struct cy_function **ret)
{
	*ret = NULL;
	return place->has_function ? function_of(objects, object, &place->function, ret) : NULL;
}

struct cy_error *cy_objects_unpack_chain(struct cy_objects *objects, struct cy_object *object,
					 const struct cy_packed_place *place,
					 struct cy_source_chain *ret)
{
	uint32_t count = CY_MIN(place->frame_count, (uint32_t)CY_MAX_SOURCE_FRAMES);
	if (!count)
		return NULL;
	struct cy_source_frame *frames =
		CY_ARENA_NEW(&objects->arena, struct cy_source_frame, count);
	CY_TRY_ALLOC(frames);
	for (uint32_t i = 0; i < count; i++) {
		struct cy_packed_frame packed =
			cy_packed_frame(objects->options.packed, place->first_frame + i);
		frames[i].line = packed.line;
		frames[i].discriminator = packed.discriminator;
		CY_TRY_ALLOC(cy_objects_printable(objects, cy_text_of(packed.file ?: ""),
						  &frames[i].file));
		// An inlined frame must have a function, whatever a damaged section says.
		if (i + 1 < count && !packed.has_function)
			return NULL;
		if (i + 1 < count)
			CY_TRY(function_of(objects, object, &packed.function, &frames[i].function));
	}
	CY_TRY(cy_objects_unpack_function(objects, object, place, &frames[count - 1].function));
	*ret = (struct cy_source_chain){ frames, count };
	return NULL;
}
