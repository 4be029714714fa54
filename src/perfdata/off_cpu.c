#include "perfdata/off_cpu.h"

#include "base/ints.h"
#include "base/out.h"

// The names that the recorder gives the event which stands for blocked time.
static const char event_with_stacks[] = "offcpu-stacks";
static const char event_without_stacks[] = "offcpu-switches";

// A wait without a stack is charged to a made-up kernel symbol, where no kernel has code.
static const char stackless_name[16] = "[blocked]";
static const uint64_t stackless_address = 0x1000;

// Those of a sample's fields that come before its period. Each is one word.
static const uint64_t leading_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
				       PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

struct wait {
	uint64_t since; // 0 unless the thread is blocked
	void *sample;	// a copy of the record with its stack, or null
	int32_t pid, tid, cpu;
	bool exited;
};

CY_DEFINE_MAP(wait_map, uint64_t, struct wait, cy_hash_integer, cy_equal_integer);
CY_DEFINE_VEC(record_vec, const void *);

struct off_cpu {
	struct cy_source source;
	struct cy_source *inner;
	struct cy_event *event;
	struct cy_attr recorded; // the event's attr before it was changed to describe our samples
	bool has_stacks, named_stackless, ended;
	struct cy_error *ending; // what the inner source ended with
	uint64_t latest;
	struct wait_map waits; // by tid
	struct record_vec batch;
	struct cy_arena made; // the batch's records that are not the inner source's
	struct cy_out draft;
	struct cy_sample_scratch scratch;
};

// Our records are in the byte order of those around them.
static void put(struct off_cpu *self, uint64_t value, size_t size)
{
	bool big = self->source.header->swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	for (size_t i = 0; i < size; i++)
		cy_out_char(&self->draft, (char)(value >> 8 * (big ? size - 1 - i : i)));
}

static void put_field(struct off_cpu *self, uint64_t field, uint64_t value, size_t size)
{
	if (self->event->attr.sample_type & field)
		put(self, value, size);
}

static void begin_record(struct off_cpu *self, uint32_t type, uint16_t misc, size_t body_size)
{
	cy_out_clear(&self->draft);
	put(self, type, 4);
	put(self, misc, 2);
	put(self, CY_RECORD_HEADER_SIZE + body_size, 2);
}

static struct cy_error *end_record(struct off_cpu *self)
{
	struct cy_text draft = cy_out_contents(&self->draft);
	uint64_t *record = CY_ARENA_NEW(&self->made, uint64_t, draft.length / 8 + 1);
	CY_TRY_ALLOC(!self->draft.errnum && record && record_vec_push(&self->batch, record));
	memcpy(record, draft.start, draft.length);
	return NULL;
}

static struct cy_error *name_stackless(struct off_cpu *self)
{
	size_t trailer = cy_attr_trailer_size(&self->source.header->events.items[0]->attr);
	self->named_stackless = true;
	begin_record(self, PERF_RECORD_KSYMBOL, 0, 16 + sizeof(stackless_name) + trailer);
	put(self, stackless_address, 8);
	put(self, 1, 4); // its length
	put(self, 0, 4); // its type and flags
	cy_out_bytes(&self->draft, stackless_name, sizeof(stackless_name));
	cy_out_repeat(&self->draft, 0, (ptrdiff_t)trailer);
	return end_record(self);
}

static size_t size_of(uint64_t fields)
{
	return 8 * (size_t)__builtin_popcountll(fields);
}

// Up to the period. `rest` is the size of what is to follow.
static void begin_sample(struct off_cpu *self, const struct wait *wait, uint64_t until,
			 uint16_t misc, uint64_t ip, size_t rest)
{
	uint64_t id = self->event->ids.count ? self->event->ids.items[0] : 0;
	begin_record(self, PERF_RECORD_SAMPLE, misc,
		     size_of(self->event->attr.sample_type & leading_fields) + 8 + rest);
	put_field(self, PERF_SAMPLE_IDENTIFIER, id, 8);
	put_field(self, PERF_SAMPLE_IP, ip, 8);
	put_field(self, PERF_SAMPLE_TID, (uint32_t)wait->pid, 4);
	put_field(self, PERF_SAMPLE_TID, (uint32_t)wait->tid, 4);
	put_field(self, PERF_SAMPLE_TIME, until, 8);
	put_field(self, PERF_SAMPLE_ADDR, 0, 8);
	put_field(self, PERF_SAMPLE_ID, id, 8);
	put_field(self, PERF_SAMPLE_STREAM_ID, id, 8);
	put_field(self, PERF_SAMPLE_CPU, (uint32_t)wait->cpu, 4);
	put_field(self, PERF_SAMPLE_CPU, 0, 4);
	put(self, until - wait->since, 8);
}

