// cyclops diff: what changed between two recordings, and what is only noise.
#include <math.h>

#include "cli/commands.h"
#include "cli/diff_gate.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "perfdata/features.h"
#include "profile/columns.h"
#include "render/diff.h"
#include "render/page.h"

struct settings {
	struct cy_input_settings input;
	struct cy_filter_options rows;
	struct cy_difference_options difference;
	struct cy_diff_style style;
	const char *sort, *html;
	double limit; // not a number without --fail-above
	bool json;
};

enum {
	EXIT_NOT_JUDGED = 2 // the gate keeps status 1 for a regression
};

#define SETS(field) CY_SETS(struct settings, field)

static struct cy_error *choose_computation(void *context, const char *value)
{
	static const char *const names[] = {
		[CY_DELTA_ABS] = "delta-abs", [CY_DELTA] = "delta", [CY_RATIO] = "ratio"
	};
	struct settings *settings = context;
	for (size_t i = 0; i < CY_COUNT(names); i++)
		if (cy_text_is_nocase(cy_text_of(value), names[i])) {
			settings->style.computation = settings->difference.computation = i;
			return NULL;
		}
	return cy_error_usage("'%s' is not supported; choose delta, delta-abs or ratio", value);
}

static struct cy_error *choose_order(void *settings, const char *value)
{
	if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
		return cy_error_usage("'%s' is neither 0 (the baseline) nor 1 (the change)", value);
	((struct settings *)settings)->difference.by_baseline = *value == '0';
	return NULL;
}

static struct cy_error *choose_percentage(void *settings, const char *value)
{
	if (strcmp(value, "relative") != 0 && strcmp(value, "absolute") != 0)
		return cy_error_usage("'%s' is neither relative nor absolute", value);
	((struct settings *)settings)->difference.relative = *value == 'r';
	return NULL;
}

static struct cy_error *set_limit(void *settings, const char *value)
{
	char *end;
	double limit = strtod(value, &end);
	if (end == value || (*end && strcmp(end, "%") != 0) || !(limit >= 0 && limit < 100))
		return cy_error_usage("'%s' is not a number of points from 0 to below 100", value);
	((struct settings *)settings)->limit = limit;
	return NULL;
}

static const struct cy_option comparing_options[] = {
	{ 'c', "compute", "HOW",
	  "delta-abs (default) or delta, the change of a share; or ratio, of the event counts",
	  CY_CALLS(choose_computation) },
	{ 's', "sort", "KEYS", "what tells rows apart, as in 'report' (default: dso,symbol)",
	  SETS(sort) },
	{ 'o', "order", "N", "order rows by 0, the baseline, or 1, the change (default)",
	  CY_CALLS(choose_order) },
	{ 0, "fail-above", "POINTS",
	  "exit with 1 if a share grew significantly and by more than this, or 2 if that cannot be judged",
	  CY_CALLS(set_limit) },
	{ 'f', "force", NULL, "no effect: a recording is read whoever owns it", CY_ACCEPTED },
	{ 'm', "modules", NULL, "no effect: modules' symbols are always read", CY_ACCEPTED },
	CY_REFUSE(0, "stream"),
	CY_REFUSE(0, "cycles-hist"),
	{ 0 },
};

static const struct cy_option output_options[] = {
	{ 'p', "period", NULL, "show the event counts too", SETS(style.with_periods) },
	{ 't', "field-separator", "TEXT", "put this between columns, and no spaces",
	  SETS(style.separator) },
	{ 'q', "quiet", NULL, "rows alone: no headings or warnings", SETS(style.quiet) },
	{ 'v', "verbose", NULL, "no effect: names are shown whole", CY_ACCEPTED },
	{ 0, "json", NULL, "write JSON", SETS(json) },
	{ 0, "html", "FILE", "write a differential flame graph; - for standard output",
	  SETS(html) },
	CY_REFUSE('F', "formula", "-p shows the counts behind each figure"),
	CY_REFUSE('D', "dump-raw-trace", "'report -D' dumps a recording"),
	{ 0 },
};

