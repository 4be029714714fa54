// cyclops record: samples a command, running tasks or whole CPUs into a perf.data file.
#include "cli/record.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/record_dry_run.h"
#include "cli/stop_signals.h"
#include "measure/recorder.h"

static void say_progress(struct cy_warnings *unused, const char *message)
{
	cy_say("%s", message);
}

static struct cy_warnings progress = { say_progress };

static const char *output_path(const struct cy_record_settings *settings)
{
	return settings->output ?: "perf.data";
}

// A signal that comes before this returns ends the program, and leaves no file behind.
static struct cy_error *create_recorder(const struct cy_recorder_options *options, int *stop_fd,
					struct cy_recorder **ret)
{
	// Opening a FIFO waits for its reader, which the user must be able to give up.
	if (cy_is_stream(options->path))
		return cy_recorder_create(options, ret) ?: cy_hold_stop_signals(stop_fd);
	CY_TRY(cy_hold_stop_signals(stop_fd));
	struct cy_error *err = cy_recorder_create(options, ret);
	if (cy_stop_was_asked()) {
		cy_recorder_destroy(CY_STEAL(*ret));
		cy_obey_stop_signal();
	}
	return err;
}

static struct cy_error *run_recorder(const struct cy_recorder_options *options,
				     struct cy_recorded *ret)
{
	CY_AUTO(cy_recorder) *recorder = NULL;
	int stop_fd = -1, switch_fd = -1;
	CY_TRY(create_recorder(options, &stop_fd, &recorder));
	signal(SIGPIPE, SIG_IGN); // a closed pipe becomes an error of the write
	if (options->plan.switch_on_signal)
		CY_TRY(cy_count_signal(SIGUSR2, &switch_fd));
	struct cy_error *err = cy_recorder_start(recorder)
				       ?: cy_recorder_run(recorder, stop_fd, switch_fd)
				       ?: cy_recorder_finish(recorder, ret);
	// Only a command that will not end could hold the user now. Otherwise a signal that comes
	// just as the target ends would turn a good recording's status into a failure.
	if (options->workload && options->workload->pid)
		cy_release_stop_signals();
	return err;
}

static struct cy_error *choose_events(const struct cy_record_settings *settings,
				      struct cy_event_context *context,
				      struct cy_event_list *events, struct cy_sampling *ret)
{
	bool has_weights = false;
	if (settings->memory)
		CY_TRY(cy_add_memory_events(events, context, settings->memory, &has_weights));
	CY_FOR_EACH(text, &settings->events)
		CY_TRY(cy_event_list_parse(events, context, *text));
	if (!events->specs.count)
		CY_TRY(cy_add_default_sampled_event(events, context));
	*ret = settings->sampling;
	ret->events = events->specs;
	ret->weights |= has_weights;
	return NULL;
}

// The command does not inherit it.
static struct cy_error *take_priority(uint64_t priority)
{
	int highest = sched_get_priority_max(SCHED_FIFO);
	if (priority > (uint64_t)highest)
		return cy_error_usage("-r takes a priority from 1 to %d", highest);
	struct sched_param wanted = { .sched_priority = (int)priority };
	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &wanted) == 0)
		return NULL;
	return cy_error_advise(cy_error_system(errno, "cannot take the real-time priority of -r"),
			       "that needs CAP_SYS_NICE, or a higher 'ulimit -r'");
}

static struct cy_error *record(const struct cy_record_settings *settings, struct cy_args command,
			       struct cy_workload *workload, struct cy_recorded *ret)
{
	const struct cy_record_file_settings *file = &settings->file;
	CY_SCOPED(cy_event_context) context = { .warnings = settings->quiet ? NULL
									    : &cy_stderr_warnings };
	CY_SCOPED(cy_event_list) events = { 0 };
	CY_SCOPED(cy_control) control = CY_NO_CONTROL;
	struct cy_recorder_options options = {
		.path = output_path(settings),
		.target = settings->target,
		.plan = file->plan,
		.schedule = file->schedule,
		.control = &control,
		.workload = command.count ? workload : NULL,
		.command_line = cy_command_line.items,
		.fill_cache = !settings->no_cache,
		.warnings = settings->quiet ? NULL : &cy_stderr_warnings,
		.progress = settings->quiet ? NULL : &progress,
	};
	CY_TRY(choose_events(settings, &context, &events, &options.sampling));
	options.sampling.overwrite |= file->overwrite;
	options.target.starts_later = options.schedule.starts_disabled;
	options.sampling.pausable = file->control || options.target.starts_later;
	if (settings->dry_run)
		return cy_record_dry_run(&options, command.count);
	if (settings->priority)
		CY_TRY(take_priority(settings->priority));
	if (file->control)
		CY_TRY(cy_control_init(&control, file->control));
	// What the command prints must not land in the middle of the recording.
	int output = strcmp(options.path, "-") == 0 ? STDERR_FILENO : STDOUT_FILENO;
	if (command.count)
		CY_TRY(cy_workload_init(workload, command.items, output));
	return run_recorder(&options, ret);
}

