// report on a terminal: the browser in place of the text.
#include <pthread.h>

#include "cli/annotated_input.h"
#include "cli/browsing.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "render/browser.h"

// Annotating takes a second pass over the recording, which is made while the user reads the table.
struct code_reader {
	struct cy_input_settings settings;
	struct cy_annotation_options options;
	pthread_t thread;
	bool is_running;
	struct cy_annotated_input annotated;
	struct cy_error *err;
};

struct session {
	struct cy_load load;
	const struct cy_report_settings *settings;
	struct cy_report_plan plan;
	struct cy_warnings warnings;
	struct cy_arena arena;
	struct cy_string_vec heard; // while loading
};

struct cy_error *cy_report_wants_browser(const struct cy_report_settings *settings,
					 const char *other_view, bool *ret)
{
	const struct cy_given_option for_text[] = {
		{ other_view, other_view },
		{ "--stdio", settings->stdio },
		{ "--json", settings->json },
		{ "--header", settings->header },
		{ "--latency", settings->latencies },
		{ "--field-separator", settings->separator },
		{ "-g flat or -g folded", settings->graph.style.form != CY_GRAPH_TREE },
		{ "a call graph's print limit", settings->graph.style.limit },
	};
	return cy_wants_browser(settings->tui, for_text, CY_COUNT(for_text), ret);
}

static void *read_code(void *context)
{
	struct code_reader *reader = context;
	reader->err = cy_annotated_input_init(&reader->annotated, &reader->settings, false, NULL);
	return NULL;
}

static void start_reading_code(struct code_reader *reader, const struct cy_input_settings *settings)
{
	*reader = (struct code_reader){ *settings };
	reader->settings.warnings = &cy_no_warnings;
	if (settings->paths.count > 1 || !cy_can_read_again(cy_input_path(settings)))
		reader->err = cy_error_new("Annotating needs one recording, in a file.");
	else if (!(reader->is_running =
			   pthread_create(&reader->thread, NULL, read_code, reader) == 0))
		read_code(reader);
}

static void wait_for_code(struct code_reader *reader)
{
	if (reader->is_running)
		pthread_join(reader->thread, NULL);
	reader->is_running = false;
}

static void code_reader_deinit(struct code_reader *reader)
{
	wait_for_code(reader);
	cy_annotated_input_deinit(&reader->annotated);
	cy_error_destroy(reader->err);
}

static struct cy_error *annotate(void *context, const struct cy_frame *frame, size_t event,
				 struct cy_annotation **ret)
{
	struct code_reader *reader = context;
	wait_for_code(reader);
	struct cy_annotator *annotator = reader->annotated.annotator;
	if (reader->err && (reader->err->kind != CY_ERROR_DAMAGED || !annotator))
		return cy_error_new("%s", reader->err->message);
	return cy_annotate_frame(annotator, frame, event, &reader->options, ret);
}

// A warning is written too, so that it is still there when the browser has gone.
static void hear_warning(struct cy_warnings *warnings, const char *text)
{
	struct session *session = CY_CONTAINER_OF(warnings, struct session, warnings);
	cy_stderr_warnings.say(&cy_stderr_warnings, text);
	const char *copy = cy_arena_strdup(&session->arena, text);
	if (!copy || !cy_string_vec_push(&session->heard, copy))
		cy_say("out of memory: the browser will not show that warning");
}

static struct cy_error *plan(struct cy_load *load, const struct cy_input *model)
{
	struct session *session = CY_CONTAINER_OF(load, struct session, load);
	CY_TRY(cy_report_plan(session->settings, model, &session->plan));
	load->options = session->plan.profile;
	return NULL;
}

static struct cy_error *browse(struct session *session, struct cy_profile *profile,
			       const struct cy_error *damage)
{
	if (!profile->cells.all.count) {
		cy_say("the recording has no samples to show");
		return NULL;
	}
	CY_SCOPED(code_reader) reader;
	start_reading_code(&reader, &session->settings->input);
	reader.options.intel_syntax = session->settings->intel_syntax;
	struct cy_browser_options options = { session->plan.report, session->plan.style,
					      cy_locale_is_utf8(), .annotate = annotate,
					      .context = &reader };
	CY_AUTO(cy_browser) *browser = NULL;
	CY_TRY(cy_browser_create(&options, &browser));
	CY_FOR_EACH(text, &session->heard)
		cy_browser_warn(browser, *text);
	if (damage)
		cy_browser_warn(browser, damage->message);
	CY_TRY(cy_browser_show(browser, profile, NULL));
	for (bool left = false; !left;)
		CY_TRY(cy_browser_answer(browser, -1, &left));
	return NULL;
}

struct cy_error *cy_report_browse(const struct cy_report_settings *settings)
{
	struct cy_input_settings input = settings->input;
	struct session session = { { &input, .with_progress = !settings->quiet, .plan = plan },
				   settings,
				   .warnings = { hear_warning } };
	input.warnings = &session.warnings;
	CY_AUTO(cy_profile) *profile = NULL;
	struct cy_error *err = cy_load_profile(&session.load, &profile);
	if (!err || err->kind == CY_ERROR_DAMAGED)
		err = cy_error_first(browse(&session, profile, err), err);
	cy_string_vec_deinit(&session.heard);
	cy_arena_deinit(&session.arena);
	return err;
}
