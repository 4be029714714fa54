#include "profile/merge.h"

// What the numbers of a part become in the whole.
struct translation {
	struct cy_merger *merger;
	struct cy_profile *whole;
	const struct cy_profile *part;
	struct cy_u32_vec events, binaries, lines, frames;
	struct cy_u32_vec labels[CY_MAX_KEYS]; // plus 1
	struct cy_u64_map moved_functions;     // the new frame, by the old identity
	size_t origins_before;
	// Which are used, by number, if only those are wanted.
	struct cy_u32_vec used_frames, used_binaries, used_lines;
};

void cy_merger_deinit(struct cy_merger *merger)
{
	cy_frame_map_deinit(&merger->firsts);
}

static const char *adopt(struct cy_frames *frames, const char *text)
{
	const char *copy = text ? cy_strings_intern(&frames->strings, cy_text_of(text)) : NULL;
	frames->failed |= text && !copy;
	return copy;
}

// A recording may have one name twice; its second is then the whole's second.
static size_t match_event(const struct translation *to, size_t index)
{
	const struct cy_profile_event *events = to->part->events.items;
	size_t earlier = 0, at = 0;
	for (size_t i = 0; i < index; i++)
		earlier += strcmp(events[i].name, events[index].name) == 0;
	for (; at < to->whole->events.count; at++)
		if (strcmp(to->whole->events.items[at].name, events[index].name) == 0 && !earlier--)
			break;
	return at;
}

// Members follow their leader, so a group stays one only if all of it is new.
static void merge_groups(struct translation *to, size_t known)
{
	struct cy_profile *whole = to->whole;
	for (size_t first = 0; first < to->events.count; first++) {
		const struct cy_profile_event *leader = &to->part->events.items[first];
		bool is_new = leader->group_size;
		for (size_t i = 0; i < leader->group_size; i++)
			is_new &= to->events.items[first + i] >= known;
		if (!is_new)
			continue;
		struct cy_profile_event *group = &whole->events.items[to->events.items[first]];
		group->group_name = adopt(&whole->frames, leader->group_name);
		for (size_t i = 0; i < leader->group_size; i++)
			group[i].group_size = leader[i].group_size;
	}
}

static struct cy_error *merge_events(struct translation *to)
{
	struct cy_profile *whole = to->whole;
	size_t known = whole->events.count;
	CY_FOR_EACH(event, &to->part->events) {
		size_t at = match_event(to, to->events.count);
		struct cy_profile_event *sum = cy_profile_event_vec_reach(&whole->events, at);
		CY_TRY_ALLOC(sum && cy_u32_vec_push(&to->events, (uint32_t)at));
		if (at >= known)
			*sum = (struct cy_profile_event){ adopt(&whole->frames, event->name),
							  .group_size = 1 };
		CY_TRY_ALLOC(sum->name);
		// No cell has more than its event, so those cannot wrap either.
		if (__builtin_add_overflow(sum->samples, event->samples, &sum->samples) ||
		    __builtin_add_overflow(sum->weight, event->weight, &sum->weight))
			return cy_error_new(
				"with %s, the counts of %s add up to more than 64 bits hold",
				to->part->origins.items->path, event->name);
	}
	merge_groups(to, known);
	return NULL;
}

static struct cy_error *find_used(struct translation *to)
{
	const struct cy_frames *frames = &to->part->frames;
	CY_TRY_ALLOC(cy_u32_vec_extend(&to->used_frames, frames->all.count) &&
		     cy_u32_vec_extend(&to->used_binaries, frames->binaries.count) &&
		     cy_u32_vec_extend(&to->used_lines, frames->lines.count));
	CY_FOR_EACH(each, &to->part->cells.all) {
		const struct cy_tally *cell = *each;
		if (!cell->samples)
			continue;
		to->used_frames.items[cell->words[CY_CELL_LEAF]] = true;
		for (size_t at = to->part->stack_at; at < cell->length; at++)
			to->used_frames.items[cell->words[at]] = true;
	}
	for (size_t number = 0; number < frames->all.count; number++) {
		const struct cy_frame *frame = &frames->all.items[number];
		to->used_binaries.items[frame->binary] |= to->used_frames.items[number];
		to->used_lines.items[frame->line] |= to->used_frames.items[number];
	}
	return NULL;
}

