#include "cli/page_panels.h"

#include "base/shortage.h"
#include "base/workers.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "perfdata/spe_info.h"
#include "render/page_panels.h"

enum {
	MOST_LEVELS = 64,
	MOST_FUNCTIONS = 25
};

enum content {
	ACCESSES = 1,
	BRANCHES = 2,
	READ_ONCE = 4, // so its panels cannot be made
};

// The page itself tells of damage, and its panels show the whole samples.
static struct cy_error *unless_damage(struct cy_error *err)
{
	if (!err || err->kind != CY_ERROR_DAMAGED)
		return err;
	cy_error_destroy(err);
	return NULL;
}

static struct cy_error *write_latencies(struct cy_out *out, struct cy_input *input,
					const char *keys, size_t most)
{
	struct cy_report_settings settings = {
		.sort = keys, .memory = true, .latencies = true, .quiet = true
	};
	struct cy_report_plan plan;
	CY_TRY(cy_report_plan(&settings, input, &plan));
	CY_AUTO(cy_profile) *profile = NULL;
	CY_TRY(unless_damage(
		cy_profile_create(&plan.profile, input->replay, &input->filter, &profile)));
	CY_SCOPED(cy_report) report;
	CY_TRY(cy_report_init(&report, profile, &plan.report));
	return cy_render_latency_panel(out, &report, most);
}

static struct cy_error *write_levels(struct cy_out *out, struct cy_input *input)
{
	return write_latencies(out, input, "mem", MOST_LEVELS);
}

static struct cy_error *write_functions(struct cy_out *out, struct cy_input *input)
{
	return write_latencies(out, input, "symbol,dso,mem", MOST_FUNCTIONS);
}

static struct cy_error *write_sharing(struct cy_out *out, struct cy_input *input)
{
	struct cy_sharing_options options = { .coalescing = CY_BY_CODE };
	CY_SCOPED(cy_sharing) sharing;
	CY_TRY(unless_damage(cy_sharing_init(&sharing, &options, input->replay, &input->filter)));
	cy_render_sharing_panel(out, &sharing);
	return NULL;
}

static struct cy_error *write_branches(struct cy_out *out, struct cy_input *input)
{
	CY_SCOPED(cy_branch_summary) summary = { 0 };
	CY_TRY(unless_damage(cy_branch_summary_take(&summary, input->replay, &input->filter)));
	return cy_render_branch_panel(out, &summary,
				      cy_header_text(input->header, CY_FEATURE_ARCH));
}

static const struct panel {
	const char *member;
	enum content needs;
	const char *itrace; // the samples that it wants of a hardware trace
	struct cy_error *(*write)(struct cy_out *out, struct cy_input *input);
} panels[] = {
	{ "memory", ACCESSES, "M", write_levels },
	{ "memory_functions", ACCESSES, "M", write_functions },
	{ "sharing", ACCESSES, "M", write_sharing },
	{ "branches", BRANCHES, "bl", write_branches },
};

static unsigned content_of_header(const struct cy_header *header, bool with_traces)
{
	unsigned content = with_traces && cy_header_has_spe(header) ? ACCESSES | BRANCHES : 0;
	CY_FOR_EACH(event, &header->events) {
		const struct cy_attr *attr = &(*event)->attr;
		if (attr->sample_type & PERF_SAMPLE_DATA_SRC)
			content |= ACCESSES;
		// With --call-graph lbr a branch stack holds calls, which the flame graph shows.
		if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
		    !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
			content |= BRANCHES;
	}
	return content;
}

bool cy_panels_apply(const struct cy_header *header, const struct cy_input_settings *settings)
{
	return content_of_header(header, settings->traces != CY_SWITCH_OFF) != 0;
}

static struct cy_error *add_content(const char *path, const struct cy_input_settings *settings,
				    unsigned *content)
{
	if (!cy_can_read_again(path)) {
		*content |= READ_ONCE;
		return NULL;
	}
	// What is no recording is folded stacks or rows, or has been complained of.
	CY_AUTO(cy_source) *source = NULL;
	CY_TRY(cy_only_shortage(cy_recording_open(path, &source)));
	if (source)
		*content |= content_of_header(source->header, settings->traces != CY_SWITCH_OFF);
	return NULL;
}

struct panel_work {
	struct cy_work work;
	const struct cy_input_settings *settings;
	unsigned content;
	struct cy_json *json;
	struct cy_out documents[CY_COUNT(panels)];
	struct cy_error *problems[CY_COUNT(panels)];
};

static struct cy_error *make_panel(const struct panel *panel, struct cy_input_settings settings,
				   struct cy_out *out)
{
	if (settings.paths.count > 1)
		return cy_error_new(
			"addresses and latencies of different recordings do not add up; make a page of one recording");
	settings.warnings = &cy_no_warnings;
	settings.default_itrace = panel->itrace;
	CY_SCOPED(cy_input) input;
	CY_TRY(cy_input_init(&input, &settings, false));
	CY_TRY(panel->write(out, &input));
	return cy_out_flush(out);
}

static struct cy_error *run(struct cy_work *work, size_t job, size_t worker)
{
	struct panel_work *state = CY_CONTAINER_OF(work, struct panel_work, work);
	if (state->content & panels[job].needs)
		state->problems[job] =
			make_panel(&panels[job], *state->settings, &state->documents[job]);
	return NULL;
}

static struct cy_error *deliver(struct cy_work *work, size_t job, size_t worker)
{
	struct panel_work *state = CY_CONTAINER_OF(work, struct panel_work, work);
	struct cy_error *problem = CY_STEAL(state->problems[job]);
	if (state->content & panels[job].needs) {
		cy_json_begin_object(state->json, panels[job].member);
		if (problem)
			cy_json_string(state->json, "problem", problem->message);
		else
			cy_json_text(state->json, "document",
				     cy_out_contents(&state->documents[job]));
		cy_json_end_object(state->json);
	}
	return cy_only_shortage(problem);
}

struct cy_error *cy_panels_write(struct cy_json *json, const struct cy_input_settings *settings)
{
	unsigned content = 0;
	CY_TRY(add_content(cy_input_path(settings), settings, &content));
	for (size_t i = 1; i < settings->paths.count; i++)
		CY_TRY(add_content(settings->paths.items[i], settings, &content));
	if (content == READ_ONCE)
		cy_json_bool(json, "read_once", true);
	if (!(content & (ACCESSES | BRANCHES)))
		return NULL;
	struct panel_work state = { { CY_COUNT(panels), run, deliver }, settings, content, json };
	for (size_t i = 0; i < CY_COUNT(panels); i++)
		cy_out_init_memory(&state.documents[i]);
	struct cy_error *err = cy_work_run(&state.work);
	for (size_t i = 0; i < CY_COUNT(panels); i++) {
		cy_out_deinit(&state.documents[i]);
		cy_error_destroy(state.problems[i]);
	}
	return err;
}
