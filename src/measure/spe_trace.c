#include "measure/spe_trace.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/shortage.h"
#include "machine/sysfs.h"
#include "perfdata/spe_info.h"
#include "perfdata/writer_encode.h"

enum {
	DEFAULT_SIZE = 4 << 20,
	INFO_VERSION = 2,
	INFO_CPU_HEADER_WORDS = 3,
};

static const uint64_t info_cpu_magic = UINT64_C(0x1010101010101010);

static const struct cy_descriptor *owner_of(const struct cy_ring *ring,
					    const struct cy_counter *counter)
{
	CY_FOR_EACH(descriptor, &counter->descriptors)
		if (ring->control && descriptor->fd == ring->fd)
			return descriptor;
	return NULL;
}

static struct cy_error *find_streams(struct cy_spe_trace *trace, const struct cy_sampler *sampler,
				     const struct cy_counter *counter)
{
	CY_FOR_EACH(ring, &sampler->rings) {
		const struct cy_descriptor *owner = owner_of(ring, counter);
		if (!owner)
			continue;
		struct cy_spe_stream stream = { { .cpu = owner->cpu, .tid = owner->tid }, counter };
		CY_TRY_ALLOC(cy_spe_stream_vec_push(&trace->streams, stream));
	}
	return NULL;
}

// Returns an errno, or 0.
static int map_streams(struct cy_spe_trace *trace, const struct cy_sampler *sampler, size_t size)
{
	CY_FOR_EACH(stream, &trace->streams)
		cy_aux_ring_unmap(&stream->ring);
	CY_FOR_EACH(stream, &trace->streams)
		if (!cy_aux_ring_map(&stream->ring, &sampler->rings.items[stream->ring.cpu], size))
			return errno;
	return 0;
}

struct cy_error *cy_spe_trace_init(struct cy_spe_trace *trace, const struct cy_sampler *sampler,
				   size_t size)
{
	*trace = (struct cy_spe_trace){ 0 };
	CY_FOR_EACH(counter, &sampler->counters)
		if (cy_pmu_is_spe(counter->spec.pmu))
			CY_TRY(find_streams(trace, sampler, counter));
	size_t tried = size ?: DEFAULT_SIZE;
	int errnum = map_streams(trace, sampler, tried);
	// The driver needs two pages at least.
	while (!size && (errnum == EPERM || errnum == ENOMEM) && tried > 2 * (size_t)getpagesize())
		errnum = map_streams(trace, sampler, tried /= 2);
	if (!errnum)
		return NULL;
	struct cy_error *err =
		cy_error_system(errnum, "cannot get AUX buffers of %zu KiB a CPU", tried >> 10);
	return errnum != EPERM
		       ? err
		       : cy_error_advise(err, "ask for less with -m, or raise 'ulimit -l' or "
					      "kernel.perf_event_mlock_kb");
}

void cy_spe_trace_deinit(struct cy_spe_trace *trace)
{
	CY_FOR_EACH(stream, &trace->streams)
		cy_aux_ring_unmap(&stream->ring);
	cy_spe_stream_vec_deinit(&trace->streams);
	cy_u64_vec_deinit(&trace->pieces);
}