static bool is_wanted(const struct cy_u32_vec *used, size_t number)
{
	return !used->count || used->items[number];
}

static struct cy_error *merge_binaries_and_lines(struct translation *to)
{
	struct cy_frames *frames = &to->whole->frames;
	CY_FOR_EACH(known, &to->part->frames.binaries) {
		struct cy_binary binary = is_wanted(&to->used_binaries, to->binaries.count)
						  ? *known
						  : (struct cy_binary){ 0 };
		binary.name = adopt(frames, binary.name);
		binary.path = adopt(frames, binary.path);
		CY_TRY_ALLOC(cy_u32_vec_push(
			&to->binaries, binary.name ? cy_frames_add_binary(frames, binary) : 0));
	}
	CY_FOR_EACH(line, &to->part->frames.lines)
		CY_TRY_ALLOC(cy_u32_vec_push(
			&to->lines,
			line->file && is_wanted(&to->used_lines, to->lines.count)
				? cy_frames_add_line(frames, cy_text_of(line->file), line->number)
				: 0));
	return NULL;
}

// What is left of a frame without all that changes with the build of a function, or with where a
// nameless place was loaded.
static struct cy_frame essence_of(struct cy_frame frame)
{
	if (frame.function)
		return (struct cy_frame){ frame.object, frame.function, .mode = frame.mode,
					  .inlined = frame.inlined };
	frame.detail = frame.detail != 0;
	return frame;
}

// Only there does another offset mean another function of the same name.
static bool in_same_layout(const struct cy_frames *frames, const struct cy_frame *a,
			   const struct cy_frame *b)
{
	const struct cy_binary *binary = cy_frame_binary(frames, a);
	return a->binary == b->binary && binary->build_id.size && binary->kind != CY_OBJECT_KERNEL;
}

// Moves a frame to where an earlier part had the same place.
static struct cy_frame settle(const struct translation *to, struct cy_frame frame)
{
	const struct cy_frames *frames = &to->whole->frames;
	if (frame.inlined) {
		const uint64_t *holder =
			cy_u64_map_find(&to->moved_functions, cy_function_identity(&frame));
		frame.offset = holder ? frames->all.items[*holder].offset : frame.offset;
		return frame;
	}
	const uint32_t *number = cy_frame_map_find(&to->merger->firsts, essence_of(frame));
	if (!number)
		return frame;
	const struct cy_frame *first = &frames->all.items[*number];
	if (!frame.function)
		return *first;
	struct cy_frame start = essence_of(frame);
	start.offset = frame.offset;
	if (!in_same_layout(frames, first, &frame) && !cy_frame_map_find(&frames->numbers, start))
		frame.offset = first->offset;
	return frame;
}

static struct cy_error *merge_frame(struct translation *to, size_t number)
{
	struct cy_frames *frames = &to->whole->frames;
	struct cy_frame frame = to->part->frames.all.items[number];
	frame.object = adopt(frames, frame.object);
	frame.function = adopt(frames, frame.function);
	frame.binary = to->binaries.items[frame.binary];
	frame.line = to->lines.items[frame.line] & CY_MAX_LINES;
	struct cy_frame settled = settle(to, frame);
	to->frames.items[number] = cy_frames_add(frames, settled);
	if (settled.offset != frame.offset && !frame.inlined)
		CY_TRY_ALLOC(cy_u64_map_set(&to->moved_functions, cy_function_identity(&frame),
					    to->frames.items[number]));
	return NULL;
}

static struct cy_error *merge_frames(struct translation *to)
{
	const struct cy_frame_vec *theirs = &to->part->frames.all, *all = &to->whole->frames.all;
	size_t known = all->count;
	CY_TRY_ALLOC(cy_u32_vec_extend(&to->frames, theirs->count));
	// Inlined copies go where the functions that hold them went.
	for (unsigned inlined = 0; inlined <= 1; inlined++)
		for (size_t number = 1; number < theirs->count; number++)
			if (theirs->items[number].inlined == inlined &&
			    is_wanted(&to->used_frames, number))
				CY_TRY(merge_frame(to, number));
	// Only now, so that the part's own namesakes have stayed apart.
	for (size_t number = known; number < all->count; number++) {
		uint32_t *first =
			cy_frame_map_at(&to->merger->firsts, essence_of(all->items[number]));
		CY_TRY_ALLOC(first);
		*first = *first ?: (uint32_t)number;
	}
	return NULL;
}

