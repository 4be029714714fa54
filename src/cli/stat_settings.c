// From stat's command line to its settings: the rules of which options go together, and what
// follows from them.
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/stat.h"

enum {
	DEEPEST_TOPDOWN_LEVEL = 6,
	COMPARED_RUNS = 10,
	WARMUP_RUNS = 1,
};

struct cy_error *cy_stat_add_choice(struct cy_stat_settings *settings, struct cy_stat_choice choice)
{
	CY_TRY_ALLOC(cy_stat_choice_vec_push(&settings->choices, choice));
	return NULL;
}

static bool has_cgroups(const struct cy_stat_settings *settings)
{
	CY_FOR_EACH(choice, &settings->choices)
		if (choice->cgroups)
			return true;
	return false;
}

// Rewrites --for-each-cgroup A,B as -e EVENTS -G A -e EVENTS -G B.
static struct cy_error *repeat_for_each_cgroup(struct cy_stat_settings *settings)
{
	if (!settings->choices.count || has_cgroups(settings) || settings->metrics.count ||
	    settings->topdown || settings->detail)
		return cy_error_usage(
			"--for-each-cgroup needs -e, and takes none of -G, -M, -d and --topdown");
	if (strpbrk(settings->each_cgroup, "^$*+?|()[]{}"))
		return cy_error_usage("--for-each-cgroup takes names; patterns are not supported");
	CY_SCOPED(cy_stat_choice_vec) events = settings->choices;
	settings->choices = (struct cy_stat_choice_vec){ 0 };
	for (struct cy_text rest = cy_text_of(settings->each_cgroup), name;
	     cy_text_take_item(&rest, ',', &name);) {
		CY_FOR_EACH(choice, &events)
			CY_TRY(cy_stat_add_choice(settings, *choice));
		const char *cgroup =
			cy_arena_copy(&settings->cgroup_names, name.start, name.length);
		CY_TRY_ALLOC(cgroup);
		CY_TRY(cy_stat_add_choice(settings, (struct cy_stat_choice){ .cgroups = cgroup }));
	}
	return settings->choices.count ? NULL : cy_error_usage("--for-each-cgroup names no cgroup");
}

static struct cy_error *check_rules(const struct cy_stat_settings *s)
{
	const struct cy_timetable *time = &s->timetable;
	bool tasks = s->target.pids || s->target.tids;
	bool cpus = !tasks && (s->target.all_cpus || s->target.cpus);
	bool per_task = s->aggregation == CY_AGGREGATE_THREAD;
	bool chooses = s->choices.count || s->metrics.count || s->topdown || s->detail;
	const struct {
		bool broken;
		const char *rule;
	} rules[] = {
		{ s->action && (s->repeat != 1 || s->exact || s->null_run || has_cgroups(s)),
		  "a file of counts takes none of -r, -n, -G, --exact and --compare" },
		{ s->action && s->output &&
			  (strcmp(s->recording, s->output) == 0 ||
			   cy_is_same_file(s->recording, s->output)),
		  "-o would print over the file of counts" },
		{ s->warmup != CY_NOT_GIVEN && !s->compare, "--warmup needs --compare" },
		{ s->compare && s->repeat == 1,
		  "--compare needs 2 or more runs to tell a difference from noise" },
		{ s->compare && (tasks || has_cgroups(s) || s->aggregation),
		  "--compare takes none of -p, -t, -G, -A and the --per options" },
		{ s->compare && (time->interval || time->timeout || s->control),
		  "--compare counts whole runs, so it takes none of -I, --timeout and --control" },
		{ s->compare && (s->list_runs || s->summary || s->rows.hide_zeros),
		  "--compare takes none of --table, --summary and --hide-zero-events" },
		{ s->separator && s->json, "only one of -x and -j can be given" },
		{ s->separator && !*s->separator, "the separator of -x is empty" },
		{ s->output && s->log_fd != CY_NOT_GIVEN,
		  "only one of -o and --log-fd can be given" },
		{ s->log_fd != CY_NOT_GIVEN && s->log_fd > INT_MAX,
		  "--log-fd is not a descriptor" },
		{ s->append && !s->output && s->log_fd == CY_NOT_GIVEN, "--append needs -o" },
		{ s->all_user && s->all_kernel,
		  "only one of --all-user and --all-kernel can be given" },
		{ s->null_run && chooses, "-n counts nothing, so it takes no events or metrics" },
		{ s->topdown_level != CY_NOT_GIVEN && !s->topdown, "--td-level needs --topdown" },
		{ s->aggregation && !per_task && !cpus,
		  "-A and the --per options for CPUs need -a or -C" },
		{ per_task && !tasks && !s->target.all_cpus, "--per-thread needs -p, -t or -a" },
		{ has_cgroups(s) && (!cpus || per_task),
		  "-G and --for-each-cgroup need -a or -C, without --per-thread" },
		{ time->interval_count && !time->interval, "--interval-count needs -I" },
		{ s->repeat != 1 && !cy_stat_has_command(s), "-r needs a command to repeat" },
		{ s->repeat != 1 && time->interval, "only one of -r and -I can be given" },
		{ s->list_runs && (s->repeat < 2 || s->separator || s->json),
		  "--table needs -r with 2 or more runs, and neither -x nor -j" },
		{ s->exact && !cy_stat_has_command(s),
		  "--exact needs a command to run for each pass" },
		{ s->exact && time->interval, "only one of --exact and -I can be given" },
	};
	for (size_t i = 0; i < CY_COUNT(rules); i++)
		if (rules[i].broken)
			return cy_error_usage("%s", rules[i].rule);
	return NULL;
}

