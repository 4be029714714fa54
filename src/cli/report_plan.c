// Works out what a report is to count and show. Much of that has defaults that depend on the
// recording: whether it has stacks, branches or groups.
#include "base/duration.h"
#include "cli/messages.h"
#include "cli/option_values.h"
#include "cli/report.h"
#include "profile/latencies.h"

#define MEMORY_KEYS \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat"

static const uint64_t default_time_quantum = 100000000;

// With --call-graph lbr a branch stack holds calls, and is shown as those.
static bool shows_branches_by_default(const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events) {
		if ((*event)->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
			return false;
		if ((*event)->synthetic && (*event)->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return true;
	}
	return cy_header_has(header, CY_FEATURE_BRANCH_STACK) &&
	       cy_recorded_fields(header) & PERF_SAMPLE_BRANCH_STACK;
}

static struct cy_error *lacks(const char *what, const char *advice)
{
	return cy_error_advise(cy_error_new("the recording has no %s", what), "%s", advice);
}

static struct cy_error *choose_kind(const struct cy_report_settings *settings,
				    const struct cy_header *header, enum cy_profile_kind *ret)
{
	uint64_t fields = cy_recorded_fields(header);
	if (settings->memory && settings->branches == CY_SWITCH_ON)
		return cy_error_usage("-b and --mem-mode exclude each other");
	*ret = CY_PROFILE_SAMPLES;
	if (settings->memory) {
		*ret = CY_PROFILE_MEMORY;
		if (!(fields & PERF_SAMPLE_DATA_SRC))
			return lacks("memory accesses",
				     "they are recorded with 'cyclops mem record'");
	} else if (cy_switch_is_on(settings->branches, shows_branches_by_default(header))) {
		*ret = CY_PROFILE_BRANCHES;
		if (!(fields & PERF_SAMPLE_BRANCH_STACK))
			return lacks("branch stacks", "they are recorded with 'cyclops record -b'");
	}
	return NULL;
}

static const char *default_sort(const struct cy_report_settings *settings,
				const struct cy_header *header, enum cy_profile_kind kind)
{
	if (settings->default_sort)
		return settings->default_sort;
	if (kind == CY_PROFILE_SAMPLES)
		return "comm,dso,symbol";
	if (kind == CY_PROFILE_BRANCHES)
		return "comm,dso_from,symbol_from,symbol_to,cycles";
	struct cy_text arch = cy_header_text(header, CY_FEATURE_ARCH);
	bool has_third_latency =
		cy_text_take_prefix(&arch, "x86") || cy_text_take_prefix(&arch, "i686") ||
		cy_text_take_prefix(&arch, "ppc") || cy_text_take_prefix(&arch, "powerpc");
	return has_third_latency ? MEMORY_KEYS ",local_p_stage_cyc" : MEMORY_KEYS;
}

static struct cy_error *add_usual_figures(const struct cy_report_settings *settings,
					  struct cy_report_plan *plan)
{
	const struct {
		bool wanted;
		const char *names;
	} figures[] = {
		{ plan->report.with_children, "overhead_children" },
		{ true, "overhead" },
		{ settings->show_modes, "overhead_sys,overhead_us" },
		{ settings->show_samples, "sample" },
		{ settings->show_period, "period" },
	};
	for (size_t i = 0; i < CY_COUNT(figures); i++)
		if (figures[i].wanted)
			CY_TRY(cy_columns_parse(&plan->style.columns, figures[i].names,
						&plan->profile));
	return NULL;
}

// Text has perf's empty columns where perf has them, as long as they split no row. JSON has no need
// of those, and has room for the region.
static const char *implied_keys(const struct cy_report_settings *settings,
				enum cy_profile_kind kind)
{
	if (settings->latencies)
		return "";
	if (settings->json)
		return kind == CY_PROFILE_MEMORY && !settings->sort ? "region" : "";
	if (!settings->sort)
		return "";
	if (kind == CY_PROFILE_BRANCHES)
		return strstr(settings->sort, "symbol_to") ? "ipc_lbr" : "";
	return strstr(settings->sort, "symbol") ? "ipc_null" : "";
}

// For a report whose -F, if it has one, only adds columns.
static struct cy_error *add_usual_columns(const struct cy_report_settings *settings,
					  struct cy_columns *keys, struct cy_report_plan *plan)
{
	CY_TRY(cy_columns_parse(keys, implied_keys(settings, plan->profile.kind), &plan->profile));
	CY_TRY(add_usual_figures(settings, plan));
	if (keys->count && keys->items[0].figure)
		plan->report.order = *keys;
	const char *heaviest =
		plan->report.with_children ? "overhead_children,overhead" : "overhead";
	return cy_columns_parse(&plan->report.order, heaviest, &plan->profile);
}

// A list that starts with "+" adds to the default. With -F in place of the usual figures, or with
// a figure first among the sort keys, rows are in the order of the keys; else the heaviest is
// first.
static struct cy_error *choose_columns(const struct cy_report_settings *settings,
				       const struct cy_header *header, struct cy_report_plan *plan)
{
	const char *sort = settings->sort ?: "+", *fields = settings->fields ?: "+";
	bool own_fields = fields[0] != '+';
	struct cy_columns keys = { 0 }, *shown = &plan->style.columns, *order = &plan->report.order;
	if (sort[0] == '+' && (settings->sort || !own_fields))
		CY_TRY(cy_columns_parse(&keys, default_sort(settings, header, plan->profile.kind),
					&plan->profile));
	CY_TRY(cy_columns_parse(&keys, sort + (sort[0] == '+'), &plan->profile));
	if (own_fields)
		*order = keys;
	else
		CY_TRY(add_usual_columns(settings, &keys, plan));
	CY_TRY(cy_columns_parse_fields(shown, fields + !own_fields, &plan->profile));
	if (own_fields)
		cy_columns_append(order, shown);
	cy_columns_append(shown, &keys);
	if (!plan->profile.key_count)
		CY_TRY(cy_columns_parse(shown, default_sort(settings, header, plan->profile.kind),
					&plan->profile));
	return NULL;
}

// A column that a filter has pinned to one name says nothing.
static void hide_pinned_columns(const struct cy_filter *filter, struct cy_report_plan *plan)
{
	struct cy_columns kept = { 0 };
	bool has_key = false;
	CY_FOR_EACH(column, &plan->style.columns) {
		const char *name =
			cy_column_is_key(column) ? plan->profile.keys[column->key]->name : "";
		if ((strcmp(name, "comm") == 0 && filter->comms.count == 1) ||
		    (strcmp(name, "dso") == 0 && filter->objects.count == 1) ||
		    (strcmp(name, "symbol") == 0 && filter->symbols.count == 1))
			continue;
		kept.items[kept.count++] = *column;
		has_key |= cy_column_is_key(column);
	}
	if (has_key && !plan->report.hierarchy && !plan->report.with_children)
		plan->style.columns = kept;
}

static struct cy_error *plan_stacks(const struct cy_report_settings *settings,
				    const struct cy_header *header, struct cy_report_plan *plan)
{
	const struct cy_graph_settings *graph = &settings->graph;
	struct cy_report_options *report = &plan->report;
	bool has_stacks = cy_recorded_fields(header) & PERF_SAMPLE_CALLCHAIN;
	if (!has_stacks && graph->asked_for && !graph->hidden)
		return lacks("call stacks", "they are recorded with 'record -g'");
	// perf expects stacks of an indexed hardware trace unless --itrace says what to make of it.
	bool whole_trace = cy_header_has(header, CY_FEATURE_AUXTRACE) &&
			   header->events.items[header->events.count - 1]->synthetic &&
			   !settings->input.itrace;
	report->with_children = (has_stacks || whole_trace) &&
				plan->profile.kind == CY_PROFILE_SAMPLES &&
				cy_switch_is_on(settings->children, !settings->hierarchy);
	report->with_graphs =
		has_stacks && plan->profile.kind != CY_PROFILE_BRANCHES && !graph->hidden;
	report->graph = graph->options;
	plan->profile.with_inlined = cy_switch_is_on(graph->inlined, true);
	plan->profile.graph_key = report->with_graphs ? graph->key : CY_FRAMES_BY_FUNCTION;
	if (!graph->order_given)
		report->graph.order = report->with_children ? CY_CALLERS_FIRST : CY_CALLEES_FIRST;
	if (!graph->threshold_given)
		report->graph.threshold = settings->percent_limit ?: 0.5;
	plan->style.graph = graph->style;
	plan->style.graph.separator = settings->separator;
	return NULL;
}

static struct cy_error *parse_time_quantum(const char *text, uint64_t *ret)
{
	struct cy_error *err = cy_parse_duration(text, ret);
	return err ? cy_error_wrap(err, "--time-quantum") : NULL;
}

static struct cy_error *parse_widths(const char *list, struct cy_report_style *style)
{
	size_t count = 0;
	for (struct cy_text rest = cy_text_of(list), item; cy_text_take_item(&rest, ',', &item);) {
		uint64_t width;
		if (!cy_text_to_number(item, &width) || width > UINT16_MAX)
			return cy_error_usage("--column-widths: '%.*s' is not a width from 0 to %d",
					      CY_TEXT_ARGS(item), UINT16_MAX);
		if (count < CY_COUNT(style->widths))
			style->widths[count++] = (uint16_t)width;
	}
	return NULL;
}

static struct cy_error *plan_style(const struct cy_report_settings *settings,
				   struct cy_report_plan *plan)
{
	const char *percentage = settings->percentage ?: "absolute";
	plan->profile.hidden_in_total = strcmp(percentage, "absolute") == 0;
	if (!plan->profile.hidden_in_total && strcmp(percentage, "relative") != 0)
		return cy_error_usage("--percentage: '%s' is neither relative nor absolute",
				      percentage);
	CY_TRY(cy_choose_colour(settings->colour, &plan->style.colour));
	if (settings->separator && (!*settings->separator || *settings->separator == '.'))
		return cy_error_usage(
			"--field-separator: it cannot be empty or '.', which stands for it in names");
	plan->style.separator = settings->separator;
	plan->style.quiet = settings->quiet;
	if (settings->widths && settings->hierarchy)
		return cy_error_usage("--column-widths and --hierarchy exclude each other");
	return parse_widths(settings->widths ?: "", &plan->style);
}

static void show_nanoseconds(struct cy_profile_options *profile)
{
	for (size_t i = 0; i < profile->key_count; i++)
		if (strcmp(profile->keys[i]->name, cy_key_time_in_ns.name) == 0)
			profile->keys[i] = &cy_key_time_in_ns;
}

static void warn_of_empty_keys(const struct cy_header *header, const struct cy_report_plan *plan)
{
	for (size_t i = 0; i < plan->profile.key_count; i++) {
		const struct cy_key *key = plan->profile.keys[i];
		if (key->needs && !(key->needs & cy_recorded_fields(header)))
			cy_warn(&cy_stderr_warnings,
				"the samples do not have what the sort key '%s' shows", key->name);
	}
}

struct cy_error *cy_report_plan(const struct cy_report_settings *settings,
				const struct cy_input *input, struct cy_report_plan *ret)
{
	static const enum cy_grouping groupings[] = {
		[CY_SWITCH_DEFAULT] = CY_GROUPS_AS_RECORDED,
		[CY_SWITCH_ON] = CY_GROUPS_FORCED,
		[CY_SWITCH_OFF] = CY_GROUPS_NONE,
	};
	*ret = (struct cy_report_plan){
		.profile.time_quantum = default_time_quantum,
		.profile.full_source_paths = settings->full_source_paths,
		.report = {
			.grouping = groupings[settings->group],
			.sorting_event = settings->sorting_event,
			.hierarchy = settings->hierarchy,
			.least_percentage = settings->percent_limit,
		},
	};
	if (settings->sorting_event && settings->sorting_event >= input->header->events.count)
		return cy_error_usage(
			"--group-sort-idx: the recording's events are numbered 0 to %zu",
			input->header->events.count - 1);
	if (settings->time_quantum)
		CY_TRY(parse_time_quantum(settings->time_quantum, &ret->profile.time_quantum));
	CY_TRY(plan_style(settings, ret));
	CY_TRY(choose_kind(settings, input->header, &ret->profile.kind));
	CY_TRY(plan_stacks(settings, input->header, ret));
	CY_TRY(choose_columns(settings, input->header, ret));
	if (settings->nanoseconds)
		show_nanoseconds(&ret->profile);
	if (settings->latencies)
		CY_TRY(cy_latencies_plan(&ret->profile, &ret->report));
	ret->report.with_children = cy_columns_have_children(&ret->style.columns);
	ret->report.with_graphs &= !settings->latencies;
	ret->profile.with_stacks = (ret->report.with_children || ret->report.with_graphs) &&
				   cy_recorded_fields(input->header) & PERF_SAMPLE_CALLCHAIN;
	ret->style.graph.row_names_first = !settings->fields &&
					   ret->profile.graph_key == CY_FRAMES_BY_FUNCTION &&
					   strcmp(ret->profile.keys[0]->name, "symbol") == 0;
	hide_pinned_columns(&input->filter, ret);
	if (settings->sort && !settings->quiet)
		warn_of_empty_keys(input->header, ret);
	return NULL;
}
