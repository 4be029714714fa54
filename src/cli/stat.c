// cyclops stat: counts events for a command, running tasks or whole CPUs.
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/stat_job.h"
#include "cli/stop_signals.h"

static struct cy_error *show_totals(struct cy_stat_job *job, uint64_t runs)
{
	const struct cy_stat_settings *settings = &job->settings;
	job->times.repeated = settings->repeat > 1;
	bool one_run = job->times.elapsed.count == 1 && !job->times.repeated;
	job->times.used = one_run && job->target.kind == CY_TARGET_WORKLOAD ? &job->used : NULL;
	if (settings->quiet)
		return NULL;
	if (!settings->timetable.interval || settings->summary)
		CY_TRY(cy_stat_print_totals(&job->output, &job->mean, &job->times, runs));
	if (!cy_stat_may_speak(settings))
		return NULL;
	CY_TRY(cy_reasons_find(&job->reasons, &job->roster, &job->mean, &job->context));
	return cy_stat_print_reasons(&job->output, &job->reasons);
}

// What was counted before a failure is still shown.
static struct cy_error *measure(struct cy_stat_job *job)
{
	cy_stat_job_forget(job);
	struct cy_error *err = NULL;
	uint64_t runs = 0;
	do
		err = cy_stat_job_repeat(job, job->settings.command.items);
	while (!err && ++runs < job->settings.repeat && !cy_stop_was_asked());
	return job->times.elapsed.count > 0 ? cy_error_first(err, show_totals(job, runs)) : err;
}

static struct cy_error *measure_until_done(struct cy_stat_job *job)
{
	do
		CY_TRY(measure(job));
	while (!job->settings.repeat && !cy_stop_was_asked());
	return NULL;
}

static int run(struct cy_args args)
{
	CY_SCOPED(cy_stat_job) job;
	struct cy_error *err = cy_stat_job_init(&job, args);
	if (!err && job.settings.action == CY_STAT_REPORT)
		err = cy_stat_report(&job.settings);
	else if (!err)
		err = job.settings.compare ? cy_stat_compare(&job) : measure_until_done(&job);
	int status = cy_exit_status(err);
	return job.status ?: status;
}

const struct cy_command cy_stat_command = {
	.name = "stat",
	.summary = "count events for a command, running processes or whole CPUs",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Counts events for the command and all that it starts, prints the counts on standard\n"
		"error, and returns the command's exit status. With -p, -t, -a or -C those are\n"
		"counted, until the command ends or Ctrl-C is pressed. With neither a command nor a\n"
		"target, every CPU is counted. Each event that was not counted gets its reason.\n"
		"\n"
		"With --compare, two quoted commands are run by turns, and each count's difference is\n"
		"shown with its confidence interval.\n"
		"\n"
		"'stat record' also keeps the counts in perf.data, or in the file of its -o, and\n"
		"'stat report' shows them again.",
	.examples = "cyclops stat -- make -j8\n"
		    "cyclops stat -r 10 -e cycles,instructions,page-faults ./program\n"
		    "cyclops stat -a --per-core -I 1000 -x, -M insn_per_cycle\n"
		    "cyclops stat --exact --topdown --td-level 3 ./program\n"
		    "cyclops stat -r 20 --compare './old input' './new input'\n",
	.groups = cy_stat_option_groups,
	.takes_words = true,
	.verbs = (const char *const[]){ "record", "report", NULL },
	.subcommands = (const struct cy_command *const[]){ &cy_stat_record_command,
							   &cy_stat_report_command, NULL },
	.run = run,
};
