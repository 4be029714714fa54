#include "profile/counting.h"

#include "profile/framer.h"
#include "profile/tally_queue.h"

struct cy_profiler {
	struct cy_visitor visitor;
	struct cy_profile *profile;
	const struct cy_filter *filter;
	struct cy_subject subject;
	uint64_t (*values[CY_MAX_KEYS + 2])(const struct cy_subject *subject); // null ends it
	bool needs_leaf, needs_data, needs_times;
	struct cy_framer framer;
	struct cy_tally_queue cells;
};

CY_INLINE struct cy_error *count_subject(struct cy_profiler *profiler, struct cy_words stack,
					 uint64_t weight)
{
	const struct cy_subject *subject = &profiler->subject;
	size_t length = profiler->profile->stack_at + stack.count;
	uint32_t *words = cy_tally_queue_room(&profiler->cells, length);
	CY_TRY_ALLOC(words);
	words[CY_CELL_EVENT] = (uint32_t)subject->hit->event->index;
	words[CY_CELL_LEAF] =
		profiler->needs_leaf ? cy_framer_leaf(&profiler->framer, subject->hit) : 0;
	words += CY_CELL_VALUES;
	for (size_t i = 0; profiler->values[i]; i++) {
		uint64_t value = profiler->values[i](subject);
		*words++ = (uint32_t)value;
		*words++ = (uint32_t)(value >> 32);
	}
	if (stack.count)
		memcpy(words, stack.items, stack.count * sizeof(*words));
	CY_TRY_ALLOC(cy_tally_queue_add(&profiler->cells, length, weight));
	return NULL;
}

// How far a stack reaches does not depend on which of its frames are hidden.
CY_INLINE bool account_for(struct cy_profiler *profiler, struct cy_pins pins, struct cy_words stack)
{
	struct cy_profile *profile = profiler->profile;
	uint32_t outermost;
	if (CY_UNLIKELY(profiler->framer.only_resolved) && pins.count) {
		outermost = cy_framer_outermost(&profiler->framer, profiler->subject.hit, pins);
		stack = (struct cy_words){ &outermost, 1 };
	}
	return cy_stack_account_add(&profile->stacks, &profile->frames, stack, pins.end);
}

CY_INLINE struct cy_error *count_sample(struct cy_profiler *profiler, uint64_t weight)
{
	struct cy_profile *profile = profiler->profile;
	const struct cy_subject *subject = &profiler->subject;
	struct cy_words stack = { 0 };
	if (profile->options.with_stacks) {
		struct cy_pins pins = cy_replay_pins(subject->replay, subject->hit);
		stack = cy_framer_stack(&profiler->framer, subject->hit, pins);
		CY_TRY_ALLOC(account_for(profiler, pins, stack));
	}
	if (profiler->needs_times)
		CY_TRY(cy_thread_times_add(&profile->times, subject->hit));
	return count_subject(profiler, stack, weight);
}

static struct cy_error *count_branches(struct cy_profiler *profiler, enum cy_verdict verdict,
				       uint64_t *weight)
{
	struct cy_subject *subject = &profiler->subject;
	const struct cy_hit *hit = subject->hit;
	*weight = 0;
	for (size_t i = 0; i < hit->sample.branch_count; i++) {
		const struct cy_branch *branch = &hit->sample.branches[i];
		subject->branch.from = cy_replay_place(subject->replay, hit, branch->from);
		subject->branch.to = cy_replay_place(subject->replay, hit, branch->to);
		subject->branch.flags = branch->flags;
		if (profiler->filter->only_resolved &&
		    !(subject->branch.from.function && subject->branch.to.function))
			continue;
		++*weight;
		if (verdict == CY_KEEP)
			CY_TRY(count_subject(profiler, (struct cy_words){ 0 }, 1));
	}
	return NULL;
}

static struct cy_error *count_hit(struct cy_visitor *visitor, struct cy_replay *replay,
				  const struct cy_hit *hit)
{
	struct cy_profiler *profiler = CY_CONTAINER_OF(visitor, struct cy_profiler, visitor);
	const struct cy_profile_options *options = &profiler->profile->options;
	profiler->subject.hit = hit;
	if (profiler->needs_data)
		profiler->subject.data = cy_replay_data(replay, hit, hit->sample.addr);
	enum cy_verdict verdict = cy_filter_judge_leaf(profiler->filter, replay, hit);
	if (verdict == CY_DROP || (verdict == CY_HIDE && !options->hidden_in_total))
		return NULL;

	uint64_t weight =
		options->kind == CY_PROFILE_MEMORY ? hit->sample.weight ?: 1 : hit->sample.period;
	if (options->kind == CY_PROFILE_BRANCHES)
		CY_TRY(count_branches(profiler, verdict, &weight));
	else if (verdict == CY_KEEP)
		CY_TRY(count_sample(profiler, weight));
	struct cy_profile_event *event =
		cy_profile_event_vec_reach(&profiler->profile->events, hit->event->index);
	CY_TRY_ALLOC(event);
	event->samples++;
	event->weight += weight;
	struct cy_origin *origin = profiler->profile->origins.items;
	cy_origin_cover(origin, hit->sample.time + profiler->subject.time_shift);
	origin->samples++;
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
	for (size_t key = 0; key < profile->options.key_count; key++) {
		size_t at = profile->label_at[key];
		if (!at)
			continue;
		CY_TRY(cy_profile_label(profile, key, cy_cell_value(cell, at), &cell->words[at]));
		cell->words[at + 1] = 0;
	}
	return NULL;
}

