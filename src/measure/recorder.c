#include "measure/recorder.h"

#include <errno.h>
#include <poll.h>

#include "measure/binaries.h"
#include "measure/detail_features.h"
#include "measure/host_features.h"
#include "measure/spe_trace.h"
#include "measure/startup.h"
#include "measure/tracing_data.h"
#include "perfdata/writer.h"

enum {
	// At a low rate a ring takes minutes to fill, and someone may be reading the other end.
	LONGEST_SLEEP_MS = 1000
};

// Listing the kernel's symbols takes 50 ms, so a shorter recording leaves that to its first report.
static const uint64_t long_recording_ns = UINT64_C(5000000000);

struct cy_recorder {
	struct cy_recorder_options options;
	struct cy_target target;
	struct cy_sampler sampler;
	struct cy_spe_trace trace;
	struct cy_header header;
	struct cy_writer writer;
	struct cy_census *census;
	bool ring_filled;
	uint8_t spare[CY_RECORD_MAX_SIZE];
};

struct cy_error *cy_recorder_create(const struct cy_recorder_options *options,
				    struct cy_recorder **ret)
{
	CY_AUTO(cy_recorder) *recorder = calloc(1, sizeof(*recorder));
	CY_TRY_ALLOC(recorder);
	recorder->options = *options;
	CY_TRY(cy_writer_init(&recorder->writer, options->path, &recorder->header));
	CY_TRY(cy_target_init(&recorder->target, &options->target,
			      options->workload ? options->workload->pid : 0));
	CY_TRY(cy_add_host_features(&recorder->header, options->command_line));
	CY_TRY(cy_sampler_init(&recorder->sampler, &options->sampling, &recorder->target,
			       options->warnings));
	CY_TRY(cy_spe_trace_init(&recorder->trace, &recorder->sampler, options->sampling.aux_size));
	CY_TRY(cy_sampler_describe(&recorder->sampler, &recorder->header));
	CY_TRY(cy_add_detail_features(&recorder->header));
	CY_TRY(cy_add_tracing_data(&recorder->header, &recorder->sampler));
	CY_TRY(cy_census_create(&recorder->header, &recorder->census));
	if (recorder->trace.streams.count)
		cy_census_take_all_code(recorder->census);
	*ret = CY_STEAL(recorder);
	return NULL;
}

void cy_recorder_destroy(struct cy_recorder *recorder)
{
	if (!recorder)
		return;
	cy_census_destroy(recorder->census);
	cy_spe_trace_deinit(&recorder->trace);
	cy_sampler_deinit(&recorder->sampler);
	cy_target_deinit(&recorder->target);
	cy_writer_deinit(&recorder->writer);
	cy_header_deinit(&recorder->header);
	free(recorder);
}

// Every record, the kernel's or our own, goes to the file this way.
static struct cy_error *keep(struct cy_recorder *recorder, struct cy_ring_span span)
{
	CY_TRY(cy_writer_append(&recorder->writer, span.first, span.first_size));
	CY_TRY(cy_writer_append(&recorder->writer, span.second, span.second_size));
	for (struct cy_record record; cy_ring_span_take(&span, recorder->spare, &record);)
		CY_TRY(cy_census_note(recorder->census, &record));
	return NULL;
}

static struct cy_encoder encoder_for(const struct cy_recorder *recorder, struct cy_out *out)
{
	cy_out_init_memory(out);
	return (struct cy_encoder){ out,
				    cy_attr_trailer_size(&recorder->header.events.items[0]->attr) };
}

static struct cy_error *keep_encoded(struct cy_recorder *recorder, struct cy_out *out)
{
	struct cy_text records = cy_out_contents(out);
	CY_TRY_ALLOC(!out->errnum);
	return keep(recorder, (struct cy_ring_span){ .first = (const uint8_t *)records.start,
						     .first_size = records.length });
}

static bool samples_the_kernel(const struct cy_recorder *recorder)
{
	CY_FOR_EACH(event, &recorder->header.events)
		if (!(*event)->attr.exclude_kernel)
			return true;
	return false;
}

static struct cy_error *write_startup_records(struct cy_recorder *recorder)
{
	CY_SCOPED(cy_out) out;
	struct cy_encoder encoder = encoder_for(recorder, &out);
	bool kernel_found;
	CY_TRY(cy_describe_kernel(encoder, &kernel_found));
	if (!kernel_found && samples_the_kernel(recorder))
		cy_warn(recorder->options.warnings,
			"the kernel's functions will have no names: kernel.kptr_restrict hides "
			"their addresses from this user");
	const struct cy_counter *tracker =
		&recorder->sampler.counters.items[recorder->sampler.tracker];
	CY_TRY(cy_describe_tasks(encoder, &recorder->target, tracker->spec.attr.mmap_data));
	CY_TRY(keep_encoded(recorder, &out));
	return cy_writer_append_mark(&recorder->writer, CY_RECORD_FINISHED_INIT);
}

struct cy_error *cy_recorder_start(struct cy_recorder *recorder)
{
	CY_TRY(cy_writer_begin(&recorder->writer));
	CY_TRY(cy_spe_trace_begin(&recorder->trace, &recorder->writer));
	// Before /proc is read, so that whatever changes meanwhile is in one or the other.
	if (recorder->target.kind != CY_TARGET_WORKLOAD)
		cy_sampler_switch(&recorder->sampler, true);
	CY_TRY(write_startup_records(recorder));
	if (recorder->options.workload)
		CY_TRY(cy_workload_start(recorder->options.workload));
	return cy_output_publish(&recorder->writer.output);
}

