#include "replay/jit.h"

#include <sys/mman.h>
#include <time.h>

#include "perfdata/spe_info.h"
#include "perfdata/writer_encode.h"
#include "replay/state.h"
#include "symbols/jit_file.h"
#include "symbols/jitdump.h"

enum {
	MS_BETWEEN_REFRESHES = 100
};

// A header's time is of the records' clock if it is at most this long before the first of them.
static const uint64_t longest_start_ns = UINT64_C(3600) * 1000000000;

struct load {
	uint64_t time; // by the recording's clock
	uint64_t start, end;
	uint64_t offset;
};

CY_DEFINE_VEC(load_vec, struct load);

struct log {
	struct cy_object *object;
	struct cy_thread *thread;
	uint64_t announced; // when the dump was mapped; 0 if before the recording
	struct cy_jit_file file;
	size_t position;
	uint64_t shift;		   // from its clock to the recording's
	struct cy_u64_map offsets; // of each load's code, by its index
	struct load_vec loads;	   // in order of time
	size_t next;
};

CY_DEFINE_VEC(log_vec, struct log);

struct cy_jit_logs {
	struct log_vec logs;
	uint64_t next_refresh_ms;
};

static void log_deinit(struct log *log)
{
	cy_file_deinit(&log->file.contents);
	cy_u64_map_deinit(&log->offsets);
	load_vec_deinit(&log->loads);
}

void cy_jit_logs_destroy(struct cy_jit_logs *logs)
{
	if (!logs)
		return;
	CY_FOR_EACH(log, &logs->logs)
		log_deinit(log);
	log_vec_deinit(&logs->logs);
	free(logs);
}

static const struct cy_attr *first_attr(const struct cy_replay *replay)
{
	return &replay->header->events.items[0]->attr;
}

static bool clocks_agree(const struct cy_replay *replay, const struct cy_jitdump *dump)
{
	const struct cy_attr *attr = first_attr(replay);
	if (dump->counts_cycles)
		return !attr->use_clockid && replay->header->time_conversion.left;
	return attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
}

// A dump is begun and mapped at about the same moment, which so is known by both clocks. Failing
// that, the kernel's own clock is near CLOCK_MONOTONIC.
static uint64_t guess_shift(const struct log *log, const struct cy_jitdump *dump, uint64_t first)
{
	uint64_t begun = first - dump->time <= longest_start_ns ? dump->time : first;
	return log->announced ? log->announced - begun : 0;
}

static int by_address(const void *left, const void *right)
{
	const struct load *a = left, *b = right;
	return CY_COMPARE(a->start, b->start);
}

static int by_time(const void *left, const void *right)
{
	const struct load *a = left, *b = right;
	if (a->time != b->time)
		return CY_COMPARE(a->time, b->time);
	return by_address(a, b) ?: CY_COMPARE(a->offset, b->offset);
}

// Where the clocks differ, time decides only between loads that overlap: the first code in each
// place is taken to have been there all along.
static void backdate_first_loads(struct load_vec *loads)
{
	load_vec_sort(loads, by_address);
	for (size_t i = 0; i < loads->count;) {
		struct load *first = &loads->items[i];
		for (uint64_t end = first->end; i < loads->count && loads->items[i].start < end;
		     i++) {
			end = CY_MAX(end, loads->items[i].end);
			if (by_time(&loads->items[i], first) < 0)
				first = &loads->items[i];
		}
		first->time = 0;
	}
}

static struct cy_error *add_load(struct log *log, const struct cy_jitdump_code *code, uint64_t time)
{
	uint64_t *offset = cy_u64_map_at(&log->offsets, code->index);
	CY_TRY_ALLOC(offset);
	if (!code->moved)
		*offset = code->offset;
	struct load load = { time, code->address, code->address + code->size, *offset };
	CY_TRY_ALLOC(!load.offset || load_vec_push(&log->loads, load));
	return NULL;
}

static void drop_past_loads(struct log *log)
{
	struct load_vec *loads = &log->loads;
	if (!log->next)
		return;
	loads->count -= log->next;
	memmove(loads->items, loads->items + log->next, loads->count * sizeof(*loads->items));
	log->next = 0;
}

static struct cy_error *read_new_loads(struct cy_replay *replay, struct log *log)
{
	struct cy_jitdump dump;
	if (!cy_jit_file_update(&log->file, &replay->options.symbols, &log->object->is))
		return NULL;
	if (!cy_jitdump_init(&dump, cy_file_text(&log->file.contents))) {
		cy_warn(replay->options.warnings, "JIT code has no names: %s is not a jitdump",
			log->object->path.start);
		return NULL;
	}
	bool exact = clocks_agree(replay, &dump), is_first = !log->offsets.count;
	struct cy_spe_clock cycles = cy_spe_clock_of(replay->header);
	if (log->position)
		cy_cursor_bytes(&dump.rest, log->position - cy_jitdump_position(&dump));
	drop_past_loads(log);
	for (struct cy_jitdump_code code; cy_jitdump_next(&dump, &code);) {
		if (!exact && !log->offsets.count)
			log->shift = guess_shift(log, &dump, code.time);
		CY_TRY(add_load(log, &code,
				exact && dump.counts_cycles ? cy_spe_clock_time(&cycles, code.time)
							    : code.time + log->shift));
	}
	log->position = cy_jitdump_position(&dump);
	if (!exact && is_first)
		backdate_first_loads(&log->loads);
	load_vec_sort(&log->loads, by_time);
	replay->jit_due = 0;
	return NULL;
}

