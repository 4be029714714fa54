#include "profile/profile.h"

struct counter {
	struct cy_visitor visitor;
	struct cy_profile *profile;
	const struct cy_filter *filter;
	struct cy_subject subject;
	uint64_t (*values[CY_MAX_KEYS + 2])(const struct cy_subject *subject); // null ends it
	bool needs_leaf, needs_data, needs_times;
	enum cy_frame_key row_key;
	struct cy_source_wishes wishes; // of stacks
	struct cy_source_finder sources;
	struct cy_u32_vec stack, twin;
};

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
	cy_arena_deinit(&profile->arena);
	free(profile);
}

static uint64_t value_of_label(const struct cy_profile *profile, const struct cy_key *key,
			       uint64_t value)
{
	if (!(key->traits & CY_KEY_SYMBOLS))
		return key->traits & CY_KEY_NUMBER ? value : 0;
	struct cy_frame frame = cy_frames_of_spot(&profile->frames, value);
	return frame.function ? cy_hash_mix(cy_hash_string(frame.object), frame.offset) : 0;
}

static struct cy_error *intern_label(struct cy_profile *profile, struct cy_label label,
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
	CY_SCOPED(cy_out) text;
	cy_out_init_memory(&text);
	its->write(&text, &profile->frames, value);
	struct cy_label label = { cy_out_contents(&text), value_of_label(profile, its, value) };
	CY_TRY(cy_out_flush(&text));
	CY_TRY(intern_label(profile, label, ret));
	*number_plus_one = *ret + 1;
	return NULL;
}

CY_INLINE size_t put_stack(struct counter *counter, struct cy_stack stack, uint32_t *words)
{
	size_t depth = 0;
	bool only_resolved = counter->filter->only_resolved;
	for (size_t i = 0; i < stack.count; i++)
		if (stack.items[i].function || !only_resolved)
			words[depth++] = cy_frames_number(counter->subject.frames, &stack.items[i],
							  CY_BY_CALL);
	return depth;
}

CY_INLINE bool push_frame(struct counter *counter, const struct cy_place *place,
			  const struct cy_source_frame *source, bool inlined)
{
	struct cy_profile *profile = counter->profile;
	struct cy_frames *frames = &profile->frames;
	uint32_t for_graph = source || counter->wishes.lines
				     ? cy_frames_in_source(frames, place, source, inlined,
							   profile->options.graph_key)
				     : cy_frames_number(frames, place, CY_BY_CALL);
	if (!profile->has_twin_stacks)
		return cy_u32_vec_push(&counter->stack, for_graph);
	return cy_u32_vec_push(&counter->twin, for_graph) &&
	       cy_u32_vec_push(&counter->stack, cy_frames_in_source(frames, place, source, inlined,
								    counter->row_key));
}

// Leaves the stack's words in the counter.
static struct cy_error *expand_stack(struct counter *counter, struct cy_stack stack)
{
	counter->stack.count = counter->twin.count = 0;
	cy_source_finder_start(&counter->sources, counter->subject.hit, stack, counter->wishes);
	for (size_t i = 0; i < stack.count; i++) {
		const struct cy_place *place = &stack.items[i];
		if (!place->function && counter->filter->only_resolved)
			continue;
		struct cy_place_source source = cy_source_finder_at(&counter->sources, i);
		for (size_t call = 0; call < source.inlined.count; call++)
			CY_TRY_ALLOC(
				push_frame(counter, place, &source.inlined.frames[call], true));
		CY_TRY_ALLOC(push_frame(counter, place, source.own, false));
	}
	CY_FOR_EACH(frame, &counter->twin)
		CY_TRY_ALLOC(cy_u32_vec_push(&counter->stack, *frame));
	return NULL;
}

CY_INLINE uint32_t leaf_frame(const struct counter *counter)
{
	const struct cy_subject *subject = &counter->subject;
	if (CY_LIKELY(counter->row_key == CY_FRAMES_BY_FUNCTION))
		return cy_frames_number(subject->frames, &subject->leaf, CY_BY_FUNCTION);
	struct cy_place_source source = cy_replay_source(
		subject->replay, &subject->leaf, (struct cy_source_wishes){ .lines = true });
	return cy_frames_in_source(subject->frames, &subject->leaf, source.own, false,
				   counter->row_key);
}