static const struct cy_option choosing_options[] = {
	{ 'b', "baseline-only", NULL, "only rows that the old recording has",
	  SETS(difference.baseline_only) },
	{ 'd', "dsos", "LIST", "only rows of these objects", SETS(rows.objects) },
	{ 'S', "symbols", "LIST", "only rows of these functions", SETS(rows.symbols) },
	{ 0, "percentage", "KIND",
	  "with -d or -S, shares are absolute (default), or relative to what is left",
	  CY_CALLS(choose_percentage) },
	{ 'C', "comms", "LIST", "only samples of these commands", SETS(input.filter.comms) },
	{ 0, "cpu", "LIST", "only samples on these CPUs, such as 0,2-3", SETS(input.filter.cpus) },
	{ 0, "pid", "LIST", "only samples of these processes", SETS(input.filter.pids) },
	{ 0, "tid", "LIST", "only samples of these threads", SETS(input.filter.tids) },
	{ 0, "time", "RANGE",
	  "only samples in a share of each recording, such as 10%-90%, or in START,END:START,END (seconds, old and new)",
	  SETS(input.filter.times) },
	{ 0 },
};

static const struct cy_option_group groups[] = {
	{ "Comparing", comparing_options },
	{ "Output", output_options },
	{ "Filters", choosing_options },
	{ "Symbols", cy_symbol_options, offsetof(struct settings, input) },
	{ 0 },
};

// As in perf, a single file is the new one.
static const char *path_of(const struct cy_string_vec *paths, enum cy_side side)
{
	if (side == CY_NEW)
		return paths->count ? paths->items[paths->count - 1] : "perf.data";
	return paths->count == CY_SIDES ? paths->items[0] : "perf.data.old";
}

static struct cy_error *parse(struct cy_args args, struct settings *settings)
{
	CY_TRY(cy_inputs_parse(&cy_diff_command, args, settings, &settings->input));
	if (settings->input.paths.count > CY_SIDES)
		return cy_error_usage("diff compares two recordings, not %zu",
				      settings->input.paths.count);
	const char *separator = settings->style.separator;
	if (separator && (!*separator || strcmp(separator, ".") == 0))
		return cy_error_usage("--field-separator: it cannot be empty or a dot");
	if (!settings->html)
		return NULL;
	if (settings->json && strcmp(settings->html, "-") == 0)
		return cy_error_usage("--json and --html - cannot share standard output");
	for (enum cy_side side = 0; side < CY_SIDES; side++) {
		struct cy_input_settings input = { path_of(&settings->input.paths, side) };
		CY_TRY(cy_check_output("--html", settings->html, &input));
	}
	return NULL;
}

static struct cy_error *choose_keys(const struct settings *settings, struct cy_profile_options *ret)
{
	// For a recording that does not say how long it is.
	*ret = (struct cy_profile_options){ .time_quantum = 4000000,
					    .with_stacks = settings->html };
	struct cy_columns columns = { 0 };
	CY_TRY(cy_columns_parse(&columns, settings->sort ?: "dso,symbol", ret));
	if (!ret->key_count || ret->key_count != columns.count ||
	    cy_profile_key_index(ret, "time") >= 0)
		return cy_error_usage(
			"--sort: diff matches rows by keys such as comm, dso and symbol, not by figures or time");
	return cy_columns_parse(&columns, "time", ret);
}

// Slices are cut from several times as many buckets, so that they come out even.
static struct cy_error *choose_quantum(struct cy_load *load, const struct cy_input *model)
{
	enum {
		BUCKETS = 512
	};
	if (!model->source)
		return NULL;
	CY_SCOPED(cy_features) features;
	CY_TRY(cy_features_init(&features, model->header));
	if (!features.first_sample_time || features.first_sample_time >= features.last_sample_time)
		return NULL;
	uint64_t quantum = (features.last_sample_time - features.first_sample_time) / BUCKETS + 1;
	load->options.time_quantum =
		model->filter.times.count ? CY_MIN(quantum, load->options.time_quantum) : quantum;
	return NULL;
}

