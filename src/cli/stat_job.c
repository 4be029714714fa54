#include "cli/stat_job.h"

#include <signal.h>

#include "cli/stop_signals.h"

static void keep_remark(struct cy_warnings *warnings, const char *text)
{
	struct cy_stat_job *job = CY_CONTAINER_OF(warnings, struct cy_stat_job, remarks);
	cy_error_destroy(cy_reasons_add(&job->reasons, (struct cy_reason){ .cause = text }));
}

static void say_progress(struct cy_warnings *warnings, const char *text)
{
	if (!cy_stat_may_speak(&CY_CONTAINER_OF(warnings, struct cy_stat_job, progress)->settings))
		return;
	// Without our name in front, for the scripts that wait for perf's lines.
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDERR_FILENO);
	cy_out_printable(&out, cy_text_of(text));
	cy_out_char(&out, '\n');
	cy_error_destroy(cy_out_flush(&out));
}

static void fold(const struct cy_stat_job *job, const struct cy_counts *from, struct cy_counts *to)
{
	cy_counts_clear(to);
	to->seconds = from->seconds;
	for (size_t event = 0; event < from->events; event++) {
		for (size_t i = 0; i < from->places; i++) {
			struct cy_count count = *cy_counts_at(from, event, i);
			count.unseen = count.state == CY_COUNT_MISSED && job->settings.scale
					       ? count.enabled
					       : 0;
			size_t place =
				cy_place_of(&job->places, job->cpus.all.items[i].numbers[0], -1);
			cy_count_add(cy_counts_at(to, event, place), &count);
		}
		for (size_t place = 0; place < to->places; place++)
			cy_count_extrapolate(cy_counts_at(to, event, place));
	}
}

static void read_counts(struct cy_stat_job *job)
{
	if (!job->cpus.kind) {
		cy_counting_read(job->session.counting, &job->interval, &job->run);
		return;
	}
	cy_counting_read(job->session.counting, &job->cpu_interval, &job->cpu_run);
	fold(job, &job->cpu_interval, &job->interval);
	fold(job, &job->cpu_run, &job->run);
}

static struct cy_error *record_round(struct cy_stat_job *job, double seconds)
{
	const struct cy_counts *totals = job->cpus.kind ? &job->cpu_run : &job->run;
	return job->recorder ? cy_stat_recorder_add(job->recorder, totals, seconds) : NULL;
}

static struct cy_error *show_interval(struct cy_session *session, double seconds)
{
	struct cy_stat_job *job = CY_CONTAINER_OF(session, struct cy_stat_job, session);
	read_counts(job);
	CY_TRY(record_round(job, seconds));
	return job->settings.quiet ? NULL
				   : cy_stat_print_interval(&job->output, &job->interval, seconds);
}

static struct cy_error *run_hook(const char *option, const char *command)
{
	// NOLINTNEXTLINE(cert-env33-c): the option's value is a shell command, as in perf
	if (command && system(command) != 0)
		return cy_error_new("the command of %s failed: %s", option, command);
	return NULL;
}

// There is no point in running a command if nothing at all can be counted.
static struct cy_error *check_something_counts(struct cy_stat_job *job)
{
	const struct cy_roster *roster = &job->roster;
	for (size_t i = 0; i < roster->list.specs.count; i++)
		if (!roster->fates[i].failure || roster->fates[i].group_too_large)
			return NULL;
	if (!roster->list.specs.count)
		return NULL;
	const struct cy_error *first = roster->fates[0].failure;
	struct cy_error *err = cy_error_new("cannot count %s: %s", roster->list.specs.items[0].name,
					    first->message);
	return first->advice ? cy_error_advise(err, "%s", first->advice) : err;
}

