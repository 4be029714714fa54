#include "profile/entries.h"

static const char *intern(struct cy_frames *frames, struct cy_text text)
{
	if (!text.length)
		return NULL;
	const char *interned = cy_strings_intern_printable(&frames->strings, text);
	frames->failed |= !interned;
	return interned;
}

static uint32_t number_of(struct cy_frames *frames, const struct cy_named_frame *named)
{
	struct cy_frame frame = { .object = intern(frames, named->object),
				  .function = intern(frames, named->function),
				  .mode = named->mode };
	if (frame.function) {
		frame.function_length = (uint32_t)strlen(frame.function);
		frame.inlined = named->inlined;
	} else {
		frame.offset = named->offset;
	}
	if (frame.object)
		frame.binary = cy_frames_add_binary(
			frames, (struct cy_binary){ frame.object, frame.object,
						    .kind = named->mode == CY_MODE_KERNEL
								    ? CY_OBJECT_KERNEL
								    : CY_OBJECT_FILE });
	return cy_frames_add(frames, frame);
}

// A leaf is always a real function, if the stack has any.
static const struct cy_named_frame *leaf_of(const struct cy_entry *entry)
{
	static const struct cy_named_frame nowhere = { .mode = CY_MODE_USER };
	for (size_t i = 0; i < entry->frame_count; i++)
		if (!entry->frames[i].inlined)
			return &entry->frames[i];
	return entry->frame_count ? entry->frames : &nowhere;
}

static enum cy_verdict judge(const struct cy_filter *filter, const struct cy_entry *entry)
{
	const struct cy_named_frame *leaf = leaf_of(entry);
	struct cy_thread thread = { entry->pid, entry->tid, entry->comm };
	struct cy_hit hit = { .thread = &thread, .sample.time = entry->time };
	struct cy_object object = { .path = leaf->object, .name = leaf->object };
	struct cy_map map = { .object = &object };
	struct cy_function function = { .name = leaf->function };
	struct cy_place place = { .map = leaf->object.length ? &map : NULL,
				  .function = leaf->function.length ? &function : NULL };
	return cy_filter_judge(filter, &hit, &place);
}

static struct cy_error *find_event(struct cy_profile *profile, struct cy_text name, uint32_t *ret)
{
	const char *interned = cy_strings_intern_printable(
		&profile->frames.strings, name.length ? name : cy_text_of("samples"));
	CY_TRY_ALLOC(interned);
	for (*ret = 0; *ret < profile->events.count; ++*ret)
		if (profile->events.items[*ret].name == interned)
			return NULL;
	if (*ret == CY_MAX_EVENTS)
		return cy_error_new("there are more than %d events", CY_MAX_EVENTS);
	CY_TRY_ALLOC(cy_profile_event_vec_push(
		&profile->events, (struct cy_profile_event){ interned, .group_size = 1 }));
	return NULL;
}

// The key's own writer makes the text, so that it is what a recording would give.
static struct cy_error *find_label(struct cy_profile *profile, size_t index,
				   const struct cy_entry *entry, uint32_t *ret)
{
	const struct cy_key *key = profile->options.keys[index];
	const char *comm = intern(&profile->frames, entry->comm) ?: "[unknown]";
	uint64_t quantum = profile->options.time_quantum;
	if (strcmp(key->name, "time") == 0)
		return cy_profile_label(profile, index, entry->time / quantum * quantum, ret);
	if (strcmp(key->name, "comm") == 0)
		return cy_profile_label(profile, index, (uintptr_t)comm, ret);
	if (strcmp(key->name, "host") == 0)
		return cy_profile_intern_label(
			profile,
			(struct cy_label){
				cy_text_of(intern(&profile->frames, entry->host) ?: "[unknown]") },
			ret);
	if (key->traits & CY_KEY_ORIGIN)
		return cy_profile_label(profile, index, (uintptr_t)profile->origins.items, ret);
	if (strcmp(key->name, "ipc_null") == 0)
		return cy_profile_label(profile, index, 0, ret);
	if (!(key->traits & CY_KEY_THREAD))
		return cy_error_new("imported stacks do not have what the sort key '%s' shows",
				    key->name);
	struct cy_thread thread = { .tid = strcmp(key->name, "tgid") == 0 ? entry->pid : entry->tid,
				    .name = cy_text_of(comm) };
	return cy_profile_make_label(profile, key, (uintptr_t)&thread, ret);
}

static size_t put_stack(struct cy_profile *profile, const struct cy_filter *filter,
			const struct cy_entry *entry, uint32_t *words)
{
	size_t depth = 0;
	for (size_t i = 0; profile->options.with_stacks && i < entry->frame_count; i++) {
		const struct cy_named_frame *frame = &entry->frames[i];
		if ((!frame->inlined || profile->options.with_inlined) &&
		    (frame->function.length || !filter->only_resolved))
			words[depth++] = number_of(&profile->frames, frame);
	}
	if (profile->has_twin_stacks)
		memcpy(words + depth, words, depth * sizeof(*words));
	return depth << profile->has_twin_stacks;
}

static struct cy_error *add_cell(struct cy_profile *profile, const struct cy_filter *filter,
				 const struct cy_entry *entry, uint32_t event)
{
	uint32_t *words =
		cy_tallies_room(&profile->cells, profile->stack_at + 2 * entry->frame_count);
	CY_TRY_ALLOC(words);
	memset(words, 0, profile->stack_at * sizeof(*words));
	words[CY_CELL_EVENT] = event;
	words[CY_CELL_LEAF] = number_of(&profile->frames, leaf_of(entry));
	for (size_t key = 0; key < profile->options.key_count; key++)
		if (profile->options.keys[key]->value)
			CY_TRY(find_label(profile, key, entry, &words[profile->label_at[key]]));
	size_t length =
		profile->stack_at + put_stack(profile, filter, entry, words + profile->stack_at);
	struct cy_tally *cell = cy_tallies_at(&profile->cells, (struct cy_words){ words, length });
	CY_TRY_ALLOC(cell && !profile->frames.failed);
	cell->samples += entry->samples;
	cell->weight += entry->weight;
	return NULL;
}

// The origin has a host only while all its entries have the same.
static void note_in_origin(struct cy_profile *profile, const struct cy_entry *entry)
{
	struct cy_origin *origin = profile->origins.items;
	if (!origin->samples)
		origin->host = intern(&profile->frames, entry->host) ?: "";
	else if (*origin->host && !cy_text_is(entry->host, origin->host))
		origin->host = "";
	cy_origin_cover(origin, entry->time);
	origin->samples += entry->samples;
}

struct cy_error *cy_profile_add(struct cy_profile *profile, const struct cy_filter *filter,
				const struct cy_entry *entry)
{
	enum cy_verdict verdict = judge(filter, entry);
	if (!entry->samples || verdict == CY_DROP ||
	    (verdict == CY_HIDE && !profile->options.hidden_in_total))
		return NULL;
	uint32_t number;
	CY_TRY(find_event(profile, entry->event, &number));
	struct cy_profile_event *event = &profile->events.items[number];
	if (event->samples + entry->samples < entry->samples ||
	    event->weight + entry->weight < entry->weight)
		return cy_error_new("the figures of %s add up to more than 64 bits hold",
				    event->name);
	if (verdict == CY_KEEP)
		CY_TRY(add_cell(profile, filter, entry, number));
	event->samples += entry->samples;
	event->weight += entry->weight;
	note_in_origin(profile, entry);
	return NULL;
}