// How the counter in the packets turns into the time of the other records.
static void encode_time_conversion(struct cy_out *out,
				   const volatile struct perf_event_mmap_page *page)
{
	struct conversion {
		uint64_t shift, mult, zero, cycles, mask;
		uint8_t has_zero, is_short, unused[6];
	} fields;
	uint32_t sequence;
	do { // the kernel counts `lock` up before and after it changes the page
		sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		fields = (struct conversion){ page->time_shift,		page->time_mult,
					      page->time_zero,		page->time_cycles,
					      page->time_mask,		page->cap_user_time_zero,
					      page->cap_user_time_short };
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (sequence % 2 || page->lock != sequence);
	if (!fields.has_zero)
		return;
	cy_encode_record_header(out, CY_RECORD_TIME_CONV, 0, sizeof(fields));
	cy_out_bytes(out, &fields, sizeof(fields));
}

// What the kernel prints in hex, or 0.
static uint64_t hex_value(const char *text)
{
	struct cy_text rest = cy_text_of(text ?: "");
	uint64_t value;
	return cy_text_take_hex(&rest, &value) ? value : 0;
}

struct cpu_facts {
	uint64_t midr, pmu_type, least_interval, event_filter;
};

static struct cpu_facts facts_of(const struct cy_spe_stream *stream)
{
	CY_STACK_ARENA(arena);
	const struct cy_pmu *pmu = stream->counter->spec.pmu;
	return (struct cpu_facts){
		hex_value(cy_read_setting(
			&arena, "%s/devices/system/cpu/cpu%d/regs/identification/midr_el1",
			cy_sysfs(), stream->ring.cpu)),
		pmu->type,
		cy_pmu_capability(pmu, "min_interval", 0),
		hex_value(cy_pmu_capability_text(pmu, "event_filter")),
	};
}

static struct cy_error *encode_info(struct cy_out *out, const struct cy_spe_stream_vec *streams)
{
	size_t size = (1 + CY_SPE_INFO_HEADER_WORDS) * sizeof(uint64_t) +
		      streams->count *
			      (INFO_CPU_HEADER_WORDS * sizeof(uint64_t) + sizeof(struct cpu_facts));
	if (size > CY_RECORD_MAX_SIZE - CY_RECORD_HEADER_SIZE)
		return cy_error_advise(
			cy_error_new("a recording cannot describe SPE on %zu CPUs", streams->count),
			"choose fewer with -C");
	cy_encode_record_header(out, CY_RECORD_AUXTRACE_INFO, 0, size);
	uint64_t header[] = { CY_SPE_TRACE_TYPE, INFO_VERSION, CY_SPE_INFO_HEADER_WORDS,
			      streams->items->counter->spec.pmu->type, streams->count };
	cy_out_bytes(out, header, sizeof(header));
	CY_FOR_EACH(stream, streams) {
		struct cpu_facts facts = facts_of(stream);
		cy_encode_u64(out, info_cpu_magic);
		cy_encode_u64(out, (uint64_t)stream->ring.cpu);
		cy_encode_u64(out, sizeof(facts) / sizeof(uint64_t));
		cy_out_bytes(out, &facts, sizeof(facts));
	}
	return NULL;
}

struct cy_error *cy_spe_trace_begin(const struct cy_spe_trace *trace, struct cy_writer *writer)
{
	if (!trace->streams.count)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	encode_time_conversion(&out, trace->streams.items->ring.control);
	CY_TRY(encode_info(&out, &trace->streams));
	return cy_writer_append_encoded(writer, &out);
}

static void resume_stream(const struct cy_spe_stream *stream)
{
	CY_FOR_EACH(descriptor, &stream->counter->descriptors)
		if (descriptor->cpu == stream->ring.cpu)
			ioctl(descriptor->fd, PERF_EVENT_IOC_ENABLE, 0);
}

struct cy_error *cy_spe_trace_drain(struct cy_spe_trace *trace, struct cy_writer *writer,
				    bool resume)
{
	CY_FOR_EACH(stream, &trace->streams) {
		uint64_t place = writer->size;
		size_t bytes;
		CY_TRY(cy_aux_ring_drain(&stream->ring, writer, &bytes));
		if (!bytes)
			continue;
		trace->bytes += bytes;
		CY_TRY_ALLOC(cy_u64_vec_push(&trace->pieces, place));
		if (resume)
			resume_stream(stream);
	}
	return NULL;
}

struct cy_error *cy_spe_trace_add_index(const struct cy_spe_trace *trace, struct cy_header *header)
{
	if (!trace->streams.count)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_encode_u64(&out, trace->pieces.count);
	CY_FOR_EACH(place, &trace->pieces) {
		cy_encode_u64(&out, *place);
		cy_encode_u64(&out, sizeof(struct cy_aux_piece));
	}
	return cy_header_add_encoded(header, CY_FEATURE_AUXTRACE, &out);
}