CY_INLINE struct cy_error *count_subject(struct counter *counter, struct cy_stack stack,
					 uint64_t weight)
{
	const struct cy_subject *subject = &counter->subject;
	struct cy_tallies *cells = &counter->profile->cells;
	bool expands = stack.count && (counter->wishes.inlined || counter->wishes.lines);
	if (expands)
		CY_TRY(expand_stack(counter, stack));
	size_t depth = expands ? counter->stack.count : stack.count;
	uint32_t *words = cy_tallies_room(cells, counter->profile->stack_at + depth);
	CY_TRY_ALLOC(words);
	words[CY_CELL_EVENT] = (uint32_t)subject->hit->event->index;
	words[CY_CELL_LEAF] = counter->needs_leaf ? leaf_frame(counter) : 0;
	size_t length = CY_CELL_VALUES;
	for (size_t i = 0; counter->values[i]; i++) {
		uint64_t value = counter->values[i](subject);
		words[length++] = (uint32_t)value;
		words[length++] = (uint32_t)(value >> 32);
	}
	if (!expands)
		depth = put_stack(counter, stack, words + length);
	else if (depth)
		memcpy(words + length, counter->stack.items, depth * sizeof(*words));
	CY_TRY_ALLOC(cy_tallies_queue(cells, length + depth, weight));
	return NULL;
}

CY_INLINE struct cy_error *count_sample(struct counter *counter, uint64_t weight)
{
	struct cy_profile *profile = counter->profile;
	struct cy_stack stack = { 0 };
	if (profile->options.with_stacks) {
		stack = cy_replay_stack(counter->subject.replay, counter->subject.hit);
		CY_TRY_ALLOC(cy_stack_account_add(&profile->stacks, stack));
	}
	if (counter->needs_times)
		CY_TRY(cy_thread_times_add(&profile->times, counter->subject.hit));
	return count_subject(counter, stack, weight);
}

static struct cy_error *count_branches(struct counter *counter, enum cy_verdict verdict,
				       uint64_t *weight)
{
	struct cy_subject *subject = &counter->subject;
	const struct cy_hit *hit = subject->hit;
	*weight = 0;
	for (size_t i = 0; i < hit->sample.branch_count; i++) {
		const struct cy_branch *branch = &hit->sample.branches[i];
		subject->branch.from = cy_replay_place(subject->replay, hit, branch->from);
		subject->branch.to = cy_replay_place(subject->replay, hit, branch->to);
		subject->branch.flags = branch->flags;
		if (counter->filter->only_resolved &&
		    !(subject->branch.from.function && subject->branch.to.function))
			continue;
		++*weight;
		if (verdict == CY_KEEP)
			CY_TRY(count_subject(counter, (struct cy_stack){ 0 }, 1));
	}
	return NULL;
}

static struct cy_error *count_hit(struct cy_visitor *visitor, struct cy_replay *replay,
				  const struct cy_hit *hit)
{
	struct counter *counter = CY_CONTAINER_OF(visitor, struct counter, visitor);
	const struct cy_profile_options *options = &counter->profile->options;
	counter->subject.hit = hit;
	cy_replay_find_leaf(replay, hit, &counter->subject.leaf);
	if (counter->needs_data)
		counter->subject.data = cy_replay_data(replay, hit, hit->sample.addr);
	enum cy_verdict verdict = cy_filter_judge(counter->filter, hit, &counter->subject.leaf);
	if (verdict == CY_DROP || (verdict == CY_HIDE && !options->hidden_in_total))
		return NULL;

	uint64_t weight =
		options->kind == CY_PROFILE_MEMORY ? hit->sample.weight ?: 1 : hit->sample.period;
	if (options->kind == CY_PROFILE_BRANCHES)
		CY_TRY(count_branches(counter, verdict, &weight));
	else if (verdict == CY_KEEP)
		CY_TRY(count_sample(counter, weight));
	struct cy_profile_event *event =
		cy_profile_event_vec_reach(&counter->profile->events, hit->event->index);
	CY_TRY_ALLOC(event);
	event->samples++;
	event->weight += weight;
	return NULL;
}

