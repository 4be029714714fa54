// stat --compare: runs two commands by turns.
#include <signal.h>

#include "cli/stat_job.h"
#include "cli/stop_signals.h"

#define SHELL_SYNTAX "|&;<>()$`\\\"'*?[]{}#~!\n"

struct contest {
	struct cy_stat_job *job;
	bool by_shell;
	char **words[CY_RIVALS];	   // each ends with a null
	struct cy_counts means[CY_RIVALS]; // to find out why events were not counted
	struct cy_arena arena;
	struct cy_comparison comparison;
};

static bool needs_shell(const char *command)
{
	static const char *const builtins[] = { ".", ":", "cd", "command", "eval", "exec", "exit" };
	struct cy_text rest = cy_text_of(command), first;
	if (strpbrk(command, SHELL_SYNTAX) || !cy_text_take_word(&rest, &first))
		return true;
	for (size_t i = 0; i < CY_COUNT(builtins); i++)
		if (cy_text_is(first, builtins[i]))
			return true;
	return memchr(first.start, '=', first.length);
}

static struct cy_error *make_words(struct contest *contest, enum cy_rival side)
{
	struct cy_arena *arena = &contest->arena;
	const char *command = contest->job->settings.rivals[side];
	char **next = contest->words[side] = CY_ARENA_NEW(arena, char *, strlen(command) + 4);
	CY_TRY_ALLOC(next);
	struct cy_text rest = cy_text_of(contest->by_shell ? "/bin/sh -c" : command), word;
	while (cy_text_take_word(&rest, &word))
		CY_TRY_ALLOC(*next++ = cy_arena_copy(arena, word.start, word.length));
	if (contest->by_shell)
		CY_TRY_ALLOC(*next++ = cy_arena_strdup(arena, command));
	*next = NULL;
	return NULL;
}

static struct cy_error *describe_failure(const struct cy_stat_job *job)
{
	if (job->failure.signal)
		return cy_error_new("it was ended by a signal: %s", strsignal(job->failure.signal));
	return cy_error_advise(cy_error_new("it ended with status %d", job->failure.status),
			       "if that is as it should be, add '|| true' to the command");
}

static struct cy_error *run_side(struct contest *contest, enum cy_rival side, bool counts)
{
	struct cy_stat_job *job = contest->job;
	cy_stat_job_forget(job);
	struct cy_error *err = cy_stat_job_repeat(job, contest->words[side]);
	if (cy_stop_was_asked()) {
		cy_error_destroy(err);
		return NULL;
	}
	// A command that fails has not done its work, so its counts would mislead.
	if (job->failure.status) {
		job->status = job->failure.status;
		return cy_error_wrap(err ?: describe_failure(job), "command %c (%s)", 'A' + side,
				     job->settings.rivals[side]);
	}
	if (err || !counts)
		return err;
	CY_SCOPED(cy_rows) rows = { 0 };
	CY_TRY(cy_rows_fill(&rows, &job->roster, &job->places, &job->mean, &job->settings.rows));
	cy_counts_average(&contest->means[side], &job->mean);
	return cy_comparison_add(&contest->comparison, side, &rows.all, job->times.elapsed.mean);
}

static struct cy_error *run_round(struct contest *contest, uint64_t round, bool counts)
{
	for (unsigned turn = 0; turn < CY_RIVALS && !cy_stop_was_asked(); turn++)
		CY_TRY(run_side(contest, cy_rival_in_turn(round, turn), counts));
	contest->comparison.rounds += counts && !cy_stop_was_asked();
	return NULL;
}

static struct cy_error *run_rounds(struct contest *contest)
{
	const struct cy_stat_settings *settings = &contest->job->settings;
	uint64_t wanted = settings->repeat ?: UINT64_MAX;
	for (uint64_t round = 0; round < settings->warmup && !cy_stop_was_asked(); round++)
		CY_TRY(run_round(contest, round, false));
	for (uint64_t round = 0; round < wanted && !cy_stop_was_asked(); round++)
		CY_TRY(run_round(contest, round, true));
	if (!cy_stop_was_asked())
		return NULL;
	// With -r 0, a signal is the proper end.
	bool enough = !settings->repeat && contest->comparison.rounds;
	contest->job->status = enough ? 0 : 128 + SIGINT;
	return contest->comparison.rounds
		       ? NULL
		       : cy_error_new("stopped before both commands had been measured");
}

static struct cy_error *show(struct contest *contest)
{
	struct cy_stat_job *job = contest->job;
	for (enum cy_rival side = 0; side < CY_RIVALS; side++)
		CY_TRY(cy_reasons_find(&job->reasons, &job->roster, &contest->means[side],
				       &job->context));
	CY_TRY(cy_comparison_conclude(&contest->comparison));
	CY_TRY(cy_stat_print_comparison(&job->output, &contest->comparison, contest->by_shell,
					&job->reasons));
	return cy_stat_print_reasons(&job->output, &job->reasons);
}

static void contest_deinit(struct contest *contest)
{
	cy_comparison_deinit(&contest->comparison);
	cy_counts_deinit(&contest->means[CY_RIVAL_A]);
	cy_counts_deinit(&contest->means[CY_RIVAL_B]);
	cy_arena_deinit(&contest->arena);
}

struct cy_error *cy_stat_compare(struct cy_stat_job *job)
{
	const char *const *rivals = job->settings.rivals;
	// A shell's own cost is counted, so both get one or neither does.
	CY_SCOPED(contest) contest = {
		.job = job,
		.by_shell = needs_shell(rivals[CY_RIVAL_A]) || needs_shell(rivals[CY_RIVAL_B]),
	};
	for (enum cy_rival side = 0; side < CY_RIVALS; side++) {
		CY_TRY(make_words(&contest, side));
		CY_TRY(cy_counts_init(&contest.means[side], job->mean.events, job->mean.places));
	}
	struct cy_error *err = run_rounds(&contest);
	return contest.comparison.rounds ? cy_error_first(err, show(&contest)) : err;
}
