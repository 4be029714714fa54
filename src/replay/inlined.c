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

struct cy_text cy_source_file(const struct cy_source_frame *frame, bool full_path)
{
	if (!frame || !frame->line || !frame->file.length)
		return (struct cy_text){ 0 };
	const char *slash = full_path ? NULL : strrchr(frame->file.start, '/');
	return slash ? cy_text_of(slash + 1) : frame->file;
}

static const size_t plain_size = sizeof(uint64_t) << CY_PLAIN_PLACE_BITS;

void cy_source_finder_deinit(struct cy_source_finder *finder)
{
	cy_pages_free(finder->plain, plain_size);
}

void cy_source_finder_start(struct cy_source_finder *finder, const struct cy_hit *hit,
			    struct cy_stack stack, struct cy_source_wishes wishes)
{
	finder->stack = stack;
	finder->wishes = wishes;
	// Callers that were unwound, or taken from a branch stack, are within their calls already.
	finder->user_returns =
		!hit->sample.user_stack.left && !cy_stack_end_in_misc(hit->misc) &&
		!(hit->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	for (size_t i = 0; finder->plain && i < stack.count; i++)
		__builtin_prefetch(cy_plain_slot(finder, cy_plain_key(finder, i)));
}

// Without the memory for it, nothing is remembered.
static void remember_as_plain(struct cy_source_finder *finder, size_t index)
{
	uint64_t key = cy_plain_key(finder, index);
	finder->plain = finder->plain ?: cy_pages_alloc(plain_size);
	if (finder->plain)
		*cy_plain_slot(finder, key) = key;
}

struct cy_place_source cy_source_finder_ask(struct cy_source_finder *finder, size_t index)
{
	const struct cy_place *place = &finder->stack.items[index];
	if (!place->map)
		return (struct cy_place_source){ 0 };
	// The source must be that of the function that is shown, so never step out of that.
	uint64_t offset = cy_place_offset(place);
	uint64_t start = place->function ? place->function->start : 0;
	offset -= offset > start && cy_is_return_address(finder, index);
	struct cy_place_source source =
		source_at(finder->replay, place->map->object, offset, finder->wishes);
	if (place->function && finder->wishes.inlined && !source.inlined.count)
		remember_as_plain(finder, index);
	return source;
}
