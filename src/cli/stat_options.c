// The options of stat, and of its subcommands.

#include "cli/stat.h"

#define SETS(field) CY_SETS(struct cy_stat_settings, field)
#define MAY_SET(field) SETS(field), .unset = CY_NOT_GIVEN

static struct cy_error *add_events(void *settings, const char *value)
{
	return cy_stat_add_choice(settings, (struct cy_stat_choice){ .events = value });
}

static struct cy_error *add_cgroups(void *settings, const char *value)
{
	return cy_stat_add_choice(settings, (struct cy_stat_choice){ .cgroups = value });
}

static struct cy_error *parse_milliseconds(const char *value, uint64_t *nanoseconds)
{
	uint64_t number;
	if (!cy_text_to_number(cy_text_of(value), &number) || number > UINT32_MAX)
		return cy_error_usage("'%s' is not a number of milliseconds below 2^32", value);
	*nanoseconds = number * CY_NS_PER_MS;
	return NULL;
}

static struct cy_timetable *timetable_of(void *settings)
{
	return &((struct cy_stat_settings *)settings)->timetable;
}

static struct cy_error *set_interval(void *settings, const char *value)
{
	return parse_milliseconds(value, &timetable_of(settings)->interval);
}

static struct cy_error *set_timeout(void *settings, const char *value)
{
	return parse_milliseconds(value, &timetable_of(settings)->timeout);
}

static struct cy_error *set_delay(void *settings, const char *value)
{
	uint64_t *delay = &timetable_of(settings)->delay;
	*delay = CY_NEVER;
	return strcmp(value, "-1") == 0 ? NULL : parse_milliseconds(value, delay);
}

static struct cy_error *aggregate(struct cy_stat_settings *settings, enum cy_aggregation_kind kind)
{
	if (settings->aggregation && settings->aggregation != kind)
		return cy_error_usage("counts are already shown for each %s",
				      cy_aggregations[settings->aggregation].name);
	settings->aggregation = kind;
	return NULL;
}

#define AGGREGATOR(name, kind)                                          \
	static struct cy_error *name(void *settings, const char *value) \
	{                                                               \
		return aggregate(settings, kind);                       \
	}

AGGREGATOR(per_cpu, CY_AGGREGATE_CPU)
AGGREGATOR(per_core, CY_AGGREGATE_CORE)
AGGREGATOR(per_cluster, CY_AGGREGATE_CLUSTER)
AGGREGATOR(per_die, CY_AGGREGATE_DIE)
AGGREGATOR(per_socket, CY_AGGREGATE_SOCKET)
AGGREGATOR(per_node, CY_AGGREGATE_NODE)
AGGREGATOR(per_thread, CY_AGGREGATE_THREAD)

static struct cy_error *per_cache(void *settings, const char *value)
{
	if (value && (strlen(value) != 2 || !strchr("Ll", value[0]) || !strchr("1234", value[1])))
		return cy_error_usage("'%s' is none of L1, L2, L3 and L4", value);
	((struct cy_stat_settings *)settings)->cache_level = value ? value[1] - '0' : 0;
	return aggregate(settings, CY_AGGREGATE_CACHE);
}

static const struct cy_option event_options[] = {
	{ 'e', "event", "EVENT,...", "events to count; 'cyclops list' names them",
	  CY_CALLS(add_events) },
	{ 'M', "metrics", "NAME,...", "metrics, or groups of them", SETS(metrics) },
	{ 'd', "detailed", NULL, "add cache metrics; twice or thrice for more", SETS(detail) },
	{ 0, "topdown", NULL, "show where the pipeline's slots went", SETS(topdown) },
	{ 0, "td-level", "N", "the depth of that tree, or 0 for all of it (1)",
	  MAY_SET(topdown_level) },
	{ 'n', "null", NULL, "count nothing, and just time the command", SETS(null_run) },
	{ 0, "all-user", NULL, "count user code only, in events without :u or :k", SETS(all_user) },
	{ 0, "all-kernel", NULL, "count the kernel only, likewise", SETS(all_kernel) },
	{ 0, "exact", NULL, "run the command as often as it takes for no event to share a counter",
	  SETS(exact) },
	{ 0, "scale", NULL, "with --no-scale, counts are not scaled up for multiplexing",
	  SETS(scale) },
	{ 0, "metric-no-threshold", NULL, "a threshold never adds events", CY_ACCEPTED },
	CY_REFUSE('T', "transaction", "use -M transaction"),
	CY_REFUSE(0, "smi-cost", "use -M smi"),
	CY_REFUSE(0, "cputype", "name the PMU with the event, as in cpu_core/cycles/"),
	CY_REFUSE(0, "pmu-filter", "name the PMU with the event"),
	CY_REFUSE(0, "filter"),
	CY_REFUSE(0, "iostat"),
	CY_REFUSE(0, "metric-no-group"),
	CY_REFUSE(0, "metric-no-merge"),
	CY_REFUSE(0, "record-tpebs"),
	CY_REFUSE(0, "tpebs-mode"),
	CY_REFUSE(0, "pfm-events", "-e takes libpfm4's names too"),
	{ 0 },
};

