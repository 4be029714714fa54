#include <inttypes.h>

#include "replay/foresight.h"
#include "replay/jit.h"
#include "replay/state.h"
#include "replay/trace.h"
#include "replay/unwinding.h"
#include "symbols/packed.h"

enum {
	DEFAULT_MAX_STACK = 127
};

static const size_t known_places_size = sizeof(struct cy_known_pair) << CY_KNOWN_PAIR_BITS;

struct cy_error *cy_replay_create(struct cy_source *source, const struct cy_replay_options *options,
				  struct cy_replay **ret)
{
	CY_AUTO(cy_replay) *replay = calloc(1, sizeof(*replay));
	CY_TRY_ALLOC(replay);
	replay->source = source;
	replay->header = source->header;
	replay->options = *options;
	replay->options.max_stack = options->max_stack ?: DEFAULT_MAX_STACK;
	replay->kernel.generation = ++replay->tasks.generations;
	CY_TRY_ALLOC(replay->known_places = cy_pages_alloc(known_places_size));
	struct cy_text release = cy_header_text(replay->header, CY_FEATURE_OSRELEASE);
	if (release.length)
		CY_TRY_ALLOC(replay->options.symbols.kernel_release =
				     cy_arena_copy(&replay->arena, release.start, release.length));
	CY_TRY(cy_packed_create(replay->header->features[CY_PACKED_FEATURE], options->warnings,
				&replay->packed));
	replay->options.symbols.packed = replay->packed;
	CY_TRY(cy_objects_create(&replay->options.symbols, &replay->objects));
	CY_TRY(cy_trace_create(replay, &replay->trace));
	*ret = CY_STEAL(replay);
	return NULL;
}

void cy_replay_destroy(struct cy_replay *replay)
{
	if (!replay)
		return;
	cy_trace_destroy(replay->trace);
	cy_unwinding_destroy(replay->unwinding);
	cy_jit_logs_destroy(replay->jit);
	cy_replay_drop_held(replay);
	cy_u64_vec_deinit(&replay->joined_chain);
	cy_counter_map_deinit(&replay->last_readings);
	cy_hit_vec_deinit(&replay->hits);
	cy_pin_vec_deinit(&replay->pins);
	cy_place_vec_deinit(&replay->stack);
	cy_pages_free(replay->known_places, known_places_size);
	cy_space_deinit(&replay->kernel);
	cy_tasks_deinit(&replay->tasks);
	cy_text_map_deinit(&replay->build_id_by_path);
	cy_objects_destroy(replay->objects);
	cy_packed_destroy(replay->packed);
	cy_error_destroy(replay->failure);
	cy_arena_deinit(&replay->arena);
	free(replay);
}

const struct cy_header *cy_replay_header(const struct cy_replay *replay)
{
	return replay->header;
}

// Newer recorders count each loss twice: as it happens, and for each event at the end.
uint64_t cy_replay_lost_samples(const struct cy_replay *replay)
{
	return replay->lost_samples ?: replay->lost_records;
}

const struct cy_thread *cy_replay_thread(const struct cy_replay *replay, int32_t tid)
{
	struct cy_thread **thread = cy_thread_map_find(&replay->tasks.by_tid, tid);
	return thread ? *thread : NULL;
}

static struct cy_error *count_malformed(struct cy_replay *replay)
{
	replay->malformed++;
	return NULL;
}

static struct cy_error *take_comm(struct cy_replay *replay, const struct cy_comm_record *comm,
				  bool by_exec)
{
	CY_TRY(cy_tasks_rename(&replay->tasks, comm));
	if (!by_exec)
		return NULL;
	struct cy_space *space = cy_replay_thread(replay, comm->tid)->space;
	cy_replay_forget_jit(replay, space);
	if (replay->options.is_endless) {
		space->maps.count = 0;
		space->generation = ++replay->tasks.generations;
	}
	return NULL;
}

static struct cy_error *apply(struct cy_replay *replay, const struct cy_record *record,
			      const struct cy_sample *trailer)
{
	union {
		struct cy_mmap_record mmap;
		struct cy_comm_record comm;
		struct cy_task_record task;
		struct cy_ksymbol_record ksymbol;
	} as;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!cy_mmap_decode(record, &as.mmap))
			return count_malformed(replay);
		return cy_replay_add_mapping(replay, &as.mmap, cy_record_mode(record),
					     trailer->time);
	case PERF_RECORD_COMM:
		if (!cy_comm_decode(record, &as.comm))
			return count_malformed(replay);
		return take_comm(replay, &as.comm, record->misc & PERF_RECORD_MISC_COMM_EXEC);
	case PERF_RECORD_FORK:
		if (!cy_task_decode(record, &as.task))
			return count_malformed(replay);
		return cy_tasks_fork(&replay->tasks, &as.task,
				     record->misc & PERF_RECORD_MISC_FORK_EXEC);
	case PERF_RECORD_KSYMBOL:
		if (!cy_ksymbol_decode(record, &as.ksymbol))
			return count_malformed(replay);
		return cy_replay_add_ksymbol(replay, &as.ksymbol);
	case PERF_RECORD_LOST:
		replay->lost_records += cy_record_lost_count(record);
		return NULL;
	case PERF_RECORD_LOST_SAMPLES:
		replay->lost_samples += cy_record_lost_count(record);
		return NULL;
	case CY_RECORD_CALLCHAIN_DEFERRED:
		return cy_replay_take_deferred_chain(replay, record, trailer->tid);
	default:
		return NULL;
	}
}