struct cy_error *cy_profiler_finish(struct cy_profiler *profiler)
{
	struct cy_profile *profile = profiler->profile;
	struct cy_replay *replay = profiler->subject.replay;
	struct cy_origin *origin = profile->origins.items;
	CY_TRY_ALLOC(cy_tally_queue_flush(&profiler->cells) && !profile->frames.failed);
	cy_frames_forget_replay(&profile->frames);
	cy_thread_times_finish(&profile->times);
	profile->lost_samples = origin->lost_samples = cy_replay_lost_samples(replay);
	// A pipe's header may have grown.
	if (cy_replay_header(replay)->layout == CY_LAYOUT_PIPE)
		CY_TRY(cy_origin_describe(origin, cy_replay_header(replay),
					  &profile->frames.strings));
	CY_TRY(copy_events(profile, cy_replay_header(replay)));
	CY_FOR_EACH(cell, &profile->cells.all)
		CY_TRY(label_cell(profile, *cell));
	return NULL;
}

static uint64_t data_source_of(const struct cy_subject *subject)
{
	return subject->hit->sample.data_src;
}

static void plan_values(struct cy_profiler *profiler, const struct cy_profile_options *options)
{
	size_t count = 0;
	for (size_t key = 0; key < options->key_count; key++) {
		profiler->needs_data |= options->keys[key]->traits & CY_KEY_DATA;
		if (options->keys[key]->value)
			profiler->values[count++] = options->keys[key]->value;
		else
			profiler->needs_leaf = true;
	}
	if (options->with_data_sources)
		profiler->values[count] = data_source_of;
}

struct cy_error *cy_profiler_create(struct cy_profile *profile, struct cy_replay *replay,
				    const struct cy_filter *filter, struct cy_profiler **ret)
{
	const struct cy_profile_options *options = &profile->options;
	struct cy_origin *origin = profile->origins.items;
	CY_TRY(cy_origin_describe(origin, cy_replay_header(replay), &profile->frames.strings));
	CY_TRY_ALLOC(*ret = malloc(sizeof(**ret)));
	**ret = (struct cy_profiler){
		.visitor.sample = count_hit,
		.profile = profile,
		.filter = filter,
		.cells.tallies = &profile->cells,
		.subject = { replay, &profile->frames, .origin = origin,
			     .time_quantum = options->time_quantum,
			     .time_shift = options->wall_clock ? origin->clock_offset : 0 },
		.needs_leaf = options->kind != CY_PROFILE_BRANCHES,
		.needs_times = cy_thread_times_start(&profile->times, cy_replay_header(replay)),
	};
	plan_values(*ret, options);
	CY_TRY_ALLOC(cy_framer_init(&(*ret)->framer, profile, replay, filter->only_resolved));
	if ((*ret)->needs_leaf)
		(*ret)->visitor.memo = &(*ret)->framer.memo;
	return NULL;
}

void cy_profiler_destroy(struct cy_profiler *profiler)
{
	if (!profiler)
		return;
	cy_tally_queue_deinit(&profiler->cells);
	cy_framer_deinit(&profiler->framer);
	free(profiler);
}

struct cy_visitor *cy_profiler_visitor(struct cy_profiler *profiler)
{
	return &profiler->visitor;
}

struct cy_error *cy_profile_count(struct cy_profile *profile, struct cy_replay *replay,
				  const struct cy_filter *filter)
{
	CY_AUTO(cy_profiler) *profiler = NULL;
	CY_TRY(cy_profiler_create(profile, replay, filter, &profiler));
	struct cy_error *err = cy_replay_run(replay, cy_profiler_visitor(profiler));
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	return cy_error_first(cy_profiler_finish(profiler), err);
}

struct cy_error *cy_profile_create(const struct cy_profile_options *options,
				   struct cy_replay *replay, const struct cy_filter *filter,
				   struct cy_profile **ret)
{
	return cy_profile_create_empty(options, "", ret) ?: cy_profile_count(*ret, replay, filter);
}
