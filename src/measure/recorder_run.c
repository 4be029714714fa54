// The recorder's waiting: for rings to fill, for commands and signals, and for times to come.
#include <sys/eventfd.h>

#include "measure/recorder_state.h"
#include "measure/times.h"
#include "measure/watches.h"

enum {
	// What a recorder that is killed can lose.
	LONGEST_ROUND_MS = 250
};

enum {
	WATCH_STOP,
	WATCH_SWITCH,
	WATCH_CONTROL,
	WATCH_WORKLOAD,
	OWN_WATCHES
};

struct run {
	struct cy_recorder *recorder;
	struct cy_watches watches;
	uint64_t start;
	size_t turns_taken;
	uint64_t next_switch; // UINT64_MAX for never
	bool over;
};

static void run_deinit(struct run *run)
{
	cy_watches_deinit(&run->watches);
}

static struct cy_error *watch_all(struct run *run, int stop_fd, int switch_fd)
{
	const struct cy_recorder_options *options = &run->recorder->options;
	CY_TRY(cy_watches_init(&run->watches, OWN_WATCHES, &run->recorder->sampler));
	struct pollfd *own = run->watches.all.items;
	own[WATCH_STOP].fd = stop_fd;
	own[WATCH_SWITCH].fd = switch_fd;
	own[WATCH_CONTROL].fd = options->control->fd;
	own[WATCH_WORKLOAD].fd = options->workload ? options->workload->exit_fd : -1;
	return NULL;
}

static uint64_t next_turn(const struct run *run)
{
	const struct cy_schedule *schedule = &run->recorder->options.schedule;
	return run->turns_taken < schedule->turn_count
		       ? run->start + schedule->turns[run->turns_taken]
		       : UINT64_MAX;
}

static struct cy_error *wait_for_news(struct run *run)
{
	uint64_t now = cy_now(), due = CY_MAX(CY_MIN(next_turn(run), run->next_switch), now);
	uint64_t round_ms = run->recorder->live ? CY_LIVE_ROUND_MS : LONGEST_ROUND_MS;
	round_ms =
		CY_MIN(round_ms, (uint64_t)cy_census_longest_sleep_ms(run->recorder->file.census));
	return cy_watches_wait(&run->watches, CY_MIN(due - now, round_ms * CY_NS_PER_MS));
}

static bool is_over(struct run *run)
{
	if (run->watches.all.items[WATCH_STOP].revents)
		return true;
	if (run->watches.all.items[WATCH_WORKLOAD].revents &&
	    cy_workload_has_ended(run->recorder->options.workload))
		return true;
	// A workload's events hang up before it has a status, and also if it runs a setuid program.
	return !cy_watches_have_events(&run->watches) &&
	       run->recorder->target.kind != CY_TARGET_WORKLOAD;
}

static void switch_sampling(struct cy_recorder *recorder, bool on)
{
	cy_sampler_pause(&recorder->sampler, !on);
	cy_warn(recorder->options.progress, "Events %s", on ? "enabled" : "disabled");
}

static void obey(struct run *run)
{
	const struct cy_recorder_options *options = &run->recorder->options;
	enum cy_control_command command = cy_control_take(options->control);
	if (command == CY_CONTROL_ENABLE || command == CY_CONTROL_DISABLE)
		switch_sampling(run->recorder, command == CY_CONTROL_ENABLE);
	run->over |= command == CY_CONTROL_STOP;
	cy_control_answer(options->control, command, options->warnings);
	run->watches.all.items[WATCH_CONTROL].fd = options->control->fd;
}

static bool is_time_to_switch(struct run *run, uint64_t now)
{
	const struct cy_file_plan *plan = &run->recorder->options.plan;
	const struct cy_recorder_file *file = &run->recorder->file;
	const struct pollfd *request = &run->watches.all.items[WATCH_SWITCH];
	bool asked = request->revents && eventfd_read(request->fd, &(eventfd_t){ 0 }) == 0;
	bool due = now >= run->next_switch;
	if (due) // at multiples of the period, so that lateness does not add up
		run->next_switch = now + plan->switch_time - (now - run->start) % plan->switch_time;
	// Its start-up records alone may exceed the size.
	bool full = plan->switch_size && file->writer.size >= plan->switch_size &&
		    cy_census_tally(file->census).samples;
	return asked || due || full;
}

static struct cy_error *do_what_is_due(struct run *run)
{
	struct cy_recorder *recorder = run->recorder;
	uint64_t now = cy_now(), max_size = recorder->options.plan.max_size;
	while (now >= next_turn(run))
		switch_sampling(recorder, run->turns_taken++ % 2 == 0);
	CY_TRY(cy_recorder_drain(recorder, false));
	run->over = recorder->recorded.reached_max_size =
		max_size && recorder->recorded.bytes + recorder->file.writer.size >= max_size;
	return !run->over && is_time_to_switch(run, now) ? cy_recorder_switch_file(recorder) : NULL;
}

static struct cy_error *run_to_the_end(struct run *run)
{
	while (!run->over) {
		CY_TRY(wait_for_news(run));
		run->over = is_over(run);
		if (run->watches.all.items[WATCH_CONTROL].revents)
			obey(run);
		if (!run->over)
			CY_TRY(do_what_is_due(run));
	}
	return NULL;
}

struct cy_error *cy_recorder_run(struct cy_recorder *recorder, int stop_fd, int switch_fd)
{
	uint64_t now = cy_now(), period = recorder->options.plan.switch_time;
	CY_SCOPED(run) run = { recorder, .start = now,
			       .next_switch = period ? now + period : UINT64_MAX };
	if (recorder->options.schedule.starts_disabled)
		cy_warn(recorder->options.progress, "Events disabled");
	struct cy_error *err = watch_all(&run, stop_fd, switch_fd) ?: run_to_the_end(&run);
	return err ? cy_recorder_file_abandon(&recorder->file, err) : NULL;
}
