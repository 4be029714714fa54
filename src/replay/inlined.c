#include "replay/inlined.h"

#include "replay/state.h"

static struct cy_place_source source_at(struct cy_replay *replay, struct cy_object *object,
					uint64_t offset, struct cy_source_wishes wishes)
{
	struct cy_source_chain chain = { 0 };
	struct cy_error *err = NULL;
	if (wishes.lines && wishes.inlined)
		err = cy_objects_find_source(replay->objects, object, offset, &chain);
	else if (wishes.lines)
		err = cy_objects_find_line(replay->objects, object, offset, &chain);
	else if (wishes.inlined)
		err = cy_objects_find_inlined(replay->objects, object, offset, &chain);
	if (CY_UNLIKELY(err))
		cy_replay_fail(replay, err);
	if (err || !chain.count)
		return (struct cy_place_source){ 0 };
	chain.count--;
	return (struct cy_place_source){ chain, &chain.frames[chain.count] };
}

struct cy_place_source cy_replay_source(struct cy_replay *replay, const struct cy_place *place,
					struct cy_source_wishes wishes)
{
	if (!place->map)
		return (struct cy_place_source){ 0 };
	// The source must be that of the function that is shown, so never step out of that.
	uint64_t offset = cy_place_offset(place);
	uint64_t start = place->function ? place->function->start : 0;
	offset -= place->is_return && offset > start;
	return source_at(replay, place->map->object, offset, wishes);
}

struct cy_text cy_source_file(const struct cy_source_frame *frame, bool full_path)
{
	if (!frame || !frame->line || !frame->file.length)
		return (struct cy_text){ 0 };
	const char *slash = full_path ? NULL : strrchr(frame->file.start, '/');
	return slash ? cy_text_of(slash + 1) : frame->file;
}
