#include "cli/report_views.h"

#include "cli/messages.h"
#include "cli/option_values.h"
#include "render/branch_views.h"
#include "render/dump.h"
#include "render/header.h"

enum {
	DEFAULT_STEPS = 127
};

static const double default_graph_threshold = 0.5;

// These views have columns of their own, so the options that shape a table would be lost on them.
static struct cy_error *refuse_table_options(const struct cy_report_settings *settings,
					     const char *view, bool has_graphs)
{
	const struct cy_given_option options[] = {
		{ "--sort", settings->sort },
		{ "--fields", settings->fields },
		{ "--field-separator", settings->separator },
		{ "--percentage", settings->percentage },
		{ "--time-quantum", settings->time_quantum },
		{ "--hierarchy", settings->hierarchy },
		{ "--mem-mode", settings->memory },
		{ "--children", settings->children == CY_SWITCH_ON },
		{ "--group", settings->group == CY_SWITCH_ON },
		{ "--group-sort-idx", settings->sorting_event },
		{ "--show-total-period", settings->show_period },
		{ "--show-cpu-utilization", settings->show_modes },
		{ "--call-graph",
		  settings->graph.asked_for && !settings->graph.hidden && !has_graphs },
		{ "--header beside --json", settings->header && settings->json },
	};
	const char *given = cy_first_given(options, CY_COUNT(options));
	return given ? cy_error_usage("%s does not take %s", view, given) : NULL;
}

static struct cy_branch_style style_of(const struct cy_input *input,
				       const struct cy_report_settings *settings)
{
	struct cy_branch_style style = {
		.json = settings->json,
		.quiet = settings->quiet,
		.least_percentage = settings->percent_limit,
		.architecture = cy_header_text(input->header, CY_FEATURE_ARCH),
		.with_graphs = !settings->graph.hidden,
		.graph_options = settings->graph.options,
		.graph = settings->graph.style,
	};
	if (!settings->graph.threshold_given)
		style.graph_options.threshold = settings->percent_limit ?: default_graph_threshold;
	return style;
}

// Takes the outcome of the walk, and leaves in *damage an error that still lets its result be
// shown.
static struct cy_error *begin_view(struct cy_out *out, const struct cy_input *input,
				   const struct cy_report_settings *settings,
				   const struct cy_branch_walk *walk, struct cy_error **damage)
{
	cy_progress_end();
	if (*damage && ((*damage)->kind != CY_ERROR_DAMAGED || !walk->events.count))
		return CY_STEAL(*damage);
	if (!walk->events.count && !(cy_recorded_fields(input->header) & PERF_SAMPLE_BRANCH_STACK))
		return cy_error_advise(
			cy_error_new("the recording has no branch stacks"),
			"'cyclops record -b' records them; of an Arm SPE trace, --itrace=bl makes them");
	if (!walk->events.count && !settings->quiet)
		cy_say("the recording has no samples to show");
	if (settings->header)
		cy_render_header(out, input->header, settings->full_header);
	return NULL;
}

struct cy_error *cy_show_branch_summary(struct cy_out *out, struct cy_input *input,
					const struct cy_report_settings *settings)
{
	CY_TRY(refuse_table_options(settings, "--branch-summary", false));
	CY_SCOPED(cy_branch_summary) summary = { 0 };
	CY_AUTO(cy_error) *damage = cy_branch_summary_take(&summary, input->replay, &input->filter);
	CY_TRY(begin_view(out, input, settings, &summary.walk, &damage));
	struct cy_branch_style style = style_of(input, settings);
	return cy_render_branch_summary(out, &summary, &style) ?: CY_STEAL(damage);
}

// Between the entries of a filtered stack lie branches that were not recorded.
static struct cy_error *check_blocks(const struct cy_branch_walk *walk)
{
	bool has_cycles = !walk->events.count;
	CY_FOR_EACH(totals, &walk->events) {
		if (!totals->cycles)
			continue;
		has_cycles = true;
		uint64_t kinds = totals->event->attr.branch_sample_type;
		if (kinds && !(kinds & PERF_SAMPLE_BRANCH_ANY) && !totals->knows_not_taken)
			cy_warn(&cy_stderr_warnings,
				"'%s' recorded only some kinds of branch, so a block may hide others",
				totals->event->name);
	}
	if (has_cycles)
		return NULL;
	return cy_error_advise(cy_error_new("the recording's branches have no cycles"),
			       "Intel's processors count them from Skylake and Goldmont on");
}

struct cy_error *cy_show_total_cycles(struct cy_out *out, struct cy_input *input,
				      const struct cy_report_settings *settings)
{
	CY_TRY(refuse_table_options(settings, "--total-cycles", false));
	CY_SCOPED(cy_blocks) blocks = { 0 };
	CY_AUTO(cy_error) *damage = cy_blocks_take(&blocks, input->replay, &input->filter);
	CY_TRY(begin_view(out, input, settings, &blocks.walk, &damage));
	CY_TRY(check_blocks(&blocks.walk));
	struct cy_branch_style style = style_of(input, settings);
	return cy_render_blocks(out, &blocks, &style) ?: CY_STEAL(damage);
}

struct cy_error *cy_show_branch_history(struct cy_out *out, struct cy_input *input,
					const struct cy_report_settings *settings)
{
	CY_TRY(refuse_table_options(settings, "--branch-history", true));
	CY_SCOPED(cy_branch_history) history = {
		.order = settings->graph.options.order,
		.most_steps = settings->input.max_stack ?: DEFAULT_STEPS,
	};
	CY_AUTO(cy_error) *damage = cy_branch_history_take(&history, input->replay, &input->filter);
	CY_TRY(begin_view(out, input, settings, &history.walk, &damage));
	struct cy_branch_style style = style_of(input, settings);
	return cy_render_branch_history(out, &history, &style) ?: CY_STEAL(damage);
}

struct cy_error *cy_show_dump(struct cy_out *out, struct cy_input *input,
			      const struct cy_report_settings *settings)
{
	CY_TRY(refuse_table_options(settings, "-D", false));
	if (input->filter.in_use || settings->percent_limit > 0)
		return cy_error_usage("-D shows all records, so it takes no filter");
	if (settings->json)
		return cy_error_usage("-D does not take --json");
	if (settings->header)
		cy_render_header(out, input->header, settings->full_header);
	return cy_render_dump(out, input->source);
}
