// turbostat on a capture.
#include "cli/messages.h"
#include "cli/stop_signals.h"
#include "cli/turbostat.h"
#include "cli/turbostat_clock.h"
#include "power/capture.h"
#include "power/subset.h"

// A stretch of the capture in which no CPU came or went.
struct stretch {
	struct cy_power_subset subset;
	struct cy_power_snapshot whole, parts[2];
};

static void stretch_deinit(struct stretch *stretch)
{
	cy_power_subset_deinit(&stretch->subset);
	cy_power_snapshot_deinit(&stretch->whole);
	cy_power_snapshot_deinit(&stretch->parts[0]);
	cy_power_snapshot_deinit(&stretch->parts[1]);
}

static struct cy_error *stretch_init(struct stretch *stretch, struct cy_power_replay *replay,
				     struct cy_turbostat_output *output)
{
	const struct cy_power_description *whole = cy_power_replay_description(replay);
	const struct cy_power_description *part = &stretch->subset.description;
	CY_TRY(cy_power_subset_init(&stretch->subset, whole, &output->settings->request.cpus));
	CY_TRY(cy_power_snapshot_init(&stretch->whole, whole));
	CY_TRY(cy_power_snapshot_init(&stretch->parts[0], part));
	CY_TRY(cy_power_snapshot_init(&stretch->parts[1], part));
	return cy_turbostat_choose(output, part);
}

static bool has_cpu(const struct cy_power_description *description, int number)
{
	CY_FOR_EACH(cpu, &description->cpus)
		if (cpu->number == number)
			return true;
	return false;
}

// The live view is shown at the pace at which it was measured. False if the user has had enough.
static bool linger(const struct cy_turbostat_output *output, int stopper)
{
	struct cy_turbostat_clock clock = {
		.period_ns = (uint64_t)(CY_MAX(output->interval.seconds, 0.001) * 1e9),
		.stopper = stopper,
		.ender = -1,
		.keys = isatty(STDIN_FILENO) ? STDIN_FILENO : -1,
	};
	cy_turbostat_clock_restart(&clock);
	return cy_turbostat_clock_wait(&clock, NULL) != CY_WAKE_STOP;
}

// It leaves *step at CY_REPLAY_CHANGE only if there is more to show.
static struct cy_error *play(struct stretch *stretch, struct cy_power_replay *replay,
			     struct cy_turbostat_output *output, int stopper,
			     enum cy_power_replay_step *step)
{
	for (size_t taken = 0;; taken++) {
		CY_TRY(cy_power_replay_read(replay, &stretch->whole, step));
		if (*step != CY_REPLAY_SNAPSHOT)
			return NULL;
		struct cy_power_snapshot *after = &stretch->parts[taken % 2];
		cy_power_subset_copy(&stretch->subset, &stretch->whole, after);
		if (!taken)
			continue;
		CY_TRY(cy_turbostat_show(output, &stretch->parts[(taken - 1) % 2], after));
		if ((output->settings->watch && !linger(output, stopper)) ||
		    cy_turbostat_is_done(output))
			return NULL;
	}
}

struct cy_error *cy_turbostat_replay(const struct cy_turbostat_settings *settings)
{
	CY_AUTO(cy_power_replay) *replay = NULL;
	CY_TRY(cy_power_replay_create(settings->replay, &cy_stderr_warnings, &replay));
	CY_FOR_EACH(number, &settings->request.cpus)
		if (!has_cpu(cy_power_replay_description(replay), *number))
			return cy_error_usage("--cpu: cpu %d is not in %s", *number,
					      settings->replay);
	int stopper = -1;
	if (settings->watch)
		CY_TRY(cy_catch_stop_signals(false, &stopper));

	CY_SCOPED(cy_turbostat_output) output = { settings, cy_power_replay_is_of_command(replay),
						  STDOUT_FILENO };
	enum cy_power_replay_step step = CY_REPLAY_CHANGE;
	for (bool first = true; step == CY_REPLAY_CHANGE; first = false) {
		CY_SCOPED(stretch) stretch = { 0 };
		CY_TRY(stretch_init(&stretch, replay, &output));
		if (cy_turbostat_only_describes(settings))
			return cy_turbostat_describe(&output);
		if (first)
			CY_TRY(cy_turbostat_open(&output));
		CY_TRY(play(&stretch, replay, &output, stopper, &step));
	}
	return NULL;
}