static struct cy_error *take_kernels_record(struct cy_replay *replay,
					    const struct cy_record *record)
{
	const struct cy_header *header = replay->header;
	struct cy_hit hit = {
		.event = cy_header_event_of(header, record) ?: header->events.items[0],
		.mode = cy_record_mode(record),
		.misc = record->misc,
	};
	cy_sample_init(&hit.sample, &hit.event->attr);
	cy_sample_decode_trailer(&hit.sample, &hit.event->attr, record);
	CY_TRY(apply(replay, record, &hit.sample));
	if (!replay->visitor->record)
		return NULL;
	CY_TRY_ALLOC(hit.thread = cy_tasks_thread(&replay->tasks, hit.sample.pid, hit.sample.tid));
	return replay->visitor->record(replay->visitor, replay, record, &hit);
}

static struct cy_error *take_other_record(struct cy_replay *replay, const struct cy_record *record)
{
	if (record->type < CY_RECORD_FIRST_OF_RECORDER)
		return take_kernels_record(replay, record);
	replay->has_traces |= record->type == CY_RECORD_AUXTRACE;
	struct cy_visitor *visitor = replay->visitor;
	return visitor->record ? visitor->record(visitor, replay, record, NULL) : NULL;
}

// It is compiled twice, so that recordings without a trace pay nothing for those with one.
CY_INLINE struct cy_error *take_batch(struct cy_replay *replay, const struct cy_batch *batch,
				      bool with_trace)
{
	const struct cy_foresight foresight = cy_foresight_of(replay, batch);
	for (size_t i = 0; i < batch->count; i++) {
		cy_foresee(&foresight, i);
		struct cy_record record;
		cy_record_init(&record, batch->items[i], replay->header->swapped);
		if (with_trace)
			CY_TRY(cy_trace_advance(replay->trace, &record));
		if (CY_UNLIKELY(record.type != PERF_RECORD_SAMPLE))
			CY_TRY(take_other_record(replay, &record));
		else if (replay->visitor->sample)
			CY_TRY(cy_replay_take_sample(replay, &record));
	}
	return CY_STEAL(replay->failure);
}

static struct cy_error *take_all(struct cy_replay *replay)
{
	const struct cy_replay_options *options = &replay->options;
	for (;;) {
		struct cy_batch batch;
		CY_TRY(replay->source->next(replay->source, &batch));
		if (!batch.count)
			return NULL;
		CY_TRY(cy_replay_refresh_jit(replay));
		CY_TRY(replay->trace ? take_batch(replay, &batch, true)
				     : take_batch(replay, &batch, false));
		if (options->progress)
			options->progress(batch.bytes_done, batch.bytes_total);
	}
}

static void warn_of_gaps(const struct cy_replay *replay)
{
	struct cy_warnings *warnings = replay->options.warnings;
	if (cy_replay_lost_samples(replay))
		cy_warn(warnings,
			"%" PRIu64
			" samples were lost while recording; a larger buffer (-m) or a lower rate (-F) avoids that",
			cy_replay_lost_samples(replay));
	if (replay->ownerless)
		cy_warn(warnings,
			"skipped %" PRIu64
			" samples of events that the recording does not describe",
			replay->ownerless);
	if (replay->has_traces && !replay->trace && !replay->options.skip_traces)
		cy_warn(warnings,
			"skipped the recording's hardware trace (Intel PT, CoreSight or the like), which is not decoded");
}

struct cy_error *cy_replay_catch_up(struct cy_replay *replay, struct cy_visitor *visitor)
{
	replay->visitor = visitor;
	return take_all(replay);
}

struct cy_error *cy_replay_run(struct cy_replay *replay, struct cy_visitor *visitor)
{
	replay->visitor = visitor;
	struct cy_error *err = take_all(replay);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	if (replay->trace)
		err = cy_error_first(cy_trace_finish(replay->trace), err);
	err = cy_error_first(cy_replay_release_held(replay), err);
	warn_of_gaps(replay);
	if (!err && replay->malformed)
		err = cy_error_damaged("skipped %" PRIu64
				       " records that are too short for their fields",
				       replay->malformed);
	if (replay->trace)
		err = cy_trace_add_damage(replay->trace, err);
	return cy_error_first(CY_STEAL(replay->failure), err);
}
