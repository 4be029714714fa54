// `cyclops turbostat`: its options, and which of them go together.
#include "cli/turbostat.h"

#include <math.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/option_values.h"
#include "cli/version.h"

#define SETS(field) CY_SETS(struct cy_turbostat_settings, field)

static struct cy_error *add_choice(struct cy_turbostat_settings *settings, enum cy_choice_verb verb,
				   const char *names)
{
	struct cy_power_choice choice = { verb, names };
	CY_TRY_ALLOC(cy_power_choice_vec_push(&settings->selection.choices, choice));
	return NULL;
}

static struct cy_error *show_columns(void *settings, const char *value)
{
	return add_choice(settings, CY_CHOICE_SHOW, value);
}

static struct cy_error *hide_columns(void *settings, const char *value)
{
	return add_choice(settings, CY_CHOICE_HIDE, value);
}

static struct cy_error *enable_columns(void *settings, const char *value)
{
	return add_choice(settings, CY_CHOICE_ENABLE, value);
}

static struct cy_error *enable_debug_columns(void *settings, const char *unused)
{
	return enable_columns(settings, "usec,Time_Of_Day_Seconds,APIC,X2APIC,cpuidle");
}

// turbostat writes a range as 2-3 or 2..3.
static struct cy_error *parse_cpus(const char *value, struct cy_int_vec *cpus)
{
	CY_SCOPED(cy_out) list;
	cy_out_init_memory(&list);
	for (struct cy_text rest = cy_text_of(value); rest.length;) {
		if (cy_text_take_prefix(&rest, "..")) {
			cy_out_char(&list, '-');
		} else {
			cy_out_char(&list, *rest.start++);
			rest.length--;
		}
	}
	CY_TRY(cy_out_flush(&list));
	CY_TRY(cy_parse_cpu_list(cy_out_contents(&list), cpus));
	return cpus->count ? NULL : cy_error_usage("'%s' names no CPU", value);
}

static struct cy_error *set_cpus(void *context, const char *value)
{
	struct cy_turbostat_settings *settings = context;
	if (strcmp(value, "core") == 0)
		settings->rows = CY_ROWS_CORES;
	else if (strcmp(value, "package") == 0)
		settings->rows = CY_ROWS_PACKAGES;
	else
		return parse_cpus(value, &settings->request.cpus);
	return NULL;
}

static struct cy_error *set_interval(void *context, const char *value)
{
	struct cy_turbostat_settings *settings = context;
	char *end;
	double seconds = strtod(value, &end);
	if (*end || !(seconds >= 0.001 && seconds <= 1e9))
		return cy_error_usage("'%s' is not a number of seconds from 0.001 to 1e9", value);
	settings->interval_ns = (uint64_t)llround(seconds * 1e9);
	return NULL;
}

static struct cy_error *set_iterations(void *settings, const char *value)
{
	return cy_parse_count(value, &((struct cy_turbostat_settings *)settings)->iterations);
}

static struct cy_error *set_header_every(void *settings, const char *value)
{
	return cy_parse_count(value, &((struct cy_turbostat_settings *)settings)->header_every);
}

static struct cy_error *set_tj_max(void *context, const char *value)
{
	struct cy_turbostat_settings *settings = context;
	uint64_t degrees;
	if (!cy_text_to_number(cy_text_of(value), &degrees) || !degrees || degrees > UINT8_MAX)
		return cy_error_usage("'%s' is not a temperature from 1 to 255", value);
	settings->request.tj_max = (int)degrees;
	return NULL;
}

static const struct cy_option column_options[] = {
	{ 's', "show", "NAMES", "show only these columns and groups", CY_CALLS(show_columns) },
	{ 'H', "hide", "NAMES", "leave these out", CY_CALLS(hide_columns) },
	{ 'e', "enable", "NAMES", "show these as well", CY_CALLS(enable_columns) },
	{ 'd', "debug", NULL, "enable the columns that are off by default",
	  CY_CALLS(enable_debug_columns) },
	{ 0, "estimate", NULL,
	  "show OS_Busy% and OS_MHz (default: on a terminal, if Busy% cannot be measured)",
	  SETS(estimate) },
	{ 'a', "add", "COUNTER",
	  "add a column: msrADDRESS or perf/PMU/EVENT, then any of cpu|core|package, u32|u64, "
	  "delta|percent|average|raw and a name, with commas between",
	  SETS(request.added) },
	{ 'J', "Joules", NULL, "show energy in place of power", SETS(joules) },
	{ 'l', "list", NULL, "name the columns that this machine has", SETS(list) },
	{ 0, "why", NULL, "give each column's source, or why it is missing and the remedy",
	  SETS(why) },
	{ 0 },
};

static const struct cy_option measuring_options[] = {
	{ 'c', "cpu", "CPUS",
	  "measure only these, such as 0,2..3,5-6; 'core' or 'package' prints one row for each",
	  CY_CALLS(set_cpus) },
	{ 'i', "interval", "SECONDS", "the length of an interval (default: 5)",
	  CY_CALLS(set_interval) },
	{ 'n', "num_iterations", "N", "stop after N intervals", CY_CALLS(set_iterations) },
	{ 'M', "no-msr", NULL, "do not use the MSR driver", SETS(request.no_msr) },
	{ 'P', "no-perf", NULL, "do not use perf events", SETS(request.no_perf) },
	{ 'T', "TCC", "DEGREES", "the temperature from which the sensors count down",
	  CY_CALLS(set_tj_max) },
	{ 'f', "force", NULL, "has no effect: an unknown processor is always measured",
	  CY_ACCEPTED },
	{ 0, "capture", "FILE", "also save the raw counters", SETS(capture) },
	{ 0, "replay", "FILE", "read a capture in place of this machine", SETS(replay) },
	CY_REFUSE('D', "Dump", "--capture FILE saves the raw counters as text"),
	{ 0 },
};