static struct cy_error *translate_label(struct translation *to, size_t key, uint32_t *number)
{
	uint32_t *known = cy_u32_vec_reach(&to->labels[key], *number);
	CY_TRY_ALLOC(known);
	if (*known) {
		*number = *known - 1;
		return NULL;
	}
	struct cy_label label = to->part->labels.items[*number];
	unsigned traits = to->whole->options.keys[key]->traits;
	const uint64_t *moved =
		traits & CY_KEY_SYMBOLS ? cy_u64_map_find(&to->moved_functions, label.value) : NULL;
	if (moved)
		label.value = cy_function_identity(&to->whole->frames.all.items[*moved]);
	if (traits & CY_KEY_ORIGIN)
		label.value += to->origins_before;
	CY_TRY(cy_profile_intern_label(to->whole, label, number));
	*known = *number + 1;
	return NULL;
}

static struct cy_error *merge_cell(struct translation *to, const struct cy_tally *cell)
{
	struct cy_profile *whole = to->whole;
	uint32_t *words = cy_tallies_room(&whole->cells, cell->length);
	CY_TRY_ALLOC(words);
	memcpy(words, cell->words, whole->stack_at * sizeof(*words));
	words[CY_CELL_EVENT] = to->events.items[words[CY_CELL_EVENT]];
	words[CY_CELL_LEAF] = to->frames.items[words[CY_CELL_LEAF]];
	for (size_t key = 0; key < whole->options.key_count; key++)
		if (whole->options.keys[key]->value)
			CY_TRY(translate_label(to, key, &words[whole->label_at[key]]));
	for (size_t at = whole->stack_at; at < cell->length; at++)
		words[at] = to->frames.items[cell->words[at]];
	struct cy_tally *sum =
		cy_tallies_at(&whole->cells, (struct cy_words){ words, cell->length });
	CY_TRY_ALLOC(sum);
	sum->samples += cell->samples;
	sum->weight += cell->weight;
	return NULL;
}

static struct cy_error *merge(struct translation *to)
{
	struct cy_profile *whole = to->whole;
	const struct cy_profile *part = to->part;
	CY_FOR_EACH(origin, &part->origins)
		CY_TRY(cy_profile_add_origin(whole, *origin));
	whole->lost_samples += part->lost_samples;
	cy_stack_account_merge(&whole->stacks, &part->stacks);
	CY_TRY(cy_thread_times_merge(&whole->times, &part->times, part->origins.items->host));
	CY_TRY(merge_events(to));
	if (to->merger->only_sampled)
		CY_TRY(find_used(to));
	CY_TRY(merge_binaries_and_lines(to));
	CY_TRY(merge_frames(to));
	CY_TRY_ALLOC(!whole->frames.failed);
	CY_FOR_EACH(cell, &part->cells.all)
		if ((*cell)->samples || !to->merger->only_sampled)
			CY_TRY(merge_cell(to, *cell));
	return NULL;
}

struct cy_error *cy_merger_add(struct cy_merger *merger, const struct cy_profile *part)
{
	struct translation to = { merger, merger->whole, part,
				  .origins_before = merger->whole->origins.count };
	struct cy_error *err = merge(&to);
	cy_u32_vec_deinit(&to.events);
	cy_u32_vec_deinit(&to.binaries);
	cy_u32_vec_deinit(&to.lines);
	cy_u32_vec_deinit(&to.frames);
	cy_u32_vec_deinit(&to.used_frames);
	cy_u32_vec_deinit(&to.used_binaries);
	cy_u32_vec_deinit(&to.used_lines);
	for (size_t key = 0; key < CY_MAX_KEYS; key++)
		cy_u32_vec_deinit(&to.labels[key]);
	cy_u64_map_deinit(&to.moved_functions);
	return err;
}
