// An interval is what the views print: for the chosen columns, a summary and a row for each CPU,
// worked out from a description and two snapshots without touching the machine.
#pragma once

#include "power/columns.h"

struct cy_power_snapshot;

struct cy_power_cell {
	// False where a row does not carry the column, and for places in the summary.
	bool present;
	double value;	// finite if present
	uint64_t whole; // the same rounded, and exact for places, counts and registers
};

struct cy_power_row {
	int cpu, core, package; // as the kernel numbers them; -1 in the summary
	bool leads_core, leads_package;
	struct cy_power_cell *cells; // one for each column
};

// Which rows are wanted beside the summary, which covers every measured CPU regardless.
enum cy_power_rows {
	CY_ROWS_CPUS,
	CY_ROWS_CORES,
	CY_ROWS_PACKAGES,
	CY_ROWS_NONE,
};

struct cy_power_interval {
	const struct cy_power_description *description;
	const struct cy_power_column *columns; // the chosen ones that are present
	size_t column_count;

	double seconds;	    // its length
	double time_of_day; // at its end, in seconds since 1970
	struct cy_power_row summary;
	struct cy_power_row *rows; // in the order printed: a core's threads are together
	size_t row_count;

	struct cy_power_interval_state *state;
};

// The description and the columns must outlive the interval.
struct cy_error *cy_power_interval_init(struct cy_power_interval *interval,
					const struct cy_power_description *description,
					const struct cy_power_column_vec *columns,
					enum cy_power_rows rows);
void cy_power_interval_deinit(struct cy_power_interval *interval);

// Fills the cells. False if the snapshots make no interval, because counters were reset between
// them, as by a suspend.
bool cy_power_interval_compute(struct cy_power_interval *interval,
			       const struct cy_power_snapshot *before,
			       const struct cy_power_snapshot *after);

// The index of the column with this name, or -1.
int cy_power_interval_find(const struct cy_power_interval *interval, const char *name);
