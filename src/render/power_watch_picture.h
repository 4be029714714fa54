// What the live view shows, as plain data that can be laid out again for any size of window.
// A figure that was not measured is NaN.
#pragma once

#include "base/out.h"

enum {
	CY_WATCH_HISTORY = 1024
};

enum cy_watch_trend_kind {
	CY_WATCH_BUSY,
	CY_WATCH_FREQUENCY,
	CY_WATCH_POWER,
	CY_WATCH_TRENDS
};

struct cy_watch_trend {
	const char *name;		 // null if the machine has no column for it
	double values[CY_WATCH_HISTORY]; // the newest first
};

struct cy_watch_core {
	int package, core;
	double busy, mhz; // of its busiest thread
	double celsius;
};

CY_DEFINE_VEC(cy_watch_core_vec, struct cy_watch_core);

struct cy_watch_picture {
	bool colour, utf8;
	size_t intervals; // so far
	double seconds, time_of_day;
	struct cy_watch_trend trends[CY_WATCH_TRENDS];
	struct cy_watch_core_vec cores;
	char *figures; // the rest of the summary: "NAME VALUE", each followed by a tab
};

// A cy_screen_painter.
void cy_watch_paint(void *picture, struct cy_out *out, int width, int height);
