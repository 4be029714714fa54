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
		replay->failure = cy_error_first(replay->failure, err);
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
	return source_at(replay, place->map->object, cy_place_offset(place), wishes);
}

// The first place of each mode is where that was interrupted. Of the user's others, those that were
// unwound or taken from a branch stack are within their calls already.
static bool is_return_address(const struct cy_hit *hit, struct cy_stack stack, size_t index)
{
	enum cy_mode mode = stack.items[index].mode;
	if (!index || stack.items[index - 1].mode != mode)
		return false;
	return mode != CY_MODE_USER ||
	       !(hit->sample.user_stack.left || cy_stack_end_in_misc(hit->misc) ||
		 hit->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

struct cy_place_source cy_replay_source_in_stack(struct cy_replay *replay, const struct cy_hit *hit,
						 struct cy_stack stack, size_t index,
						 struct cy_source_wishes wishes)
{
	const struct cy_place *place = &stack.items[index];
	if (!place->map)
		return (struct cy_place_source){ 0 };
	// The source must be that of the function that is shown, so never step out of that.
	uint64_t offset = cy_place_offset(place);
	uint64_t start = place->function ? place->function->start : 0;
	offset -= offset > start && is_return_address(hit, stack, index);
	return source_at(replay, place->map->object, offset, wishes);
}

struct cy_text cy_source_file(const struct cy_source_frame *frame, bool full_path)
{
	if (!frame || !frame->line || !frame->file.length)
		return (struct cy_text){ 0 };
	const char *slash = full_path ? NULL : strrchr(frame->file.start, '/');
	return slash ? cy_text_of(slash + 1) : frame->file;
}