static void end_workload(struct cy_stat_job *job, struct cy_workload *workload)
{
	// A command that is cut short was only a timer, unless it was itself what was counted.
	bool was_timer = workload->pid && job->target.kind != CY_TARGET_WORKLOAD;
	if (job->session.ending == CY_ENDED_BY_COUNT && !was_timer)
		cy_workload_wait(workload);
	cy_workload_end(workload);
	job->used = cy_times_of_usage(&workload->usage);
	if (workload->status) {
		job->failure.status = workload->status;
		job->failure.signal = workload->signal;
	}
	if (was_timer)
		return;
	job->status = workload->status ?: job->status;
	if (!job->settings.compare && workload->signal && workload->signal != SIGINT &&
	    workload->signal != SIGPIPE)
		cy_warn(&job->progress, "%s: %s", workload->name, strsignal(workload->signal));
}

static struct cy_error *count_once(struct cy_stat_job *job, char *const *command,
				   const bool *chosen)
{
	const struct cy_stat_settings *settings = &job->settings;
	CY_SCOPED(cy_workload) workload = CY_NO_WORKLOAD;
	bool piped = job->recorder && strcmp(settings->recording, "-") == 0;
	if (*command)
		CY_TRY(cy_workload_init(&workload, command, piped ? STDERR_FILENO : STDOUT_FILENO));
	if (workload.pid && cy_stop_was_asked())
		kill(workload.pid, SIGINT); // it came too early to reach the command
	cy_target_follow(&job->target, workload.pid);
	struct cy_counting_request request = {
		.events = &job->roster.list,
		.target = &job->target,
		.places = job->cpus.kind ? &job->cpus : &job->places,
		.chosen = chosen,
		.cgroups = job->roster.cgroups,
		.fates = job->roster.fates,
		.workload = &workload,
		.unscaled = !settings->scale,
	};
	CY_AUTO(cy_counting) *counting = NULL;
	CY_TRY(cy_counting_create(&request, &counting));
	CY_TRY(check_something_counts(job));
	if (!job->output.out.start)
		CY_TRY(cy_stat_output_open(&job->output));
	job->session = (struct cy_session){
		.timetable = settings->timetable,
		.counting = counting,
		.target = &job->target,
		.workload = *command ? &workload : NULL,
		.control = &job->control,
		.stop_fd = job->stop_fd,
		.progress = &job->progress,
		.on_interval = show_interval,
	};
	struct cy_error *err = cy_session_run(&job->session);
	read_counts(job);
	end_workload(job, &workload);
	return err || settings->timetable.interval ? err : record_round(job, job->session.seconds);
}

static void choose_pass(const struct cy_plan *plan, size_t pass, bool *chosen)
{
	for (size_t i = 0; i < plan->event_count; i++)
		chosen[i] = cy_plan_runs_in(plan, i, pass);
}

struct cy_error *cy_stat_job_repeat(struct cy_stat_job *job, char *const *command)
{
	const struct cy_stat_settings *settings = &job->settings;
	CY_AUTO_FREE bool *chosen = calloc(job->plan.event_count + 1, sizeof(*chosen));
	CY_TRY_ALLOC(chosen);
	for (size_t pass = 0; !pass || (pass < job->plan.pass_count && !cy_stop_was_asked());
	     pass++) {
		choose_pass(&job->plan, pass, chosen);
		if (settings->sync)
			sync();
		CY_TRY(run_hook("--pre", settings->pre));
		CY_TRY(count_once(job, command, settings->exact ? chosen : NULL));
		cy_counts_average(&job->mean, &job->run);
		cy_spread_add(&job->times.elapsed, job->session.seconds);
		if (settings->list_runs)
			CY_TRY_ALLOC(cy_double_vec_push(&job->times.runs, job->session.seconds));
		CY_TRY(run_hook("--post", settings->post));
	}
	return NULL;
}

void cy_stat_job_forget(struct cy_stat_job *job)
{
	cy_counts_clear(&job->mean);
	job->times.elapsed = (struct cy_spread){ 0 };
}

