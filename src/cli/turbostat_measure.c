// turbostat on this machine: at intervals, or over the life of a command.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "cli/stop_signals.h"
#include "cli/turbostat.h"
#include "cli/turbostat_clock.h"
#include "measure/workload.h"
#include "power/capture.h"
#include "power/configuration.h"

static const uint64_t default_interval_ns = 5000000000;

struct run {
	const struct cy_turbostat_settings *settings;
	struct cy_turbostat_output output;
	struct cy_power_meter *meter;
	struct cy_power_capture *capture; // or null
	struct cy_power_snapshot before, after;
};

static void drop_meter(struct run *run)
{
	cy_power_snapshot_deinit(&run->before);
	cy_power_snapshot_deinit(&run->after);
	cy_power_meter_destroy(CY_STEAL(run->meter));
}

static void run_deinit(struct run *run)
{
	cy_turbostat_output_deinit(&run->output);
	cy_power_capture_destroy(run->capture);
	drop_meter(run);
}

// A run keeps its columns when the last CPU of a package, say, goes offline.
static void keep_topology(struct cy_power_description *now,
			  const struct cy_power_description *before)
{
	now->has_packages |= before->has_packages;
	now->has_dies |= before->has_dies;
	now->has_l3s |= before->has_l3s;
	now->has_nodes |= before->has_nodes;
	now->has_modules |= before->has_modules;
}

// After a failure, the run still has the meter that it had.
static struct cy_error *probe(struct run *run)
{
	struct cy_power_request request = run->settings->request;
	request.again = run->meter;
	struct cy_power_meter *meter;
	CY_TRY(cy_power_meter_create(&request, &meter));
	if (run->meter)
		keep_topology(cy_power_meter_description(meter),
			      cy_power_meter_description(run->meter));
	drop_meter(run);
	run->meter = meter;
	return cy_turbostat_choose(&run->output, cy_power_meter_description(meter));
}

// A capture holds every counter, so that its replay may choose any column.
static struct cy_error *start_meter(struct run *run)
{
	const struct cy_turbostat_settings *settings = run->settings;
	struct cy_power_description *description = cy_power_meter_description(run->meter);
	CY_FOR_EACH(counter, &description->counters)
		counter->wanted = settings->capture;
	cy_power_want(description, &run->output.chosen);
	if (settings->capture || cy_turbostat_prints_configuration(settings))
		CY_TRY(cy_power_read_configuration(run->meter));
	CY_TRY(cy_power_meter_start(run->meter));
	// A counter that looked readable may have failed to open.
	CY_TRY(cy_turbostat_choose(&run->output, description));
	CY_TRY(cy_power_snapshot_init(&run->before, description));
	return cy_power_snapshot_init(&run->after, description);
}

static struct cy_error *take(struct run *run, struct cy_power_snapshot *snapshot)
{
	CY_TRY(cy_power_meter_read(run->meter, snapshot));
	return run->capture ? cy_power_capture_add(run->capture, snapshot) : NULL;
}

static struct cy_error *take_first(struct run *run)
{
	if (run->capture)
		CY_TRY(cy_power_capture_describe(run->capture,
						 cy_power_meter_description(run->meter)));
	return take(run, &run->before);
}

static struct cy_error *prepare(struct run *run)
{
	CY_TRY(probe(run));
	CY_TRY(start_meter(run));
	CY_TRY(cy_turbostat_open(&run->output));
	if (!run->settings->capture)
		return NULL;
	return cy_power_capture_create(run->settings->capture, run->output.of_command,
				       &run->capture);
}

static struct cy_error *end_interval(struct run *run)
{
	CY_TRY(take(run, &run->after));
	struct cy_power_snapshot before = run->before;
	run->before = run->after;
	run->after = before;
	return cy_turbostat_show(&run->output, &before, &run->before);
}

static struct cy_error *follow_hotplug(struct run *run)
{
	struct cy_error *err = probe(run);
	// The meter stays stale, so the next interval looks again.
	if (err && err->errnum == ENODEV) {
		cy_error_destroy(err);
		return NULL;
	}
	CY_TRY(err);
	CY_TRY(start_meter(run));
	return take_first(run);
}

static struct cy_error *measure_intervals(struct run *run)
{
	struct cy_turbostat_clock clock = {
		.period_ns = run->settings->interval_ns ?: default_interval_ns,
		.keys = fcntl(STDIN_FILENO, F_GETFD) < 0 ? -1 : STDIN_FILENO,
	};
	CY_TRY(cy_count_signal(SIGUSR1, &clock.ender));
	CY_TRY(cy_catch_stop_signals(false, &clock.stopper));
	CY_TRY(prepare(run));
	cy_turbostat_clock_restart(&clock);
	CY_TRY(take_first(run));
	for (;;) {
		enum cy_turbostat_wake wake = cy_turbostat_clock_wait(&clock, run->meter);
		if (wake == CY_WAKE_ENDER && eventfd_read(clock.ender, &(eventfd_t){ 0 }) < 0)
			continue;
		CY_TRY(end_interval(run));
		if (wake == CY_WAKE_STOP || cy_turbostat_is_done(&run->output))
			return NULL;
		if (cy_power_meter_is_stale(run->meter))
			CY_TRY(follow_hotplug(run));
	}
}

static struct cy_error *measure_command(struct run *run, int *status)
{
	// It is made first, so that it has the user's limits and signals and not ours.
	CY_SCOPED(cy_workload) workload = CY_NO_WORKLOAD;
	CY_TRY(cy_workload_init(&workload, run->settings->command.items, STDOUT_FILENO));
	struct cy_turbostat_clock clock = { .ender = workload.exit_fd, .keys = -1 };
	CY_TRY(cy_catch_stop_signals(true, &clock.stopper));
	signal(SIGQUIT, SIG_IGN);
	signal(SIGUSR1, SIG_IGN);
	CY_TRY(prepare(run));
	cy_turbostat_clock_restart(&clock);
	CY_TRY(take_first(run));
	struct cy_error *err = cy_workload_start(&workload);
	while (!err && !cy_workload_has_ended(&workload))
		if (cy_turbostat_clock_wait(&clock, run->meter) == CY_WAKE_STOP)
			cy_workload_end(&workload);
	*status = workload.status;
	return err ?: end_interval(run);
}

struct cy_error *cy_turbostat_measure(const struct cy_turbostat_settings *settings, int *status)
{
	bool of_command = settings->command.count;
	CY_SCOPED(run) run = {
		.settings = settings,
		.output = { settings, of_command, of_command ? STDERR_FILENO : STDOUT_FILENO },
	};
	if (cy_turbostat_only_describes(settings)) {
		CY_TRY(probe(&run));
		return cy_turbostat_describe(&run.output);
	}
	CY_TRY(of_command ? measure_command(&run, status) : measure_intervals(&run));
	return run.capture ? cy_power_capture_finish(run.capture) : NULL;
}
