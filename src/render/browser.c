#include <stdio.h>

#include "base/screen.h"
#include "render/browser_state.h"

enum {
	MOST_WARNINGS = 1000,	// a live view may run for days
	MOST_KEYS_AT_ONCE = 256 // before the next picture
};

bool cy_browser_is_possible(void)
{
	return cy_terminal_is_at_hand();
}

struct cy_error *cy_browser_create(const struct cy_browser_options *options,
				   struct cy_browser **ret)
{
	CY_AUTO(cy_browser) *browser = malloc(sizeof(*browser));
	CY_TRY_ALLOC(browser);
	*browser = (struct cy_browser){
		*options,
		.outline = { options->report,
			     .zoom.least_percentage = options->report.least_percentage },
		.view.style = options->style,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	cy_pen_init(&browser->pen, options->style.colour, options->utf8);
	cy_out_init_memory(&browser->warnings);
	CY_TRY(cy_terminal_init(&browser->terminal));
	*ret = CY_STEAL(browser);
	return NULL;
}

void cy_browser_destroy(struct cy_browser *browser)
{
	if (!browser)
		return;
	cy_terminal_deinit(&browser->terminal);
	cy_pen_deinit(&browser->pen);
	cy_outline_deinit(&browser->outline);
	cy_browser_close_code(browser);
	cy_caller_view_vec_deinit(&browser->callers);
	cy_sheet_deinit(&browser->popup);
	cy_out_deinit(&browser->warnings);
	free(browser);
}

void cy_browser_warn(struct cy_browser *browser, const char *text)
{
	pthread_mutex_lock(&browser->lock);
	if (browser->warning_count < MOST_WARNINGS) {
		browser->warning_count++;
		cy_out_printf(&browser->warnings, "%s\n", text);
	}
	pthread_mutex_unlock(&browser->lock);
	cy_terminal_wake(&browser->terminal);
}

// The latest warning has a line of its own until the user has looked at them.
static void paint_warning(struct cy_browser *browser, struct cy_pen *pen)
{
	pthread_mutex_lock(&browser->lock);
	size_t unread = browser->warning_count - browser->warnings_read;
	struct cy_text rest = cy_out_contents(&browser->warnings), latest = { 0 };
	while (cy_text_take_line(&rest, &latest))
		continue;
	cy_pen_start_line(pen, CY_INK_WARNING, 0);
	cy_pen_printf(pen, "%zu warning%s (w): ", unread, unread > 1 ? "s" : "");
	cy_pen_text(pen, latest);
	cy_pen_end_line(pen);
	pthread_mutex_unlock(&browser->lock);
}

static bool has_unread_warnings(struct cy_browser *browser)
{
	pthread_mutex_lock(&browser->lock);
	bool has = browser->warning_count > browser->warnings_read;
	pthread_mutex_unlock(&browser->lock);
	return has;
}

static void paint_bottom_line(struct cy_browser *browser, const struct cy_sheet *sheet)
{
	struct cy_pen *pen = &browser->pen;
	cy_pen_start_line(
		pen, browser->prompt.question || *browser->message ? CY_INK_BOLD : CY_INK_BAR, 0);
	if (browser->prompt.question)
		cy_pen_printf(pen, "%s: %s_", browser->prompt.question, browser->prompt.answer);
	else if (*browser->message)
		cy_pen_printf(pen, "%s", browser->message);
	else if (sheet)
		cy_pen_printf(pen, "%s", sheet->hint);
	else
		cy_pen_printf(
			pen, "? help  %s",
			*browser->status
				? browser->status
				: "+ expand  a annotate  / search  d/t zoom  Enter menu  q quit");
	cy_pen_end_line(pen);
}

static struct cy_error *paint(struct cy_browser *browser)
{
	struct cy_pen *pen = &browser->pen;
	struct cy_sheet *sheet = browser->popup.title  ? &browser->popup
				 : browser->code.title ? &browser->code
						       : NULL;
	int width, height;
	cy_screen_size(&width, &height);
	bool warns = height > 4 && has_unread_warnings(browser);
	cy_pen_start_picture(pen, width, height - warns);
	if (sheet)
		cy_sheet_paint(sheet, pen);
	else
		cy_table_view_paint(&browser->view, &browser->outline, pen);
	cy_pen_skip_to_line(pen, pen->height - 1);
	if (warns)
		paint_warning(browser, pen);
	paint_bottom_line(browser, sheet);
	CY_TRY(CY_STEAL(browser->outline.failure));
	CY_TRY_ALLOC(!browser->code.failed && !browser->popup.failed);
	CY_TRY(cy_out_flush(&pen->out));
	return cy_terminal_show(&browser->terminal, cy_out_contents(&pen->out), width, height);
}

struct cy_error *cy_browser_show(struct cy_browser *browser, struct cy_profile *profile,
				 const char *status)
{
	snprintf(browser->status, sizeof(browser->status), "%s", status ?: "");
	cy_outline_rebuild(&browser->outline, profile);
	return paint(browser);
}

struct cy_error *cy_browser_show_code(struct cy_browser *browser, struct cy_annotation *annotation,
				      const char *note)
{
	cy_screen_size(&browser->pen.width, &browser->pen.height);
	cy_browser_close_code(browser);
	cy_browser_open_code(browser, annotation);
	cy_browser_say(browser, "%s", note);
	return paint(browser);
}

int cy_browser_fd(const struct cy_browser *browser)
{
	return browser->terminal.ready;
}

struct cy_error *cy_browser_answer(struct cy_browser *browser, int timeout_ms, bool *left)
{
	*left = browser->left;
	if (*left || !cy_terminal_wait(&browser->terminal, timeout_ms))
		return NULL;
	for (int count = 0, key; count < MOST_KEYS_AT_ONCE && !browser->left; count++) {
		if (!(key = cy_terminal_key(&browser->terminal)))
			break;
		cy_browser_press(browser, key);
	}
	*left = browser->left;
	return *left ? NULL : paint(browser);
}