// What could be read of a damaged recording is compared, and the damage is kept for the end.
static struct cy_error *load_side(const struct settings *settings, enum cy_side side,
				  struct cy_error **damage, struct cy_profile **ret)
{
	struct cy_input_settings input = settings->input;
	input.path = path_of(&input.paths, side);
	input.paths = (struct cy_string_vec){ 0 };
	input.warnings = settings->style.quiet ? &cy_no_warnings : NULL;
	CY_AUTO_FREE char *times = NULL;
	const char *colon = input.filter.times ? strchr(input.filter.times, ':') : NULL;
	if (colon) {
		CY_TRY_ALLOC(times = side == CY_OLD ? strndup(input.filter.times,
							      (size_t)(colon - input.filter.times))
						    : strdup(colon + 1));
		input.filter.times = *times ? times : NULL;
	}
	struct cy_load load = { &input, .with_progress = !settings->style.quiet,
				.plan = choose_quantum };
	CY_TRY(choose_keys(settings, &load.options));
	struct cy_error *err = cy_load_profile(&load, ret);
	if (!err || err->kind != CY_ERROR_DAMAGED)
		return err;
	*damage = cy_error_first(*damage, err);
	return NULL;
}

static struct cy_error *save_page(const char *path, const struct cy_difference *difference)
{
	CY_SCOPED(cy_result) result;
	CY_TRY(cy_result_init(&result, path));
	CY_TRY(cy_render_difference_page(&result.out, difference));
	return cy_result_deliver(&result);
}

static struct cy_error *show(const struct settings *settings,
			     const struct cy_difference *difference)
{
	if (settings->html)
		CY_TRY(save_page(settings->html, difference));
	if (settings->html && strcmp(settings->html, "-") == 0)
		return NULL;
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	if (settings->json)
		cy_render_diff_json(&out, difference);
	else
		cy_render_diff(&out, difference, &settings->style);
	return cy_out_flush(&out);
}

static struct cy_error *compare(struct settings *settings, bool *has_regressed)
{
	CY_SCOPED(cy_filter) filter;
	CY_TRY(cy_filter_init(&filter, &settings->rows, NULL));
	CY_AUTO(cy_error) *damage = NULL;
	CY_AUTO(cy_profile) *old = NULL;
	CY_AUTO(cy_profile) *new = NULL;
	CY_TRY(load_side(settings, CY_OLD, &damage, &old));
	CY_TRY(load_side(settings, CY_NEW, &damage, &new));
	struct cy_difference_options options = settings->difference;
	options.filter = &filter;
	CY_SCOPED(cy_difference) difference;
	struct cy_error *err =
		cy_difference_init(&difference, old, new, &options) ?: show(settings, &difference);
	if (err || damage)
		return cy_error_first(CY_STEAL(damage), err);
	bool is_gate = !isnan(settings->limit);
	if (cy_diff_say_doubts(&difference, settings->style.quiet && !is_gate) && is_gate)
		return cy_error_new("--fail-above: these recordings cannot be judged");
	*has_regressed = is_gate && cy_diff_say_regressions(&difference, settings->limit);
	return NULL;
}

static int run(struct cy_args args)
{
	struct settings settings = { .limit = NAN, .style.colour = cy_wants_colour(STDOUT_FILENO) };
	bool has_regressed = false;
	int status = cy_exit_status(parse(args, &settings) ?: compare(&settings, &has_regressed));
	cy_input_settings_deinit(&settings.input);
	if (status)
		return isnan(settings.limit) ? status : EXIT_NOT_JUDGED;
	return has_regressed ? CY_EXIT_FAILED : CY_EXIT_OK;
}

const struct cy_command cy_diff_command = {
	.name = "diff",
	.summary = "show what changed between two recordings, and what is only noise",
	.usage = "[OPTIONS] [[OLD] NEW]",
	.description =
		"Compares each function's share in OLD (default: perf.data.old) and NEW (default: perf.data).\n"
		"Functions are matched by name, across rebuilds. Significant changes come first, marked 'grew'\n"
		"or 'shrank'. 'displaced' marks a share that only made way for those; the rest is noise.",
	.examples = "cyclops diff\n"
		    "cyclops diff --html change.html before.data after.data\n"
		    "cyclops diff --fail-above 2 main.data branch.data\n",
	.groups = groups,
	.takes_words = true,
	.run = run,
};
