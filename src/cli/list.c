// cyclops list: the events and metrics that can be named.
#include "render/list.h"

#include <sys/ioctl.h>

#include "base/optional.h"
#include "cli/commands.h"
#include "cli/event_options.h"
#include "cli/output.h"
#include "events/libpfm.h"

struct settings {
	struct cy_event_context context;
	struct cy_catalog_query query;
	struct cy_list_style style;
	const char *output;
	bool json, names_only;
};

static void settings_deinit(struct settings *settings)
{
	cy_string_vec_deinit(&settings->query.patterns);
	cy_event_context_deinit(&settings->context);
}

static const struct cy_option options[] = {
	{ 'd', "desc", NULL, "show descriptions (the default; --no-desc hides them)",
	  CY_SETS(struct settings, style.brief) },
	{ 'v', "long-desc", NULL, "show long descriptions, and the fields of tracepoints",
	  CY_SETS(struct settings, style.long_descriptions) },
	{ 0, "details", NULL, "show encodings and formulas",
	  CY_SETS(struct settings, style.details) },
	{ 0, "deprecated", NULL, "include deprecated events",
	  CY_SETS(struct settings, query.deprecated) },
	{ 0, "unit", "PMU", "only this PMU's events and metrics",
	  CY_SETS(struct settings, query.pmu) },
	{ 'j', "json", NULL, "write JSON, with perf's keys", CY_SETS(struct settings, json) },
	{ 0, "raw-dump", NULL, "write only the names, on one line",
	  CY_SETS(struct settings, names_only) },
	{ 'o', "output", "FILE", "write to a file", CY_SETS(struct settings, output) },
	CY_REFUSE(0, "cputype", "use --unit cpu_core or --unit cpu_atom"),
	CY_REFUSE(0, "debug"),
	{ 0 },
};

static const struct cy_option_group option_groups[] = {
	{ "Processor", cy_cpu_options, offsetof(struct settings, context) },
	{ "Output", options },
	{ 0 },
};

static const struct category_word {
	const char *word, *synonym;
	unsigned categories;
	bool metrics, groups;
} category_words[] = {
	{ "hw", "hardware", CY_CATEGORY_HARDWARE },
	{ "sw", "software", CY_CATEGORY_SOFTWARE },
	{ "cache", "hwcache", CY_CATEGORY_CACHE },
	{ "tracepoint", "tracepoints", CY_CATEGORY_TRACEPOINT },
	{ "pmu", "pmus", CY_CATEGORY_PMU },
	{ "pfm", "libpfm", CY_CATEGORY_LIBPFM },
	{ "metric", "metrics", CY_CATEGORY_METRIC, .metrics = true },
	{ "metricgroup", "metricgroups", CY_CATEGORY_METRIC, .groups = true },
};

static struct cy_error *take_word(struct settings *settings, const char *word)
{
	if (strcmp(word, "sdt") == 0)
		return cy_error_usage("perf's category 'sdt' is not built");
	for (size_t i = 0; i < CY_COUNT(category_words); i++) {
		const struct category_word *row = &category_words[i];
		if (strcmp(word, row->word) == 0 || strcmp(word, row->synonym) == 0) {
			settings->query.categories |= row->categories;
			settings->style.metrics |= row->metrics;
			settings->style.groups |= row->groups;
			return NULL;
		}
	}
	CY_TRY_ALLOC(cy_string_vec_push(&settings->query.patterns, word));
	return NULL;
}

static struct cy_error *parse(struct settings *settings, struct cy_args args)
{
	CY_SCOPED(cy_string_vec) words = { 0 };
	CY_TRY(cy_options_parse_mixed(&cy_list_command, args, settings, &words));
	CY_FOR_EACH(word, &words)
		CY_TRY(take_word(settings, *word));
	if (settings->json && settings->names_only)
		return cy_error_usage("--json cannot be combined with --raw-dump");
	struct cy_list_style *style = &settings->style;
	if (!style->metrics && !style->groups)
		style->metrics = style->groups = true;
	settings->query.tracepoint_formats =
		settings->json || style->long_descriptions || style->details;
	return NULL;
}

static struct cy_error *write_catalog(struct settings *settings, struct cy_catalog *catalog)
{
	CY_SCOPED(cy_result) result;
	CY_TRY(cy_result_init(&result, settings->output));
	struct cy_out *out = &result.out;
	struct winsize window;
	bool has_width = ioctl(out->fd, TIOCGWINSZ, &window) == 0 && window.ws_col;
	settings->style.width = has_width ? window.ws_col : 80;
	if (settings->json)
		cy_render_list_json(out, catalog);
	else if (settings->names_only)
		cy_render_list_names(out, catalog, &settings->style);
	else
		cy_render_list(out, catalog, &settings->style);
	return cy_result_deliver(&result);
}

// Says why the list is shorter than the user may expect.
static struct cy_error *explain(struct settings *settings, const struct cy_catalog *catalog)
{
	const struct cy_catalog_query *query = &settings->query;
	if (query->categories == CY_CATEGORY_LIBPFM && !cy_libpfm_is_present())
		return cy_optional_missing("'list pfm'", CY_LIBPFM_NAME, "libpfm4");
	if (!catalog->events.count && !catalog->metrics.count)
		cy_say("no event or metric matches");
	if (!settings->context.cpu && !cy_has_hardware_counters() &&
	    cy_catalog_searches(query, CY_CATEGORY_HARDWARE | CY_CATEGORY_CACHE | CY_CATEGORY_PMU))
		cy_say("this machine exposes no hardware counters; --cpu lists another CPU's events");
	if (!cy_catalog_searches(query, CY_CATEGORY_PMU | CY_CATEGORY_METRIC))
		return NULL;
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(&settings->context, &list));
	if (!list)
		cy_say("no vendor's list is installed for this CPU; see 'cyclops events --help'");
	return NULL;
}

static struct cy_error *list(struct cy_args args)
{
	CY_SCOPED(settings) settings = { .context = CY_EVENT_CONTEXT, .style.brief = true };
	CY_TRY(parse(&settings, args));
	CY_SCOPED(cy_catalog) catalog = { 0 };
	CY_TRY(cy_catalog_add_events(&catalog, &settings.context, &settings.query));
	CY_TRY(cy_catalog_add_metrics(&catalog, &settings.context, &settings.query));
	CY_TRY(write_catalog(&settings, &catalog));
	return settings.json || settings.names_only ? NULL : explain(&settings, &catalog);
}

static int run(struct cy_args args)
{
	return cy_exit_status(list(args));
}

const struct cy_command cy_list_command = {
	.name = "list",
	.summary = "list the events and metrics that can be named",
	.usage = "[OPTIONS] [CATEGORY|PATTERN]...",
	.description =
		"Lists events and metrics with their descriptions. The categories are hw, sw, cache,\n"
		"tracepoint, pmu, pfm, metric and metricgroup. Any other word is a glob, which may\n"
		"match any part of a name, a topic or a metric's group, in any letter case.",
	.examples = "cyclops list sw 'sched:*'\n"
		    "cyclops list --cpu skylake --details l1_miss\n"
		    "cyclops list --json metric\n",
	.groups = option_groups,
	.takes_words = true,
	.run = run,
};
