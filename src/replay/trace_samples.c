// From SPE records to hits: one for each wanted event that the record is an instance of.
#include "replay/state.h"
#include "replay/trace.h"

#define EVENT(name) (1U << CY_SYNTHETIC_##name)

// Their `addr` is a branch's target and not that of the data, and they can have branch stacks.
static const unsigned flow_events = EVENT(BRANCH) | EVENT(INSTRUCTIONS);

static const char *const event_names[CY_SYNTHETIC_EVENTS] = {
	"l1d-miss",   "l1d-access", "llc-miss",	     "llc-access", "tlb-miss",
	"tlb-access", "branch",	    "remote-access", "memory",	   "instructions",
};

static struct cy_attr attr_of(const struct cy_trace *trace, const struct cy_attr *traced,
			      enum cy_synthetic event)
{
	struct cy_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = event == CY_SYNTHETIC_INSTRUCTIONS ? PERF_COUNT_HW_INSTRUCTIONS : 0,
		.sample_period = trace->wanted.period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
			       (traced->sample_type & (PERF_SAMPLE_CPU | PERF_SAMPLE_PHYS_ADDR)) |
			       (trace->streams.timed ? PERF_SAMPLE_TIME : 0),
		.exclude_user = traced->exclude_user,
		.exclude_kernel = traced->exclude_kernel,
		.exclude_hv = traced->exclude_hv,
	};
	if (trace->wanted.stack_size && flow_events & CY_BIT(event)) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	return attr;
}

struct cy_error *cy_trace_add_events(struct cy_trace *trace, struct cy_header *header)
{
	const struct cy_attr *traced = &cy_spe_event(header)->attr;
	for (enum cy_synthetic kind = 0; kind < CY_SYNTHETIC_EVENTS; kind++) {
		if (!(trace->wanted.events & CY_BIT(kind)))
			continue;
		struct cy_attr attr = attr_of(trace, traced, kind);
		struct cy_event *event;
		CY_TRY(cy_header_add_event(header, &attr, &event));
		event->name = event_names[kind];
		event->synthetic = true;
		trace->events[kind] = event;
		cy_sample_init(&trace->hit.sample, &attr);
	}
	trace->hit.sample.branches = trace->branches;
	return NULL;
}

static unsigned events_of(const struct cy_spe_record *record)
{
	uint64_t events = record->events;
	return (events & CY_SPE_L1_MISS ? EVENT(L1_MISS) : 0) |
	       (events & CY_SPE_L1_ACCESS ? EVENT(L1_ACCESS) : 0) |
	       (events & CY_SPE_LLC_MISS ? EVENT(LLC_MISS) : 0) |
	       (events & CY_SPE_LLC_ACCESS ? EVENT(LLC_ACCESS) : 0) |
	       (events & CY_SPE_TLB_MISS ? EVENT(TLB_MISS) : 0) |
	       (events & CY_SPE_TLB_ACCESS ? EVENT(TLB_ACCESS) : 0) |
	       (events & CY_SPE_REMOTE ? EVENT(REMOTE) : 0) |
	       (record->class == CY_SPE_BRANCH ? EVENT(BRANCH) : 0) |
	       (record->class == CY_SPE_ACCESS ? EVENT(MEMORY) : 0) | EVENT(INSTRUCTIONS);
}

// A pid of -1 stands for whichever process the thread is known to be in.
static struct cy_task_ids task_of(const struct cy_trace *trace, const struct cy_aux_stream *stream)
{
	if (cy_spe_has(&stream->decoder.record, CY_SPE_CONTEXT))
		return (struct cy_task_ids){ -1, stream->decoder.record.tid };
	const struct cy_task_ids *running =
		cy_running_map_find(&trace->running, (uint64_t)stream->cpu);
	return running ? *running : (struct cy_task_ids){ -1, stream->tid };
}

static struct cy_error *fill_hit(struct cy_trace *trace, const struct cy_aux_stream *stream)
{
	const struct cy_spe_record *record = &stream->decoder.record;
	struct cy_hit *hit = &trace->hit;
	struct cy_sample *sample = &hit->sample;
	struct cy_task_ids task = task_of(trace, stream);
	CY_TRY_ALLOC(hit->thread = cy_tasks_meet(&trace->replay->tasks, task.pid, task.tid));
	sample->pid = hit->thread->pid;
	sample->tid = task.tid;
	sample->cpu = stream->cpu;
	sample->time = stream->time;
	sample->ip = record->addresses[CY_SPE_INSTRUCTION];
	sample->phys_addr = record->addresses[CY_SPE_PHYSICAL];
	sample->weight = record->cycles;
	sample->data_src = cy_spe_data_src(record, &stream->sources);
	cy_spe_describe_operation(record, sample);
	hit->misc = hit->mode = (int64_t)sample->ip < 0 ? CY_MODE_KERNEL : CY_MODE_USER;
	hit->leaf = cy_replay_pin(trace->replay, hit, hit->mode, CY_PIN_ALONE, sample->ip);
	return NULL;
}

struct cy_error *cy_trace_visit(struct cy_trace *trace, struct cy_aux_stream *stream)
{
	if (++stream->passed_over < trace->wanted.period)
		return NULL;
	stream->passed_over = 0;
	const struct cy_spe_record *record = &stream->decoder.record;
	struct cy_visitor *visitor = trace->replay->visitor;
	unsigned events = events_of(record) & trace->wanted.events;
	if (!events || !visitor->sample)
		return NULL;
	CY_TRY(fill_hit(trace, stream));
	size_t branch_count =
		trace->wanted.stack_size ? cy_spe_branches(record, trace->branches) : 0;
	branch_count = CY_MIN(branch_count, trace->wanted.stack_size);
	for (struct cy_hit *hit = &trace->hit; events; events &= events - 1) {
		int kind = __builtin_ctz(events);
		bool is_flow = flow_events & CY_BIT(kind);
		hit->event = trace->events[kind];
		hit->sample.addr = record->addresses[is_flow ? CY_SPE_TARGET : CY_SPE_DATA];
		hit->sample.branch_count = is_flow ? branch_count : 0;
		CY_TRY(visitor->sample(visitor, trace->replay, hit));
	}
	return NULL;
}
