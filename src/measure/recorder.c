#include "measure/binaries.h"
#include "measure/detail_features.h"
#include "measure/host_features.h"
#include "measure/recorder_state.h"
#include "measure/tracing_data.h"

// Listing the kernel's symbols takes 50 ms, so a shorter recording leaves that to its first report.
static const uint64_t long_recording_ns = UINT64_C(5000000000);

static bool has_stamped_names(const struct cy_file_plan *plan)
{
	return plan->timestamped || cy_file_plan_switches(plan);
}

// A file does not say when sampling was off, so its reader would take that time for a wait.
static struct cy_error *check_off_cpu(const struct cy_recorder_options *options)
{
	if (!options->sampling.off_cpu)
		return NULL;
	if (options->schedule.turn_count > 1 || options->control->fd >= 0)
		return cy_error_advise(
			cy_error_usage("--off-cpu cannot go with --control or ranges of -D: "
				       "a pause would count as blocked time"),
			"record it all, and choose a part with 'cyclops report --time'");
	if (options->sampling.overwrite)
		return cy_error_usage("--off-cpu cannot go with --overwrite, which would drop the "
				      "stacks of waits");
	return NULL;
}

static struct cy_error *check_plan(const struct cy_recorder *recorder)
{
	const struct cy_file_plan *plan = &recorder->options.plan;
	const struct cy_sampling *sampling = &recorder->options.sampling;
	const struct cy_output *output = &recorder->file.writer.output;
	if (has_stamped_names(plan) && output->is_stream)
		return cy_error_usage(
			"--switch-output and --timestamp-filename need a file, not %s",
			output->name);
	if (plan->most_files && !cy_file_plan_switches(plan))
		return cy_error_usage("--switch-max-files needs --switch-output");
	if (sampling->overwrite && plan->switch_size)
		return cy_error_usage("with --overwrite a file does not grow, so it can be "
				      "switched by time or signal, but not by size");
	if (sampling->overwrite && cy_sampling_is_live(sampling))
		return cy_error_advise(
			cy_error_usage("--overwrite reads no samples while it runs, so it cannot "
				       "unwind them live"),
			"use --call-graph dwarf, and then 'cyclops pack'");
	if (recorder->trace.streams.count &&
	    (plan->compression || cy_file_plan_switches(plan) || sampling->overwrite))
		return cy_error_usage(
			"an SPE trace cannot go with -z, --switch-output or --overwrite");
	return NULL;
}

struct cy_error *cy_recorder_create(const struct cy_recorder_options *options,
				    struct cy_recorder **ret)
{
	CY_TRY(check_off_cpu(options));
	CY_AUTO(cy_recorder) *recorder = calloc(1, sizeof(*recorder));
	CY_TRY_ALLOC(recorder);
	recorder->options = *options;
	CY_TRY(cy_recorder_file_init(&recorder->file, options->path, &recorder->header));
	CY_TRY(cy_target_init(&recorder->target, &options->target,
			      options->workload ? options->workload->pid : 0));
	CY_TRY(cy_add_host_features(&recorder->header, options->command_line));
	CY_TRY(cy_sampler_init(&recorder->sampler, &options->sampling, &recorder->target,
			       options->warnings));
	CY_TRY(cy_spe_trace_init(&recorder->trace, &recorder->sampler, options->sampling.aux_size));
	CY_TRY(check_plan(recorder));
	CY_TRY(cy_sampler_describe(&recorder->sampler, &recorder->header));
	CY_TRY(cy_add_detail_features(&recorder->header));
	CY_TRY(cy_add_tracing_data(&recorder->header, &recorder->sampler));
	if (cy_sampling_is_live(&options->sampling))
		CY_TRY(cy_live_create(&recorder->header, options->warnings, &recorder->live));
	*ret = CY_STEAL(recorder);
	return NULL;
}

void cy_recorder_destroy(struct cy_recorder *recorder)
{
	if (!recorder)
		return;
	cy_live_destroy(recorder->live);
	cy_history_deinit(&recorder->history);
	cy_rotation_deinit(&recorder->rotation);
	cy_spe_trace_deinit(&recorder->trace);
	cy_sampler_deinit(&recorder->sampler);
	cy_target_deinit(&recorder->target);
	cy_recorder_file_deinit(&recorder->file);
	cy_header_deinit(&recorder->header);
	free(recorder);
}

bool cy_recorder_samples_the_kernel(const struct cy_recorder *recorder)
{
	CY_FOR_EACH(event, &recorder->header.events)
		if (!(*event)->attr.exclude_kernel)
			return true;
	return false;
}

