// top's two ways to show its profile: in the browser, and as one table after another.
#include <stdio.h>
#include <sys/ioctl.h>

#include "cli/browsing.h"
#include "cli/messages.h"
#include "cli/stop_signals.h"
#include "cli/top.h"
#include "measure/times.h"
#include "render/browser.h"

enum {
	DEFAULT_ENTRIES = 20,
	FIRST_SCREEN_MS = 300,
	MOST_WARNINGS = 500, // it may run for days
};

struct top {
	const struct cy_top_settings *settings;
	struct cy_top_session session;
	struct cy_browser *browser;
	bool browses, zero, frozen;
	struct cy_warnings warnings;
	struct cy_strings warned;
};

static void top_deinit(struct top *top)
{
	cy_browser_destroy(CY_STEAL(top->browser));
	top->browses = true; // which keeps what closing has to say to itself
	cy_top_session_deinit(&top->session);
	cy_strings_deinit(&top->warned);
}

static void warn_once(struct cy_warnings *warnings, const char *text)
{
	struct top *top = CY_CONTAINER_OF(warnings, struct top, warnings);
	text = cy_first_mention(&top->warned, text, MOST_WARNINGS,
				"there is no end to the warnings, so no more are given");
	if (!text)
		return;
	if (top->browser)
		cy_browser_warn(top->browser, text);
	else if (!top->browses)
		cy_warn(&cy_stderr_warnings, "%s", text);
}

static uint64_t next_update(const struct top *top)
{
	return top->session.stretch_start + (uint64_t)(top->settings->delay * 1e9);
}

static struct cy_error *write_tables(struct top *top, struct cy_out *out, size_t entries)
{
	const struct cy_top_session *session = &top->session;
	CY_SCOPED(cy_report) report;
	CY_TRY(cy_report_init(&report, session->decay.recent, &session->plan.report));
	CY_FOR_EACH(table, &report.tables)
		table->top->rows.count = CY_MIN(table->top->rows.count, entries);
	if (top->settings->report.json)
		return cy_render_report_json(out, &report, NULL);
	cy_out_printf(out, "# top: %s\n", session->status);
	return cy_render_report(out, &report, &session->plan.style);
}

// On a terminal each replaces the last, and is cut to fit unless -E says how long it is to be.
static struct cy_error *print_update(struct top *top, struct cy_out *out)
{
	const struct cy_top_settings *settings = top->settings;
	struct winsize size = { 0 };
	if (settings->report.json || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		return write_tables(top, out, settings->entries ?: DEFAULT_ENTRIES);
	CY_SCOPED(cy_out) page;
	cy_out_init_memory(&page);
	CY_TRY(write_tables(top, &page, settings->entries ?: size.ws_row));
	cy_out_string(out, CY_CLEAR_SCREEN);
	struct cy_text rest = cy_out_contents(&page), line;
	for (size_t row = 1;
	     (settings->entries || row < size.ws_row) && cy_text_take_line(&rest, &line); row++)
		cy_out_printf(out, "%.*s\n", CY_TEXT_ARGS(line));
	return cy_out_flush(&page);
}

static bool is_over(const struct top *top)
{
	return cy_stop_was_asked() || cy_feed_has_ended(top->session.feed);
}

static struct cy_error *print_updates(struct top *top, int stop_fd)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	uint64_t left = top->settings->iterations ?: UINT64_MAX;
	for (bool over = false; left && !over; left--) {
		while (!(over = is_over(top)) && cy_now() < next_update(top))
			CY_TRY(cy_top_session_follow(&top->session, stop_fd, next_update(top)));
		CY_TRY(cy_top_session_update(&top->session, top->zero));
		CY_TRY(print_update(top, &out));
		CY_TRY(cy_out_flush(&out));
	}
	return NULL;
}

static bool take_key(void *context, int key)
{
	struct top *top = context;
	top->zero ^= key == 'z';
	top->frozen ^= key == 'f';
	return key == 'z' || key == 'f';
}

static struct cy_error *annotate(void *context, const struct cy_frame *frame, size_t event,
				 struct cy_annotation **ret)
{
	const struct top *top = context;
	struct cy_annotation_options options = { .intel_syntax =
							 top->settings->report.intel_syntax };
	return cy_annotate_frame(top->session.annotator, frame, event, &options, ret);
}

static struct cy_error *show(struct top *top)
{
	char status[sizeof(top->session.status) + 32];
	snprintf(status, sizeof(status), "%s%s%s", top->frozen ? "[frozen] " : "",
		 top->zero ? "[no history] " : "", top->session.status);
	return cy_browser_show(top->browser, top->session.decay.recent, status);
}

static struct cy_error *open_browser(struct top *top)
{
	struct cy_browser_options options = {
		.report = top->session.plan.report,
		.style = top->session.plan.style,
		.utf8 = cy_locale_is_utf8(),
		.annotate = annotate,
		.on_key = take_key,
		.more_help = "f\tfreeze the picture, or let it go on\n"
			     "z\tshow only the samples since the last update, or older ones too\n",
		.context = top,
	};
	CY_TRY(cy_browser_create(&options, &top->browser));
	CY_MAP_FOR_EACH(warning, &top->warned.known)
		cy_browser_warn(top->browser, warning->key.start);
	return NULL;
}

static struct cy_error *answer_keys(struct top *top, bool *left)
{
	bool zero = top->zero, frozen = top->frozen;
	CY_TRY(cy_browser_answer(top->browser, 0, left));
	return !*left && (zero != top->zero || frozen != top->frozen) ? show(top) : NULL;
}

// Once the tasks have ended, their last profile stays.
static struct cy_error *browse(struct top *top)
{
	struct cy_top_session *session = &top->session;
	CY_TRY(open_browser(top));
	CY_TRY(cy_top_session_update(session, false) ?: show(top));
	uint64_t due = CY_MIN(next_update(top), cy_now() + FIRST_SCREEN_MS * CY_NS_PER_MS);
	for (bool left = false; !left && !cy_stop_was_asked();) {
		CY_TRY(cy_top_session_follow(session, cy_browser_fd(top->browser), due));
		if (cy_now() >= due && top->frozen) {
			CY_TRY(cy_top_session_skip(session));
			due = next_update(top);
		} else if (cy_now() >= due) {
			bool is_last = cy_feed_has_ended(session->feed);
			CY_TRY(cy_top_session_update(session, top->zero) ?: show(top));
			due = is_last ? UINT64_MAX : next_update(top);
		}
		CY_TRY(answer_keys(top, &left));
	}
	return NULL;
}

struct cy_error *cy_top_run(const struct cy_top_settings *settings)
{
	const struct cy_given_option for_text[] = {
		{ "--stdio", settings->stdio },
		{ "--json", settings->report.json },
		{ "--entries", settings->entries },
		{ "--iterations", settings->iterations },
	};
	CY_SCOPED(top) top = { settings, .zero = settings->zero, .warnings = { warn_once } };
	CY_TRY(cy_wants_browser(settings->report.tui, for_text, CY_COUNT(for_text), &top.browses));
	int stop_fd;
	cy_explain_lost_files();
	CY_TRY(cy_catch_stop_signals(false, &stop_fd));
	CY_TRY(cy_top_session_init(&top.session, settings, &top.warnings));
	return top.browses ? browse(&top) : print_updates(&top, stop_fd);
}