static struct cy_error *show_load(struct cy_replay *replay, const struct log *log,
				  const struct load *load, uint64_t time)
{
	const struct cy_attr *attr = first_attr(replay);
	struct cy_mmap_record map = {
		.pid = log->thread->pid,
		.tid = log->thread->tid,
		.start = load->start,
		.length = load->end - load->start,
		.pgoff = load->offset,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
		.path = cy_text_of(log->object->is.path),
	};
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	size_t trailer_size = cy_attr_trailer_size(attr);
	cy_encode_mmap((struct cy_encoder){ &out, trailer_size }, CY_MODE_USER, &map);
	CY_TRY_ALLOC(!out.errnum);
	char *trailer = out.at - trailer_size;
	if (trailer_size && attr->sample_type & PERF_SAMPLE_TID)
		trailer = mempcpy(trailer, (int32_t[]){ map.pid, map.tid }, 2 * sizeof(int32_t));
	if (trailer_size && attr->sample_type & PERF_SAMPLE_TIME)
		memcpy(trailer, &time, sizeof(time));

	struct cy_record record = cy_record_at(out.start, false);
	struct cy_hit hit = { replay->header->events.items[0], log->thread, CY_MODE_USER,
			      record.misc };
	cy_sample_init(&hit.sample, attr);
	cy_sample_decode_trailer(&hit.sample, attr, &record);
	return replay->visitor->record(replay->visitor, replay, &record, &hit);
}

static struct cy_error *advance(struct cy_replay *replay, struct log *log, uint64_t time)
{
	for (; log->next < log->loads.count; log->next++) {
		const struct load *load = &log->loads.items[log->next];
		if (load->time > time) {
			replay->jit_due = CY_MIN(replay->jit_due, load->time);
			break;
		}
		struct cy_map map = { load->start, load->end, load->start - load->offset,
				      log->object };
		CY_TRY(cy_tasks_overlay(&replay->tasks, log->thread->space, map));
		if (replay->visitor->record)
			CY_TRY(show_load(replay, log, load, time));
	}
	return NULL;
}

struct cy_error *cy_replay_advance_jit(struct cy_replay *replay, uint64_t time)
{
	replay->jit_due = UINT64_MAX;
	if (!replay->jit)
		return NULL;
	// Without times, all that can be said is what was there last.
	if (!(first_attr(replay)->sample_type & PERF_SAMPLE_TIME))
		time = UINT64_MAX;
	CY_FOR_EACH(log, &replay->jit->logs)
		CY_TRY(advance(replay, log, time));
	return NULL;
}

static struct cy_error *follow(struct cy_replay *replay, struct log new)
{
	struct log_vec *logs = &replay->jit->logs;
	CY_FOR_EACH(log, logs)
		if (log->object == new.object && log->thread->space == new.thread->space)
			return NULL;
	CY_TRY_ALLOC(log_vec_push(logs, new));
	return read_new_loads(replay, &logs->items[logs->count - 1]);
}

struct cy_error *cy_replay_note_jit(struct cy_replay *replay, struct cy_thread *thread,
				    struct cy_map map, uint64_t time)
{
	if (map.object->is.kind != CY_OBJECT_JIT || replay->options.symbols.nameless)
		return NULL;
	CY_TRY_ALLOC(replay->jit = replay->jit ?: calloc(1, sizeof(*replay->jit)));
	thread->space->has_jit = true;
	if (!cy_is_jitdump(map.object->is.path))
		return NULL;
	if (map.bias != map.start) // a load that an earlier replay showed
		return cy_tasks_overlay(&replay->tasks, thread->space, map);
	return replay->packed ? NULL : follow(replay, (struct log){ map.object, thread, time });
}

struct cy_error *cy_replay_refresh_jit(struct cy_replay *replay)
{
	if (!replay->jit || cy_jit_clock_ms() < replay->jit->next_refresh_ms)
		return NULL;
	CY_FOR_EACH(log, &replay->jit->logs)
		CY_TRY(read_new_loads(replay, log));
	// An address that had no name may have one by now.
	CY_FOR_EACH(space, &replay->tasks.spaces)
		if ((*space)->has_jit)
			(*space)->generation = ++replay->tasks.generations;
	replay->jit->next_refresh_ms = cy_jit_clock_ms() + MS_BETWEEN_REFRESHES;
	return NULL;
}

void cy_replay_forget_jit(struct cy_replay *replay, struct cy_space *space)
{
	if (!space->has_jit)
		return;
	space->overlay.count = 0;
	space->generation = ++replay->tasks.generations;
	struct log_vec *logs = &replay->jit->logs;
	for (size_t i = logs->count; i--;) {
		if (logs->items[i].thread->space != space)
			continue;
		log_deinit(&logs->items[i]);
		logs->items[i] = logs->items[--logs->count];
	}
}

void cy_replay_rehome_jit(struct cy_replay *replay)
{
	if (!replay->jit)
		return;
	struct log_vec *logs = &replay->jit->logs;
	for (size_t i = logs->count; i--;) {
		struct log *log = &logs->items[i];
		struct cy_thread **heir =
			cy_thread_map_find(&replay->tasks.by_tid, log->thread->pid);
		if (heir && (*heir)->space == log->thread->space->heir) {
			log->thread = *heir;
			continue;
		}
		log_deinit(log);
		*log = logs->items[--logs->count];
	}
}

bool cy_replay_visit_jitdumps(struct cy_replay *replay,
			      bool (*visit)(void *context, struct cy_object **object),
			      void *context)
{
	bool ok = true;
	if (replay->jit)
		CY_FOR_EACH(log, &replay->jit->logs)
			ok &= visit(context, &log->object);
	return ok;
}