static const struct cy_option target_options[] = {
	{ 'p', "pid", "PID,...", "running processes, and all that they start", SETS(target.pids) },
	{ 't', "tid", "TID,...", "running threads", SETS(target.tids) },
	{ 'a', "all-cpus", NULL, "everything, on every CPU", SETS(target.all_cpus) },
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0-3,8", SETS(target.cpus) },
	{ 'G', "cgroup", "NAME,...", "a cgroup for each event before this, or one for them all",
	  CY_CALLS(add_cgroups) },
	{ 'i', "no-inherit", NULL, "leave out the tasks that they start",
	  SETS(target.no_children) },
	{ 0, "for-each-cgroup", "NAME,...", "count the events of -e in each of these",
	  SETS(each_cgroup) },
	CY_REFUSE('b', "bpf-prog"),
	CY_REFUSE(0, "bpf-counters"),
	CY_REFUSE(0, "bpf-attr-map"),
	CY_REFUSE(0, "affinity"),
	{ 0 },
};

static const struct cy_option time_options[] = {
	{ 'r', "repeat", "N", "show the mean of N runs; 0 shows run after run", MAY_SET(repeat) },
	{ 'I', "interval-print", "MS", "show counts at this interval", CY_CALLS(set_interval) },
	{ 0, "interval-count", "N", "stop after N intervals", SETS(timetable.interval_count) },
	{ 0, "timeout", "MS", "stop, and end the command, after this time", CY_CALLS(set_timeout) },
	{ 'D', "delay", "MS", "start counting after this time; -1 leaves it to --control",
	  CY_CALLS(set_delay) },
	{ 0, "control", "fd:C[,A]|fifo:C[,A]", "take enable and disable from C, and answer on A",
	  SETS(control) },
	{ 0, "pre", "COMMAND", "a shell command to run before each run", SETS(pre) },
	{ 0, "post", "COMMAND", "a shell command to run after each run", SETS(post) },
	{ 'S', "sync", NULL, "write cached files to disk before each run", SETS(sync) },
	{ 0 },
};

static const struct cy_option compare_options[] = {
	{ 0, "compare", NULL, "run two quoted commands by turns, -r times each (10)",
	  SETS(compare) },
	{ 0, "warmup", "N", "first run each N times without counting that (1)", SETS(warmup) },
	{ 0 },
};

static const struct cy_option aggregation_options[] = {
	{ 'A', "no-aggr", NULL, "a row for each CPU and PMU", CY_CALLS(per_cpu) },
	{ 0, "no-merge", NULL, "the same as -A", CY_CALLS(per_cpu) },
	{ 0, "per-core", NULL, "a row for each core", CY_CALLS(per_core) },
	{ 0, "per-cache", "[=LEVEL]", "for each cache of a level, such as L2 (the last)",
	  CY_CALLS(per_cache) },
	{ 0, "per-cluster", NULL, "for each cluster", CY_CALLS(per_cluster) },
	{ 0, "per-die", NULL, "for each die", CY_CALLS(per_die) },
	{ 0, "per-socket", NULL, "for each socket", CY_CALLS(per_socket) },
	{ 0, "per-node", NULL, "for each NUMA node", CY_CALLS(per_node) },
	{ 0, "per-thread", NULL, "for each thread of -p, -t or -a", CY_CALLS(per_thread) },
	{ 0, "hybrid-merge", NULL, "add up the kinds of core of a hybrid CPU",
	  SETS(rows.merge_hybrid) },
	CY_REFUSE(0, "percore-show-thread"),
	{ 0 },
};