static const char *cause_of_losses(const struct cy_recorded *recorded)
{
	if (recorded->ring_filled)
		return "to full buffers: enlarge them with -m, or sample less often";
	if (recorded->by_timer)
		return "to the kernel's timer firing late; the buffers had room: sample less often";
	return "in the kernel, though the buffers had room: sample less often";
}

static void warn_of_losses(const struct cy_recorded *recorded)
{
	double share = (double)recorded->lost / (double)(recorded->lost + recorded->samples);
	cy_warn(&cy_stderr_warnings, "lost %" PRIu64 " samples (%.1f%%) %s", recorded->lost,
		100 * share, cause_of_losses(recorded));
}

static void say_what_was_written(const char *path, const struct cy_recorded *recorded)
{
	double megabytes = (double)recorded->bytes / 1e6;
	const char *plural = recorded->samples == 1 ? "" : "s";
	path = strcmp(path, "-") == 0 ? "standard output" : path;
	path = *recorded->last_path ? recorded->last_path : path;
	if (recorded->trace_bytes && !recorded->samples)
		cy_say("wrote an SPE trace (%.3f MB) to %s", megabytes, path);
	else if (recorded->files > 1)
		cy_say("wrote %" PRIu64 " sample%s (%.3f MB) to %" PRIu64 " files, the last %s",
		       recorded->samples, plural, megabytes, recorded->files, path);
	else
		cy_say("wrote %" PRIu64 " sample%s (%.3f MB) to %s", recorded->samples, plural,
		       megabytes, path);
}

static void say_outcome(const struct cy_record_settings *settings,
			const struct cy_workload *workload, const struct cy_recorded *recorded)
{
	if (workload->signal && workload->signal != SIGINT && workload->signal != SIGPIPE)
		cy_say("%s: %s", workload->name, strsignal(workload->signal));
	if (recorded->lost)
		warn_of_losses(recorded);
	if (recorded->overrun)
		cy_warn(&cy_stderr_warnings,
			"a buffer was overwritten before it was searched for maps, so names may be missing: enlarge it with -m");
	if (recorded->reached_max_size)
		cy_say("stopped, since the recording has reached --max-size");
	if (recorded->trace_gaps)
		cy_warn(&cy_stderr_warnings,
			"the trace has %" PRIu64
			" gaps, where its buffer was full: enlarge that with -m ,SIZE, or sample less often with -c",
			recorded->trace_gaps);
	if (!settings->no_summary)
		say_what_was_written(output_path(settings), recorded);
}

int cy_record_run(const struct cy_record_settings *settings, struct cy_args command, bool *recorded)
{
	CY_SCOPED(cy_workload) workload = CY_NO_WORKLOAD;
	struct cy_recorded outcome = { 0 };
	struct cy_error *err = record(settings, command, &workload, &outcome);
	*recorded = !err && !settings->dry_run;
	if (!*recorded) {
		int status = cy_exit_status(err);
		return workload.status ?: status;
	}
	if (!settings->quiet)
		say_outcome(settings, &workload, &outcome);
	// A command that is still running was only a timer, unless it was itself what was sampled.
	bool cut_short = workload.pid;
	cy_workload_end(&workload);
	return cut_short && (settings->target.pids || settings->target.tids) ? CY_EXIT_OK
									     : workload.status;
}

static int run(struct cy_args args)
{
	struct cy_record_settings settings = { 0 };
	struct cy_error *err = cy_options_parse(&cy_record_command, &args, &settings);
	bool recorded;
	int status = err ? cy_exit_status(err) : cy_record_run(&settings, args, &recorded);
	cy_string_vec_deinit(&settings.events);
	return status;
}

const struct cy_command cy_record_command = {
	.name = "record",
	.summary = "sample a command, running processes or whole CPUs into perf.data",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Samples the command and all that it starts, and returns its exit status. With\n"
		"-p, -t, -a or -C those are sampled, until the command ends or Ctrl-C is pressed.\n"
		"With neither a command nor a target, every CPU is sampled.",
	.examples = "cyclops record -g -- make -j8\n"
		    "cyclops record -F 999 -p 1234 -- sleep 10\n"
		    "cyclops record -a -e page-faults -c 100\n"
		    "cyclops record -j any_call,u -- ./program\n"
		    "cyclops record -o - ./program | cyclops report -i -\n",
	.groups = (const struct cy_option_group[]){ { "What to sample", cy_record_target_options },
						    { "How to sample", cy_record_event_options },
						    { NULL, cy_record_rate_options },
						    { "What a sample holds",
						      cy_record_content_options },
						    CY_RECORD_FILE_GROUP,
						    { "What to write", cy_record_output_options },
						    { 0 } },
	.takes_words = true,
	.run = run,
};
