// The browser shows a profile's report on the terminal, and lets the user walk through it. It is
// driven by its caller, on one thread: show a profile, then answer keys until the user leaves.
//
// It remembers the user's place, open branches, zooms and search by name, not by number, so the
// profile may be replaced as often as one likes. It reads the profile only during its own calls,
// and never reads an earlier one again: between calls the caller may change or destroy the profile,
// as long as its next call is cy_browser_show() or cy_browser_destroy().
#pragma once

#include "profile/annotation.h"
#include "render/report.h"

struct cy_browser;

struct cy_browser_options {
	struct cy_report_options report;
	struct cy_report_style style; // its columns, graph and colour count
	bool utf8;
	// May be null. The frame names a function; the event goes by its index in the profile. An
	// error is shown to the user, and ends nothing.
	struct cy_error *(*annotate)(void *context, const struct cy_frame *frame, size_t event,
				     struct cy_annotation **ret);
	// May be null. Gets each character that the browser has no use for, and says if it had one.
	bool (*on_key)(void *context, int key);
	const char *more_help; // for those: lines of a key, a tab and what it does
	void *context;
};

// Whether standard output is a terminal that can show a browser, and there is one to read keys
// from.
bool cy_browser_is_possible(void);

// Takes the terminal. Signals that end or stop the process give it back first, and then reach their
// earlier handlers, so set those before this.
struct cy_error *cy_browser_create(const struct cy_browser_options *options,
				   struct cy_browser **ret);
// Gives the terminal back.
void cy_browser_destroy(struct cy_browser *browser);
CY_DEFINE_AUTO(cy_browser);

// The profile gains labels. `status` may be null, and is copied to the bottom line.
struct cy_error *cy_browser_show(struct cy_browser *browser, struct cy_profile *profile,
				 const char *status);
// Lays a function's code over the table, and takes the annotation. The note stays on the bottom
// line until a key is pressed. A browser that has been shown no profile is left when this view is;
// there `on_key` serves this view, and `annotate` is always given event 0.
struct cy_error *cy_browser_show_code(struct cy_browser *browser, struct cy_annotation *annotation,
				      const char *note);
// Keeps a warning for the user to read. Any thread may call it.
void cy_browser_warn(struct cy_browser *browser, const char *text);

// Becomes readable when cy_browser_answer() has something to do, for a caller with its own poll().
int cy_browser_fd(const struct cy_browser *browser);
// Waits for keys, for so many milliseconds or with -1 until one comes or a signal does, and answers
// those that came. Sets *left once the user has left, or the terminal has gone.
struct cy_error *cy_browser_answer(struct cy_browser *browser, int timeout_ms, bool *left);