static const struct cy_option output_options[] = {
	{ 'S', "Summary", NULL, "print only the summary row", SETS(summary) },
	{ 'N', "header_iterations", "N", "with --Summary, repeat the header every N intervals",
	  CY_CALLS(set_header_every) },
	{ 'q', "quiet", NULL, "leave out the machine's configuration", SETS(quiet) },
	{ 'o', "out", "FILE", "write to this file", SETS(out) },
	{ 0, "json", NULL, "print a line of JSON for each interval", SETS(json) },
	{ 0, "csv", NULL, "print comma-separated values", SETS(csv) },
	{ 0, "prometheus", "FILE", "replace this file of metrics after each interval",
	  SETS(prometheus) },
	{ 0, "watch", NULL, "draw a live view on the terminal", SETS(watch) },
	{ 'v', "version", NULL, "print the version", SETS(version) },
	{ 0 },
};

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	if (!a || !b)
		return false;
	if (stat(a, &first) != 0 || stat(b, &second) != 0)
		return strcmp(a, b) == 0;
	return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static struct cy_error *check_files(const struct cy_turbostat_settings *settings)
{
	const char *options[] = { "--replay", "--capture", "--out", "--prometheus" };
	const char *paths[] = { settings->replay, settings->capture, settings->out,
				settings->prometheus };
	for (size_t i = 0; i < CY_COUNT(paths); i++)
		for (size_t j = 0; j < i; j++)
			if (is_same_file(paths[i], paths[j]))
				return cy_error_usage("%s and %s name the same file, %s",
						      options[j], options[i], paths[i]);
	return NULL;
}

static const char *what_needs_the_machine(const struct cy_turbostat_settings *settings)
{
	const struct cy_power_request *request = &settings->request;
	const struct cy_given_option options[] = {
		{ "a command", settings->command.count },
		{ "--capture", settings->capture },
		{ "--interval", settings->interval_ns },
		{ "--add", request->added.count },
		{ "--no-msr", request->no_msr },
		{ "--no-perf", request->no_perf },
		{ "--TCC", request->tj_max },
	};
	return cy_first_given(options, CY_COUNT(options));
}

static struct cy_error *check(const struct cy_turbostat_settings *settings)
{
	if (settings->json + settings->csv + settings->watch + settings->list + settings->why > 1)
		return cy_error_usage("choose one of --json, --csv, --watch, --list and --why");
	if (cy_turbostat_only_describes(settings) && (settings->capture || settings->prometheus))
		return cy_error_usage("--list and --why measure nothing for %s to save",
				      settings->capture ? "--capture" : "--prometheus");
	if (settings->watch && (settings->command.count || settings->out))
		return cy_error_usage("--watch needs the terminal to itself, and cannot go with %s",
				      settings->out ? "--out" : "a command");
	if (settings->replay && what_needs_the_machine(settings))
		return cy_error_usage("--replay measures nothing, and cannot go with %s",
				      what_needs_the_machine(settings));
	return check_files(settings);
}

static void cy_turbostat_settings_deinit(struct cy_turbostat_settings *settings)
{
	cy_int_vec_deinit(&settings->request.cpus);
	cy_string_vec_deinit(&settings->request.added);
	cy_power_choice_vec_deinit(&settings->selection.choices);
}

static struct cy_error *turbostat(struct cy_args args, int *status)
{
	CY_SCOPED(cy_turbostat_settings) settings = { 0 };
	CY_TRY(cy_options_parse(&cy_turbostat_command, &args, &settings));
	settings.command = args;
	if (settings.version)
		return cy_print_version(false);
	CY_TRY(check(&settings));
	return settings.replay ? cy_turbostat_replay(&settings)
			       : cy_turbostat_measure(&settings, status);
}

static int run(struct cy_args args)
{
	int status = CY_EXIT_OK;
	int failure = cy_exit_status(turbostat(args, &status));
	return status ?: failure;
}

const struct cy_command cy_turbostat_command = {
	.name = "turbostat",
	.summary = "show frequency, idle states, temperature and power",
	.usage = "[OPTIONS] [COMMAND...]",
	.description =
		"Prints a table of what each CPU did, every interval or once when COMMAND ends.\n"
		"Enter or SIGUSR1 ends an interval early. A long option may have one dash.\n"
		"\n"
		"NAMES are columns, with commas between, or the groups all, topology, frequency,\n"
		"power, idle, hwidle, swidle, cpuidle, pct_idle, cache and other.",
	.examples = "cyclops turbostat --quiet --interval 1\n"
		    "cyclops turbostat --Summary --show Busy%,Bzy_MHz,PkgWatt make\n"
		    "cyclops turbostat --why\n"
		    "cyclops turbostat --capture run.txt -i 1 -n 60\n"
		    "cyclops turbostat --replay run.txt --csv --show power",
	.groups =
		(const struct cy_option_group[]){
			{ "Columns", column_options },
			{ "Measuring", measuring_options },
			{ "Output", output_options },
			{ 0 },
		},
	.takes_words = true,
	.one_dash = true,
	.run = run,
};