static void fill_in(struct cy_stat_settings *settings)
{
	struct cy_target_request *target = &settings->target;
	target->starts_later = settings->timetable.delay;
	target->all_threads = target->all_cpus && settings->aggregation == CY_AGGREGATE_THREAD;
	settings->rows.hide_zeros |= target->all_threads && settings->action != CY_STAT_REPORT;
	if (settings->separator && strcmp(settings->separator, "\\t") == 0)
		settings->separator = "\t";
	if (settings->warmup == CY_NOT_GIVEN)
		settings->warmup = WARMUP_RUNS;
	if (settings->log_fd == CY_NOT_GIVEN)
		settings->log_fd = STDERR_FILENO;
	if (settings->topdown_level == CY_NOT_GIVEN)
		settings->topdown_level = 1;
	else if (!settings->topdown_level || settings->topdown_level > DEEPEST_TOPDOWN_LEVEL)
		settings->topdown_level = DEEPEST_TOPDOWN_LEVEL;
}

static const char *default_recording(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

static struct cy_error *take_action(struct cy_stat_settings *settings, struct cy_args *args)
{
	const struct cy_command *subcommand = cy_subcommand_find(&cy_stat_command, args->items[0]);
	if (!subcommand)
		return NULL;
	cy_args_take(args);
	CY_TRY(cy_options_parse(subcommand, args, settings));
	bool records = subcommand == &cy_stat_record_command;
	settings->action = records ? CY_STAT_RECORD : CY_STAT_REPORT;
	if (!settings->recording)
		settings->recording = default_recording(records ? STDOUT_FILENO : STDIN_FILENO);
	settings->quiet |= records && strcmp(settings->recording, "-") == 0;
	return NULL;
}

// Each command is one word, so options may follow either.
static struct cy_error *take_rivals(struct cy_stat_settings *settings, struct cy_args *args)
{
	size_t taken = 0;
	while (taken < CY_RIVALS && args->count) {
		const char *command = settings->rivals[taken++] = cy_args_take(args);
		if (!cy_text_trim(cy_text_of(command)).length)
			return cy_error_usage("a command of --compare is empty");
		CY_TRY(cy_options_parse(&cy_stat_command, args, settings));
	}
	if (taken < CY_RIVALS || args->count)
		return cy_error_advise(cy_error_usage("--compare needs exactly two commands"),
				       "quote each, as in --compare './old input' './new input'");
	return NULL;
}

struct cy_error *cy_stat_settings_init(struct cy_stat_settings *settings, struct cy_args args)
{
	*settings = (struct cy_stat_settings){ .repeat = CY_NOT_GIVEN,
					       .warmup = CY_NOT_GIVEN,
					       .scale = true,
					       .big_numbers = true,
					       .log_fd = CY_NOT_GIVEN,
					       .topdown_level = CY_NOT_GIVEN };
	size_t words = args.count;
	CY_TRY(cy_options_parse(&cy_stat_command, &args, settings));
	if (args.count && (args.count == words || strcmp(args.items[-1], "--") != 0))
		CY_TRY(take_action(settings, &args));
	if (settings->compare)
		CY_TRY(take_rivals(settings, &args));
	if (settings->repeat == CY_NOT_GIVEN)
		settings->repeat = settings->compare ? COMPARED_RUNS : 1;
	settings->command = args;
	struct cy_target_request *target = &settings->target;
	target->all_cpus |= !cy_stat_has_command(settings) && !target->pids && !target->tids;
	if (settings->each_cgroup)
		CY_TRY(repeat_for_each_cgroup(settings));
	CY_TRY(check_rules(settings));
	fill_in(settings);
	return NULL;
}

void cy_stat_settings_deinit(struct cy_stat_settings *settings)
{
	cy_stat_choice_vec_deinit(&settings->choices);
	cy_arena_deinit(&settings->cgroup_names);
	cy_string_vec_deinit(&settings->metrics);
}
