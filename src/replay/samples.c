// From sample records to hits. Most give one hit at once. One that reads a group of counters gives
// a hit for each that moved, and one whose user call chain was deferred waits until that arrives.
#include "replay/jit.h"
#include "replay/state.h"

CY_INLINE struct cy_error *visit(struct cy_replay *replay, const struct cy_hit *hit)
{
	return replay->visitor->sample(replay->visitor, replay, hit);
}

static struct cy_error *visit_readings(struct cy_replay *replay, const struct cy_hit *hit)
{
	struct cy_hit member = *hit;
	for (size_t i = 0; i < hit->sample.readings.count; i++) {
		uint64_t value = cy_sample_reading(&hit->sample, i, &member.sample.id);
		member.event = cy_header_event_by_id(replay->header, member.sample.id);
		if (!member.event && !i)
			member.event = hit->event;
		if (!member.event)
			continue;
		struct cy_counter_key counter = { member.sample.id, member.event->attr.inherit
									    ? hit->sample.tid
									    : 0 };
		uint64_t *last = cy_counter_map_at(&replay->last_readings, counter);
		CY_TRY_ALLOC(last);
		member.sample.period = value - *last;
		*last = value;
		if (member.sample.period)
			CY_TRY(visit(replay, &member));
	}
	return NULL;
}

CY_INLINE struct cy_error *deliver(struct cy_replay *replay, struct cy_hit *hit)
{
	if (CY_UNLIKELY(hit->sample.time >= replay->jit_due))
		CY_TRY(cy_replay_advance_jit(replay, hit->sample.time));
	hit->thread = cy_tasks_thread(&replay->tasks, hit->sample.pid, hit->sample.tid);
	CY_TRY_ALLOC(hit->thread);
	hit->leaf = cy_replay_pin(replay, hit, hit->mode, CY_PIN_ALONE, hit->sample.ip);
	return CY_UNLIKELY(hit->sample.readings.count) ? visit_readings(replay, hit)
						       : visit(replay, hit);
}

static struct cy_error *add_hits_for_new_events(struct cy_replay *replay)
{
	while (replay->hits.count < replay->header->events.count) {
		struct cy_hit hit = { .event = replay->header->events.items[replay->hits.count] };
		cy_sample_init(&hit.sample, &hit.event->attr);
		CY_TRY_ALLOC(cy_hit_vec_push(&replay->hits, hit));
	}
	return NULL;
}

// Sets *ret to null for a record that cannot be understood, and counts it.
CY_INLINE struct cy_error *decode(struct cy_replay *replay, const struct cy_record *record,
				  struct cy_hit **ret)
{
	*ret = NULL;
	const struct cy_event *event = cy_header_event_of(replay->header, record);
	if (CY_UNLIKELY(!event)) {
		replay->ownerless++;
		return NULL;
	}
	if (CY_UNLIKELY(event->index >= replay->hits.count))
		CY_TRY(add_hits_for_new_events(replay));
	struct cy_hit *hit = &replay->hits.items[event->index];
	hit->misc = record->misc;
	hit->mode = cy_record_mode(record);
	if (CY_LIKELY(cy_sample_decode(&hit->sample, &event->attr, record, &replay->scratch)))
		*ret = hit;
	else
		replay->malformed++;
	return NULL;
}

// Such a chain ends in a marker and a cookie.
CY_INLINE bool is_deferred(const struct cy_sample *sample)
{
	return sample->chain_length >= 2 &&
	       sample->chain[sample->chain_length - 2] == CY_CONTEXT_USER_DEFERRED;
}

static struct cy_error *hold(struct cy_replay *replay, const struct cy_record *record, int32_t tid)
{
	struct cy_held_vec *held = cy_held_map_at(&replay->held, tid);
	CY_AUTO_FREE void *copy = malloc(record->size);
	CY_TRY_ALLOC(held && copy && cy_held_vec_push(held, copy));
	memcpy(CY_STEAL(copy), record->body.at - CY_RECORD_HEADER_SIZE, record->size);
	return NULL;
}

struct cy_error *cy_replay_take_sample(struct cy_replay *replay, const struct cy_record *record)
{
	struct cy_hit *hit;
	CY_TRY(decode(replay, record, &hit));
	if (!hit)
		return NULL;
	if (CY_UNLIKELY(is_deferred(&hit->sample)))
		return hold(replay, record, hit->sample.tid);
	return deliver(replay, hit);
}

// Puts the addresses in the cookie's place if they are the ones promised, and else nothing.
static struct cy_error *complete(struct cy_replay *replay, const void *held, uint64_t cookie,
				 struct cy_cursor addresses)
{
	struct cy_record record = cy_record_at(held, replay->header->swapped);
	struct cy_hit *hit;
	CY_TRY(decode(replay, &record, &hit));
	if (!hit || !is_deferred(&hit->sample))
		return NULL;
	struct cy_sample *sample = &hit->sample;
	if (sample->chain[--sample->chain_length] != cookie)
		return deliver(replay, hit);
	struct cy_u64_vec *chain = &replay->joined_chain;
	CY_TRY_ALLOC(cy_u64_vec_reserve(chain, sample->chain_length + addresses.left / 8));
	memcpy(chain->items, sample->chain, sample->chain_length * sizeof(uint64_t));
	while (addresses.left)
		chain->items[sample->chain_length++] = cy_cursor_u64(&addresses);
	sample->chain = chain->items;
	return deliver(replay, hit);
}

static void drop(struct cy_held_vec *held)
{
	CY_FOR_EACH(record, held)
		free(*record);
	cy_held_vec_deinit(held);
}

struct cy_error *cy_replay_take_deferred_chain(struct cy_replay *replay,
					       const struct cy_record *record, int32_t tid)
{
	struct cy_cursor body = record->body;
	uint64_t cookie = cy_cursor_u64(&body), count = cy_cursor_u64(&body);
	struct cy_cursor addresses = cy_cursor_split(&body, CY_MIN(count, body.left) * 8);
	replay->malformed += body.failed;
	struct cy_held_vec *held = cy_held_map_find(&replay->held, tid);
	if (!held)
		return NULL;
	CY_FOR_EACH(sample, held)
		CY_TRY(complete(replay, *sample, cookie, addresses));
	drop(held);
	cy_held_map_remove(&replay->held, tid);
	return NULL;
}

struct cy_error *cy_replay_release_held(struct cy_replay *replay)
{
	CY_MAP_FOR_EACH(thread, &replay->held)
		CY_FOR_EACH(sample, &thread->value)
			CY_TRY(complete(replay, *sample, 0, (struct cy_cursor){ 0 }));
	cy_replay_drop_held(replay);
	return NULL;
}

void cy_replay_drop_held(struct cy_replay *replay)
{
	CY_MAP_FOR_EACH(thread, &replay->held)
		drop(&thread->value);
	cy_held_map_deinit(&replay->held);
}