static struct cy_error *plan_passes(struct cy_stat_job *job)
{
	struct cy_plan_machine machine;
	CY_TRY(cy_plan_machine_init(&machine, &job->context));
	CY_TRY(cy_plan_init(&job->plan, &machine, &job->roster.list));
	for (size_t i = 0; i < job->plan.event_count; i++)
		if (job->plan.events[i].obstacle)
			return cy_error_new("cannot count %s in any pass: %s",
					    job->roster.list.specs.items[i].name,
					    job->plan.events[i].obstacle);
	if (job->plan.pass_count > 1)
		cy_warn(&job->remarks,
			"the events were counted in %zu passes, each a run of the command",
			job->plan.pass_count);
	return NULL;
}

static bool is_all_uncore(const struct cy_event_list *list)
{
	bool any = false;
	CY_FOR_EACH(spec, &list->specs) {
		if (!spec->tool && !cy_event_is_uncore(spec))
			return false;
		any |= !spec->tool;
	}
	return any;
}

static struct cy_error *prepare_recording(struct cy_stat_job *job)
{
	if (job->target.kind == CY_TARGET_CPUS) {
		size_t events = job->roster.list.specs.count;
		job->cpus.kind = CY_AGGREGATE_CPU;
		CY_TRY(cy_places_find(&job->cpus, &job->target));
		CY_TRY(cy_counts_init(&job->cpu_interval, events, job->cpus.all.count));
		CY_TRY(cy_counts_init(&job->cpu_run, events, job->cpus.all.count));
	}
	return cy_stat_recorder_create(&job->settings, &job->roster,
				       job->cpus.kind ? &job->cpus : &job->places, &job->recorder);
}

static struct cy_error *prepare(struct cy_stat_job *job)
{
	struct cy_stat_settings *settings = &job->settings;
	struct cy_target_request *target = &settings->target;
	CY_TRY(cy_stat_roster_init(&job->roster, settings, &job->context));
	target->all_cpus |= !target->pids && !target->tids && is_all_uncore(&job->roster.list);
	if (settings->exact)
		CY_TRY(plan_passes(job));
	// Each run aims the target at its own process.
	CY_TRY(cy_target_init(&job->target, target, cy_stat_has_command(settings) ? getpid() : 0));
	job->places.kind = settings->aggregation;
	job->places.cache_level = settings->cache_level;
	CY_TRY(cy_places_find(&job->places, &job->target));
	struct cy_counts *tables[] = { &job->interval, &job->run, &job->mean };
	for (size_t i = 0; i < CY_COUNT(tables); i++)
		CY_TRY(cy_counts_init(tables[i], job->roster.list.specs.count,
				      job->places.all.count));
	if (settings->action == CY_STAT_RECORD)
		CY_TRY(prepare_recording(job));
	if (settings->control)
		CY_TRY(cy_control_init(&job->control, settings->control));
	return cy_catch_stop_signals(cy_stat_has_command(settings), &job->stop_fd);
}

struct cy_error *cy_stat_job_init(struct cy_stat_job *job, struct cy_args args)
{
	*job = (struct cy_stat_job){
		.context = { .warnings = &job->remarks },
		.control = CY_NO_CONTROL,
		.output = { &job->settings, &job->roster, &job->places, .file = -1 },
		.remarks = { keep_remark },
		.progress = { say_progress },
	};
	CY_TRY(cy_stat_settings_init(&job->settings, args));
	return job->settings.action == CY_STAT_REPORT ? NULL : prepare(job);
}

void cy_stat_job_deinit(struct cy_stat_job *job)
{
	cy_stat_recorder_destroy(job->recorder);
	cy_counts_deinit(&job->cpu_interval);
	cy_counts_deinit(&job->cpu_run);
	cy_places_deinit(&job->cpus);
	cy_stat_output_deinit(&job->output);
	cy_reasons_deinit(&job->reasons);
	cy_double_vec_deinit(&job->times.runs);
	cy_counts_deinit(&job->interval);
	cy_counts_deinit(&job->run);
	cy_counts_deinit(&job->mean);
	cy_control_deinit(&job->control);
	cy_plan_deinit(&job->plan);
	cy_places_deinit(&job->places);
	cy_target_deinit(&job->target);
	cy_stat_roster_deinit(&job->roster);
	cy_event_context_deinit(&job->context);
	cy_stat_settings_deinit(&job->settings);
}