static const struct cy_option output_options[] = {
	{ 'x', "field-separator", "TEXT", "print fields with this between them", SETS(separator) },
	{ 'j', "json-output", NULL, "print a JSON object for each row", SETS(json) },
	{ 0, "metric-only", NULL, "print a column for each metric, and no counts",
	  SETS(rows.metrics_only) },
	{ 0, "hide-zero-events", NULL, "leave out rows that counted nothing",
	  SETS(rows.hide_zeros) },
	{ 0, "summary", NULL, "print totals after the intervals", SETS(summary) },
	{ 0, "no-csv-summary", NULL, "with -x, do not start their rows with 'summary'",
	  SETS(no_csv_summary) },
	{ 0, "table", NULL, "list the time of each run of -r", SETS(list_runs) },
	{ 'B', "big-num", NULL, "with --no-big-num, digits are not grouped as the locale does",
	  SETS(big_numbers) },
	{ 'o', "output", "FILE", "print to a file, not to standard error", SETS(output) },
	{ 0, "append", NULL, "add to that file", SETS(append) },
	{ 0, "log-fd", "N", "print to this descriptor", MAY_SET(log_fd) },
	{ 'v', "verbose", NULL,
	  "no effect: reasons are always given; 'cyclops encode' shows an event's attr",
	  CY_ACCEPTED },
	{ 0, "quiet", NULL, "print no counts, as for 'stat record'", SETS(quiet) },
	{ 0, "interval-clear", NULL, "on a terminal, each interval of -I replaces the last",
	  SETS(clears_screen) },
	{ 0 },
};

const struct cy_option_group cy_stat_option_groups[] = {
	{ "What to count", event_options },
	{ "Where", target_options },
	{ "When", time_options },
	{ "Comparing", compare_options },
	{ "How to add up", aggregation_options },
	{ "What to print", output_options },
	{ 0 },
};

// Its -o hides stat's, which can still be given before the word "record".
static const struct cy_option record_options[] = {
	{ 'o', "output", "FILE",
	  "keep the counts here, or - for standard output (default: perf.data)", SETS(recording) },
	{ 0 },
};

const struct cy_command cy_stat_record_command = {
	.name = "stat record",
	.summary = "count events, and keep the counts in a file",
	.usage = "[OPTIONS] [--] [COMMAND [ARGUMENTS]]",
	.description =
		"Counts as 'stat' does, and also keeps the counts for 'stat report'. It takes none of\n"
		"-r, -n, -G, --exact and --compare. To print to a file, put -o FILE before 'record'.",
	.examples = "cyclops stat record -e task-clock,page-faults -- make\n",
	.groups = (const struct cy_option_group[]){ { "Files", record_options },
						    { "What to count", event_options },
						    { "Where", target_options },
						    { "When", time_options },
						    { "How to add up", aggregation_options },
						    { "What to print", output_options },
						    { 0 } },
	.takes_words = true,
};

static const struct cy_option report_options[] = {
	{ 'i', "input", "FILE", "the counts, or - for standard input (default: perf.data)",
	  SETS(recording) },
	CY_REFUSE(0, "per-cache", "a file does not have the numbers of the caches"),
	CY_REFUSE(0, "per-cluster", "a file does not say which CPUs make a cluster"),
	{ 0 },
};

const struct cy_command cy_stat_report_command = {
	.name = "stat report",
	.summary = "show the counts that 'stat record' kept",
	.usage = "[OPTIONS]",
	.description =
		"Prints the counts in a file of 'stat record', whether cyclops or perf made it.",
	.examples = "cyclops stat report -A\n",
	.groups = (const struct cy_option_group[]){ { "Files", report_options },
						    { "How to add up", aggregation_options },
						    { "What to print", output_options },
						    { 0 } },
};