static struct cy_error *begin_file(struct cy_recorder *recorder)
{
	bool unseen_code =
		recorder->trace.streams.count || recorder->options.sampling.all_build_ids;
	CY_FOR_EACH(event, &recorder->header.events)
		unseen_code |= !!((*event)->attr.sample_type & PERF_SAMPLE_STACK_USER);
	if (recorder->options.sampling.has_clock)
		CY_TRY(cy_add_clock_features(&recorder->header, recorder->options.sampling.clock));
	recorder->file.no_build_ids = recorder->options.sampling.no_build_ids;
	CY_TRY(cy_recorder_file_begin(&recorder->file, recorder->options.plan.compression,
				      unseen_code));
	return cy_spe_trace_begin(&recorder->trace, &recorder->file.writer);
}

static struct cy_error *end_start_up(struct cy_recorder *recorder)
{
	CY_TRY(cy_writer_append_mark(&recorder->file.writer, CY_RECORD_FINISHED_INIT));
	return cy_recorder_file_checkpoint(&recorder->file);
}

struct cy_error *cy_recorder_start(struct cy_recorder *recorder)
{
	CY_TRY(begin_file(recorder));
	// Before /proc is read, so that whatever changes meanwhile is in one or the other.
	if (recorder->target.kind != CY_TARGET_WORKLOAD)
		cy_sampler_switch(&recorder->sampler, true);
	CY_TRY(cy_recorder_write_start(recorder));
	CY_TRY(end_start_up(recorder));
	// Rings that have filled meanwhile would have no room for the workload's names and maps.
	if (recorder->target.kind != CY_TARGET_WORKLOAD)
		CY_TRY(cy_recorder_drain(recorder, false));
	if (recorder->options.workload)
		CY_TRY(cy_workload_start(recorder->options.workload));
	return cy_output_publish(&recorder->file.writer.output);
}

static void count_file(struct cy_recorder *recorder)
{
	struct cy_recorded *recorded = &recorder->recorded;
	const struct cy_recorder_file *file = &recorder->file;
	struct cy_tally tally = cy_census_tally(file->census);
	recorded->files++;
	recorded->bytes += file->writer.size;
	recorded->samples += tally.samples;
	recorded->lost += tally.lost + tally.dropped;
	recorder->lost_before += tally.lost;
	recorded->trace_gaps += tally.trace_gaps;
}

static void fill_cache(const struct cy_recorder *recorder)
{
	struct cy_tally tally = cy_census_tally(recorder->file.census);
	bool kernel_too = cy_recorder_samples_the_kernel(recorder) &&
			  tally.last_time - tally.first_time >= long_recording_ns;
	if (recorder->options.fill_cache)
		cy_binaries_keep(&recorder->file.binaries, kernel_too, recorder->options.warnings);
}

static struct cy_error *end_file(struct cy_recorder *recorder)
{
	const struct cy_recorder_options *options = &recorder->options;
	struct cy_recorder_file *file = &recorder->file;
	CY_TRY(cy_spe_trace_add_index(&recorder->trace, &recorder->header));
	CY_TRY(cy_recorder_file_finish(file));
	count_file(recorder);
	fill_cache(recorder);
	CY_AUTO_FREE char *path = CY_STEAL(file->writer.output.path); // past any symbolic link
	cy_recorder_file_deinit(file);
	if (!has_stamped_names(&options->plan))
		return NULL;
	return cy_rotation_add(&recorder->rotation, path, options->plan.most_files,
			       recorder->recorded.last_path);
}

struct cy_error *cy_recorder_switch_file(struct cy_recorder *recorder)
{
	// In this order, so that a task's last samples are in a file that still knows it.
	CY_TRY(cy_history_prune(&recorder->history));
	CY_TRY(cy_recorder_drain(recorder, true));
	CY_TRY(end_file(recorder));
	cy_warn(recorder->options.progress, "finished %s", recorder->recorded.last_path);

	const struct cy_history_bytes *past = &recorder->history.records;
	CY_TRY(cy_recorder_file_init(&recorder->file, recorder->options.path, &recorder->header));
	CY_TRY(begin_file(recorder));
	CY_TRY(cy_recorder_file_append(&recorder->file, cy_ring_span_of(past->items, past->count)));
	CY_TRY(end_start_up(recorder));
	return cy_output_publish(&recorder->file.writer.output);
}

static bool samples_only_clocks(const struct cy_recorder *recorder)
{
	CY_FOR_EACH(event, &recorder->header.events)
		if (!cy_attr_is_clock(&(*event)->attr) && !cy_attr_is_dummy(&(*event)->attr))
			return false;
	return true;
}

struct cy_error *cy_recorder_finish(struct cy_recorder *recorder, struct cy_recorded *ret)
{
	cy_sampler_switch(&recorder->sampler, false);
	struct cy_error *err = cy_recorder_drain_for_good(recorder) ?: end_file(recorder);
	if (err)
		return cy_recorder_file_abandon(&recorder->file, err);
	*ret = recorder->recorded;
	ret->by_timer = samples_only_clocks(recorder) && !recorder->options.sampling.overwrite;
	ret->trace_bytes = recorder->trace.bytes;
	return NULL;
}
