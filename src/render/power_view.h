// The one interface of turbostat's outputs: the table, JSON, CSV, Prometheus and the live view. A
// view is given each interval in turn and never touches the machine, so it cannot tell a replay
// from a live run. A view embeds `struct cy_power_view` and finds itself with CY_CONTAINER_OF.
#pragma once

#include "base/out.h"

struct cy_power_interval;

struct cy_power_view {
	// Writes one interval and flushes it. Nothing of the interval is kept, and its rows may
	// differ from the last one's, as CPUs come and go.
	struct cy_error *(*show)(struct cy_power_view *view,
				 const struct cy_power_interval *interval);
	void (*destroy)(struct cy_power_view *view);
};

static inline void cy_power_view_destroy(struct cy_power_view *view)
{
	if (view)
		view->destroy(view);
}
CY_DEFINE_AUTO(cy_power_view);

// `out` and `path` stay the caller's, and must outlive the view.
struct cy_error *cy_power_json_create(struct cy_out *out, struct cy_power_view **ret);
struct cy_error *cy_power_csv_create(struct cy_out *out, struct cy_power_view **ret);
// Fails at once if the file could not be replaced.
struct cy_error *cy_power_prometheus_create(const char *path, struct cy_power_view **ret);
// Fails unless `out` is a terminal, which the view holds until it is destroyed: destroy it before
// printing an error. It redraws by itself when the window is resized, and reads no input. Create it
// after the handlers of SIGINT, SIGTERM and SIGHUP are in place. `colour` and `utf8` are what
// cy_wants_colour() and cy_locale_is_utf8() say.
struct cy_error *cy_power_watch_create(struct cy_out *out, bool colour, bool utf8,
				       struct cy_power_view **ret);
