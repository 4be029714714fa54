// Turns counts into the rows that stat shows: which events appear and under what name, which are
// added together, in what order, and with which metrics beside them.
#pragma once

#include "events/metrics.h"
#include "measure/counting.h"

// What is being counted. The arrays have an element for each event.
struct cy_roster {
	struct cy_event_list list;
	struct cy_metrics metrics;
	size_t written;	      // how many events the user named; those of metrics follow them
	bool has_detail;      // by -d
	size_t first_detail;  // of the chosen metrics, the first that it added
	const char **cgroups; // null without -G
	struct cy_event_fate *fates;
};

// Events that only serve default metrics are left out, as are default ones that the machine lacks.
bool cy_roster_shows(const struct cy_roster *roster, size_t event);

struct cy_figure {
	const struct cy_metric *metric;
	double value;
	enum cy_metric_verdict verdict;
};

struct cy_row {
	const struct cy_place *place;
	const char *name, *unit;
	const char *cgroup;    // null if no event has one
	bool fractional;       // its unit is not a whole number of counts
	struct cy_count count; // in its unit
	const struct cy_figure *figures;
	size_t figure_count;
};

CY_DEFINE_VEC(cy_row_vec, struct cy_row);

struct cy_row_options {
	bool metrics_only; // one row for each place, with all its figures and no event
	bool merge_hybrid;
	bool hide_zeros;
};

// Zeroed, it is empty.
struct cy_rows {
	struct cy_row_vec all;
	struct cy_arena arena;
};

// Evaluates the roster's metrics once for each place.
struct cy_error *cy_rows_fill(struct cy_rows *rows, struct cy_roster *roster,
			      const struct cy_places *places, const struct cy_counts *counts,
			      const struct cy_row_options *options);
void cy_rows_deinit(struct cy_rows *rows);

// Leaves the values for one place in the roster's metrics.
struct cy_error *cy_roster_evaluate(struct cy_roster *roster, const struct cy_counts *counts,
				    size_t place);