static struct cy_error *add_stackless_sample(struct off_cpu *self, const struct wait *wait,
					     uint64_t until)
{
	if (!self->named_stackless)
		CY_TRY(name_stackless(self));
	begin_sample(self, wait, until, CY_MODE_KERNEL, stackless_address, 3 * 8 + 16);
	put(self, 2, 8); // the chain's length
	put(self, PERF_CONTEXT_KERNEL, 8);
	put(self, stackless_address, 8);
	// Where the event has them: no registers, and an empty dump.
	cy_out_repeat(&self->draft, 0, 16);
	return end_record(self);
}

// Takes the chain, the registers and the dump from the sample that was taken at the switch.
static struct cy_error *add_sample(struct off_cpu *self, const struct wait *wait, uint64_t until)
{
	if (!wait->sample)
		return add_stackless_sample(self, wait, until);
	struct cy_record record = cy_record_at(wait->sample, self->source.header->swapped);
	struct cy_sample sample = { 0 };
	cy_sample_decode(&sample, &self->recorded, &record, &self->scratch);
	struct cy_cursor stack = record.body;
	cy_cursor_bytes(&stack, size_of(self->recorded.sample_type &
					(leading_fields | PERF_SAMPLE_PERIOD)));
	if (!(self->recorded.sample_type & PERF_SAMPLE_PERIOD) &&
	    record.size > CY_RECORD_MAX_SIZE - 8)
		return add_stackless_sample(self, wait, until);
	begin_sample(self, wait, until, record.misc, sample.ip, stack.left);
	cy_out_bytes(&self->draft, stack.at, stack.left);
	return end_record(self);
}

static void forget(struct wait *wait)
{
	wait->since = 0;
	free(CY_STEAL(wait->sample));
}

static struct cy_error *end_wait(struct off_cpu *self, struct wait *wait, uint64_t until)
{
	struct cy_error *err =
		wait->since && until > wait->since ? add_sample(self, wait, until) : NULL;
	forget(wait);
	return err;
}

// A sample that cannot be decoded is passed on, for the reader to count as damage.
static struct cy_error *hold_sample(struct off_cpu *self, const struct cy_record *record,
				    const void *bytes)
{
	struct cy_sample sample = { 0 };
	if (!cy_sample_decode(&sample, &self->recorded, record, &self->scratch)) {
		CY_TRY_ALLOC(record_vec_push(&self->batch, bytes));
		return NULL;
	}
	if (sample.tid <= 0)
		return NULL;
	struct wait *wait = wait_map_at(&self->waits, (uint32_t)sample.tid);
	CY_TRY_ALLOC(wait);
	forget(wait);
	CY_TRY_ALLOC(wait->sample = malloc(record->size));
	memcpy(wait->sample, bytes, record->size);
	return NULL;
}

// A thread that was preempted is waiting for a CPU, not blocked. Neither is the idle task.
static struct cy_error *take_switch(struct off_cpu *self, const struct cy_record *record,
				    const struct cy_event *event)
{
	struct cy_sample at = { .cpu = -1 };
	if (!cy_sample_decode_trailer(&at, &event->attr, record) || at.tid <= 0)
		return NULL;
	struct wait *wait = wait_map_at(&self->waits, (uint32_t)at.tid);
	CY_TRY_ALLOC(wait);
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return end_wait(self, wait, at.time);
	if (wait->exited || record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		forget(wait);
	else
		*wait = (struct wait){ at.time, wait->sample, at.pid, at.tid, at.cpu };
	return NULL;
}

// A thread's last switch comes after its EXIT, and begins no wait.
static struct cy_error *take_birth_or_death(struct off_cpu *self, const struct cy_record *record)
{
	struct cy_task_record task;
	if (!cy_task_decode(record, &task))
		return NULL;
	struct wait *wait = wait_map_at(&self->waits, (uint32_t)task.tid);
	CY_TRY_ALLOC(wait);
	forget(wait);
	wait->exited = record->type == PERF_RECORD_EXIT;
	return NULL;
}

// A thread that execs takes over the tid of its leader, whose EXIT has come by then.
static void take_exec(struct off_cpu *self, const struct cy_record *record)
{
	struct cy_comm_record comm;
	if (!cy_comm_decode(record, &comm))
		return;
	struct wait *wait = wait_map_find(&self->waits, (uint32_t)comm.tid);
	if (wait)
		wait->exited = false;
}

static struct cy_error *take(struct off_cpu *self, const void *bytes)
{
	struct cy_record record = cy_record_at(bytes, self->source.header->swapped);
	const struct cy_event *event = record.type < CY_RECORD_FIRST_OF_RECORDER
					       ? cy_header_event_of(self->source.header, &record)
					       : NULL;
	if (event)
		self->latest = CY_MAX(self->latest, cy_record_field(&record, event->time_place));
	if (event == self->event && record.type == PERF_RECORD_SAMPLE)
		return self->has_stacks ? hold_sample(self, &record, bytes) : NULL;
	CY_TRY_ALLOC(record_vec_push(&self->batch, bytes));
	if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT)
		return take_birth_or_death(self, &record);
	if (record.type == PERF_RECORD_COMM && record.misc & PERF_RECORD_MISC_COMM_EXEC)
		take_exec(self, &record);
	bool is_switch =
		record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE;
	return event && is_switch ? take_switch(self, &record, event) : NULL;
}

