// The way of records: from the rings, through the unwinder if stacks are live, to the file.
#include "measure/recorder_state.h"
#include "measure/startup.h"

static struct cy_error *keep(struct cy_recorder *recorder, struct cy_ring_span span)
{
	CY_TRY(cy_recorder_file_append(&recorder->file, span));
	if (!cy_file_plan_switches(&recorder->options.plan))
		return NULL;
	for (struct cy_record record; cy_ring_span_take(&span, recorder->spare, &record);)
		CY_TRY(cy_history_note(&recorder->history, &record));
	return NULL;
}

static struct cy_error *unwind(struct cy_recorder *recorder, struct cy_ring_span span)
{
	for (struct cy_record record; cy_ring_span_take(&span, recorder->spare, &record);) {
		CY_TRY(cy_census_preview(recorder->file.census, &record));
		CY_TRY(cy_live_add(recorder->live, &record));
	}
	return NULL;
}

static struct cy_error *keep_unwound(struct cy_recorder *recorder)
{
	struct cy_text ready;
	CY_TRY(cy_live_take(recorder->live, &ready));
	struct cy_ring_span span = cy_ring_span_of(ready.start, ready.length);
	// The file got the start-up records at once, to be whole from its first moment.
	struct cy_record record;
	while (!recorder->live_is_past_start && cy_ring_span_take(&span, recorder->spare, &record))
		recorder->live_is_past_start = record.type == CY_RECORD_FINISHED_INIT;
	return keep(recorder, span);
}

static struct cy_encoder encoder_for(const struct cy_recorder *recorder, struct cy_out *out)
{
	cy_out_init_memory(out);
	return (struct cy_encoder){ out,
				    cy_attr_trailer_size(&recorder->header.events.items[0]->attr) };
}

static struct cy_ring_span span_of(struct cy_out *out)
{
	struct cy_text records = cy_out_contents(out);
	return cy_ring_span_of(records.start, records.length);
}

struct cy_error *cy_recorder_write_start(struct cy_recorder *recorder)
{
	CY_SCOPED(cy_out) out;
	struct cy_encoder encoder = encoder_for(recorder, &out);
	bool kernel_found;
	CY_TRY(cy_describe_kernel(encoder, &kernel_found));
	if (!kernel_found && cy_recorder_samples_the_kernel(recorder))
		cy_warn_of_hidden_kernel(recorder->options.warnings);
	const struct cy_counter *tracker =
		&recorder->sampler.counters.items[recorder->sampler.tracker];
	CY_TRY(cy_describe_tasks(encoder, &recorder->target, tracker->spec.attr.mmap_data));
	CY_TRY_ALLOC(!out.errnum);
	CY_TRY(keep(recorder, span_of(&out)));
	if (!recorder->live)
		return NULL;
	cy_encode_record_header(&out, CY_RECORD_FINISHED_INIT, 0, 0);
	CY_TRY_ALLOC(!out.errnum);
	return unwind(recorder, span_of(&out));
}

static struct cy_error *drain_ring(struct cy_recorder *recorder, struct cy_ring *ring, bool *any)
{
	struct cy_ring_span span = cy_ring_peek(ring);
	*any |= span.first_size > 0;
	recorder->recorded.ring_filled |= span.first_size + span.second_size > ring->size / 4 * 3;
	CY_TRY(recorder->live ? unwind(recorder, span) : keep(recorder, span));
	cy_ring_release(ring, span);
	return NULL;
}

// Samples are left to be overwritten, but not the names and maps that later ones will need.
static struct cy_error *skim_ring(struct cy_recorder *recorder, struct cy_ring *ring,
				  bool file_ends)
{
	CY_AUTO_FREE uint8_t *copy = malloc(ring->size);
	CY_TRY_ALLOC(copy);
	CY_TRY(keep(recorder, cy_ring_copy_others(ring, copy, &recorder->recorded.overrun)));
	return file_ends ? keep(recorder, cy_ring_copy_samples(ring, copy)) : NULL;
}

static struct cy_error *run_round(struct cy_recorder *recorder, bool file_ends, bool goes_on)
{
	struct cy_writer *writer = &recorder->file.writer;
	uint64_t traced = recorder->trace.bytes;
	bool any = false;
	CY_FOR_EACH(ring, &recorder->sampler.rings)
		if (ring->control)
			CY_TRY(ring->backward ? skim_ring(recorder, ring, file_ends)
					      : drain_ring(recorder, ring, &any));
	CY_TRY(cy_spe_trace_drain(&recorder->trace, writer, goes_on && !recorder->sampler.paused));
	if (recorder->live)
		return cy_live_end_round(recorder->live) ?: keep_unwound(recorder);
	// Skimming ends no round, since older samples are still to follow.
	if (!any && recorder->trace.bytes == traced)
		return NULL;
	return cy_writer_append_mark(writer, CY_RECORD_FINISHED_ROUND);
}

struct cy_error *cy_recorder_drain(struct cy_recorder *recorder, bool file_ends)
{
	CY_TRY(run_round(recorder, file_ends, true));
	return file_ends ? NULL : cy_recorder_file_checkpoint(&recorder->file);
}

// The kernel writes a LOST record only with the next one that fits, which at the end never comes.
// Linux 7.3 also counts the ticks that a late timer missed, and writes no record of those. Readers
// take the last record, as perf writes it, for the file's total, and do not add the LOST records to
// it.
static struct cy_error *write_last_losses(struct cy_recorder *recorder)
{
	uint64_t told_here = cy_census_tally(recorder->file.census).lost;
	uint64_t told = recorder->lost_before + told_here;
	uint64_t untold = CY_MAX(cy_sampler_lost(&recorder->sampler), told) - told;
	recorder->recorded.ring_filled |= told > 0 && !recorder->options.sampling.overwrite;
	recorder->recorded.lost += untold;
	if (!told_here && !untold)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_encode_lost_samples(encoder_for(recorder, &out), told_here + untold);
	CY_TRY_ALLOC(!out.errnum);
	struct cy_text record = cy_out_contents(&out);
	return cy_writer_append(&recorder->file.writer, record.start, record.length);
}

struct cy_error *cy_recorder_drain_for_good(struct cy_recorder *recorder)
{
	CY_TRY(run_round(recorder, true, false));
	if (recorder->live)
		CY_TRY(cy_live_finish(recorder->live) ?: keep_unwound(recorder));
	return write_last_losses(recorder);
}