static struct cy_error *drain_rings(struct cy_recorder *recorder, bool goes_on)
{
	uint64_t size_before = recorder->writer.size;
	CY_FOR_EACH(ring, &recorder->sampler.rings) {
		if (!ring->control)
			continue;
		struct cy_ring_span span = cy_ring_peek(ring);
		recorder->ring_filled |= span.first_size + span.second_size > ring->size / 4 * 3;
		CY_TRY(keep(recorder, span));
		cy_ring_release(ring, span);
	}
	CY_TRY(cy_spe_trace_drain(&recorder->trace, &recorder->writer, goes_on));
	if (recorder->writer.size == size_before)
		return NULL;
	cy_census_end_round(recorder->census);
	return cy_writer_append_mark(&recorder->writer, CY_RECORD_FINISHED_ROUND);
}

CY_DEFINE_VEC(watch_vec, struct pollfd);

enum {
	WATCH_STOP,
	WATCH_WORKLOAD,
	WATCH_FIRST_EVENT
};

static bool watch(struct watch_vec *watches, int fd)
{
	return watch_vec_push(watches, (struct pollfd){ .fd = fd, .events = POLLIN });
}

// An event hangs up when its thread and all that inherited it have ended. Its ring goes on, and
// wakes the other events that share it. Returns whether any are left.
static bool forget_ended_threads(struct watch_vec *watches)
{
	for (size_t i = watches->count; i-- > WATCH_FIRST_EVENT;)
		if (watches->items[i].revents & (POLLHUP | POLLERR))
			watches->items[i] = watches->items[--watches->count];
	return watches->count > WATCH_FIRST_EVENT;
}

static bool is_over(struct cy_recorder *recorder, struct watch_vec *watches)
{
	if (watches->items[WATCH_STOP].revents)
		return true;
	if (watches->items[WATCH_WORKLOAD].revents &&
	    cy_workload_has_ended(recorder->options.workload))
		return true;
	// A workload's events hang up before it has a status, and also if it runs a setuid program.
	return !forget_ended_threads(watches) && recorder->target.kind != CY_TARGET_WORKLOAD;
}

struct cy_error *cy_recorder_run(struct cy_recorder *recorder, int stop_fd)
{
	const struct cy_workload *workload = recorder->options.workload;
	const struct cy_sampler *sampler = &recorder->sampler;
	CY_SCOPED(watch_vec) watches = { 0 };
	CY_TRY_ALLOC(watch(&watches, stop_fd) &&
		     watch(&watches, workload ? workload->exit_fd : -1));
	CY_FOR_EACH(descriptor, &sampler->counters.items[sampler->tracker].descriptors)
		CY_TRY_ALLOC(watch(&watches, descriptor->fd));
	for (;;) {
		if (TEMP_FAILURE_RETRY(poll(watches.items, watches.count, LONGEST_SLEEP_MS)) < 0)
			return cy_error_system(errno, "cannot wait for samples");
		if (is_over(recorder, &watches))
			return NULL;
		CY_TRY(drain_rings(recorder, true));
	}
}

// The kernel writes a LOST record only with the next one that fits, which at the end never comes.
// Linux 7.3 also counts samples that it drops for other reasons, and writes no record of those.
static struct cy_error *write_last_losses(struct cy_recorder *recorder)
{
	uint64_t lost = cy_sampler_lost(&recorder->sampler);
	uint64_t told = cy_census_tally(recorder->census).lost;
	recorder->ring_filled |= told > 0;
	if (lost <= told)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_encode_lost_samples(encoder_for(recorder, &out), lost - told);
	return keep_encoded(recorder, &out);
}

static struct cy_error *add_last_features(struct cy_recorder *recorder,
					  struct cy_binary_vec *binaries)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	struct cy_tally tally = cy_census_tally(recorder->census);
	if (tally.samples) {
		cy_encode_u64(&out, tally.first_time);
		cy_encode_u64(&out, tally.last_time);
	}
	CY_TRY(cy_header_add_encoded(&recorder->header, CY_FEATURE_SAMPLE_TIME, &out));
	CY_TRY(cy_spe_trace_add_index(&recorder->trace, &recorder->header));
	CY_TRY(cy_census_sampled(recorder->census, binaries));
	CY_TRY(cy_binaries_identify(binaries));
	CY_FOR_EACH(binary, binaries)
		cy_encode_build_id(&out, &(struct cy_build_id_record){ -1, binary->mode, binary->id,
								       cy_text_of(binary->path) });
	return cy_header_add_encoded(&recorder->header, CY_FEATURE_BUILD_ID, &out);
}

struct cy_error *cy_recorder_finish(struct cy_recorder *recorder, struct cy_recorded *ret)
{
	CY_SCOPED(cy_binary_vec) binaries = { 0 };
	cy_sampler_switch(&recorder->sampler, false);
	CY_TRY(drain_rings(recorder, false));
	CY_TRY(write_last_losses(recorder));
	CY_TRY(add_last_features(recorder, &binaries));
	CY_TRY(cy_writer_finish(&recorder->writer));
	struct cy_tally tally = cy_census_tally(recorder->census);
	bool kernel_too = samples_the_kernel(recorder) &&
			  tally.last_time - tally.first_time >= long_recording_ns;
	if (recorder->options.fill_cache)
		cy_binaries_keep(&binaries, kernel_too, recorder->options.warnings);
	*ret =
		(struct cy_recorded){ tally.samples,	     tally.lost,
				      recorder->writer.size, recorder->trace.bytes,
				      tally.trace_gaps,	     recorder->ring_filled };
	return NULL;
}