static struct cy_error *copy_events(struct cy_profile *profile, const struct cy_header *header)
{
	CY_FOR_EACH(recorded, &header->events) {
		struct cy_profile_event *event =
			cy_profile_event_vec_reach(&profile->events, (*recorded)->index);
		CY_TRY_ALLOC(event &&
			     (event->name = cy_arena_strdup(&profile->arena, (*recorded)->name)));
		event->group_size = (*recorded)->group_size;
		if ((*recorded)->group_name)
			CY_TRY_ALLOC(event->group_name = cy_arena_strdup(&profile->arena,
									 (*recorded)->group_name));
	}
	return NULL;
}

// Values may point into the replay, and a thread's last name is known only now.
static struct cy_error *label_cell(struct cy_profile *profile, struct cy_tally *cell)
{
	size_t at = CY_CELL_VALUES;
	for (size_t key = 0; key < profile->options.key_count; key++) {
		if (!profile->options.keys[key]->value)
			continue;
		CY_TRY(cy_profile_label(profile, key, cy_cell_value(cell, at), &cell->words[at]));
		cell->words[at + 1] = 0;
		at += 2;
	}
	return NULL;
}

static struct cy_error *detach(struct cy_profile *profile, struct cy_replay *replay)
{
	CY_TRY_ALLOC(cy_tallies_flush(&profile->cells) && !profile->frames.failed);
	cy_frames_forget_replay(&profile->frames);
	cy_thread_times_finish(&profile->times);
	profile->lost_samples = cy_replay_lost_samples(replay);
	CY_TRY(copy_events(profile, cy_replay_header(replay)));
	CY_FOR_EACH(cell, &profile->cells.all)
		CY_TRY(label_cell(profile, *cell));
	return NULL;
}

static uint64_t data_source_of(const struct cy_subject *subject)
{
	return subject->hit->sample.data_src;
}

static void plan_source(struct counter *counter)
{
	struct cy_profile *profile = counter->profile;
	const struct cy_profile_options *options = &profile->options;
	for (size_t key = 0; key < options->key_count; key++)
		if (options->keys[key]->traits & CY_KEY_LINES)
			counter->row_key = CY_FRAMES_BY_LINE;
	profile->has_twin_stacks =
		counter->row_key != CY_FRAMES_BY_FUNCTION && counter->row_key != options->graph_key;
	profile->frames.full_paths = options->full_source_paths;
	counter->wishes = (struct cy_source_wishes){
		.inlined = options->with_inlined,
		.lines = counter->row_key != CY_FRAMES_BY_FUNCTION ||
			 options->graph_key != CY_FRAMES_BY_FUNCTION,
	};
}

struct cy_error *cy_profile_create(const struct cy_profile_options *options,
				   struct cy_replay *replay, const struct cy_filter *filter,
				   struct cy_profile **ret)
{
	struct cy_profile *profile = *ret = calloc(1, sizeof(*profile));
	CY_TRY_ALLOC(profile);
	profile->options = *options;
	CY_TRY(cy_frames_init(&profile->frames));

	struct counter counter = {
		.visitor.sample = count_hit,
		.profile = profile,
		.filter = filter,
		.sources.replay = replay,
		.subject = { replay, &profile->frames, .time_quantum = options->time_quantum },
		.needs_leaf = options->kind != CY_PROFILE_BRANCHES,
		.needs_times = cy_thread_times_start(&profile->times, cy_replay_header(replay)),
	};
	plan_source(&counter);
	size_t value_count = 0;
	for (size_t key = 0; key < options->key_count; key++) {
		counter.needs_data |= options->keys[key]->traits & CY_KEY_DATA;
		if (options->keys[key]->value)
			counter.values[value_count++] = options->keys[key]->value;
		else
			counter.needs_leaf = true;
	}
	profile->data_source_at = CY_CELL_VALUES + 2 * value_count;
	if (options->with_data_sources)
		counter.values[value_count++] = data_source_of;
	profile->stack_at = CY_CELL_VALUES + 2 * value_count;

	struct cy_error *err = cy_replay_run(replay, &counter.visitor);
	cy_source_finder_deinit(&counter.sources);
	cy_u32_vec_deinit(&counter.stack);
	cy_u32_vec_deinit(&counter.twin);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	return cy_error_first(detach(profile, replay), err);
}