// Threads that are still blocked have waited until the recording's last moment.
static struct cy_error *end_all_waits(struct off_cpu *self)
{
	CY_SCOPED(cy_u64_vec) tids = { 0 };
	CY_MAP_FOR_EACH(slot, &self->waits)
		CY_TRY_ALLOC(cy_u64_vec_push(&tids, slot->key));
	cy_u64_vec_sort(&tids, cy_compare_u64s);
	CY_FOR_EACH(tid, &tids)
		CY_TRY(end_wait(self, wait_map_find(&self->waits, *tid), self->latest));
	return NULL;
}

static struct cy_error *next(struct cy_source *source, struct cy_batch *ret)
{
	struct off_cpu *self = CY_CONTAINER_OF(source, struct off_cpu, source);
	struct cy_batch inner = { 0 };
	self->batch.count = 0;
	cy_arena_deinit(&self->made);
	while (!self->ended && !self->batch.count) {
		self->ending = self->inner->next(self->inner, &inner);
		self->ended = self->ending || !inner.count;
		for (size_t i = 0; !self->ended && i < inner.count; i++)
			CY_TRY(take(self, inner.items[i]));
		if (self->ended)
			CY_TRY(end_all_waits(self));
	}
	*ret = (struct cy_batch){ self->batch.items, self->batch.count, inner.bytes_done,
				  inner.bytes_total };
	return ret->count ? NULL : CY_STEAL(self->ending);
}

static void destroy(struct cy_source *source)
{
	struct off_cpu *self = CY_CONTAINER_OF(source, struct off_cpu, source);
	CY_MAP_FOR_EACH(slot, &self->waits)
		forget(&slot->value);
	wait_map_deinit(&self->waits);
	record_vec_deinit(&self->batch);
	cy_arena_deinit(&self->made);
	cy_out_deinit(&self->draft);
	cy_error_destroy(self->ending);
	cy_source_destroy(self->inner);
	free(self);
}

static struct cy_event *find_event(const struct cy_header *header, const char *name)
{
	CY_FOR_EACH(event, &header->events)
		if (cy_starts_with((*event)->name, name))
			return *event;
	return NULL;
}

// With any field but those of a stack after its period, a sample without one could not be made.
static bool is_usable(const struct cy_attr *attr)
{
	uint64_t stack = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	       !(attr->sample_type & ~(leading_fields | PERF_SAMPLE_PERIOD | stack));
}

struct cy_error *cy_off_cpu_interpose(struct cy_source **source, struct cy_warnings *warnings)
{
	struct cy_header *header = (*source)->header;
	struct cy_event *with_stacks = find_event(header, event_with_stacks);
	struct cy_event *event = with_stacks ?: find_event(header, event_without_stacks);
	if (!event)
		return NULL;
	struct off_cpu *self = calloc(1, sizeof(*self));
	CY_TRY_ALLOC(self);
	self->source = (struct cy_source){ .header = header, .next = next, .destroy = destroy };
	self->inner = *source;
	self->event = event;
	self->recorded = event->attr;
	self->has_stacks = with_stacks && is_usable(&event->attr);
	cy_out_init_memory(&self->draft);
	*source = &self->source;

	event->name = CY_OFF_CPU_EVENT;
	event->attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	if (!self->has_stacks)
		event->attr.sample_type &= leading_fields;
	event->attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	if (!with_stacks)
		cy_warn(warnings, "blocked time has no stacks: recording them needs CAP_PERFMON");
	return NULL;
}
