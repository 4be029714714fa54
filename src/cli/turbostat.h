// The parts of `cyclops turbostat`. Snapshots come from the meter or from a capture, and go to one
// output, which is why a replay prints what the live run printed.
#pragma once

#include "cli/options.h"
#include "power/interval.h"
#include "power/meter.h"
#include "power/selection.h"
#include "render/power_view.h"

struct cy_turbostat_settings {
	struct cy_power_request request;
	struct cy_power_selection selection;
	enum cy_power_rows rows;
	enum cy_switch estimate;
	uint64_t interval_ns; // or 0 if not given
	uint64_t iterations;  // or 0 for no end
	uint64_t header_every;
	bool joules, summary, quiet, list, why, version;
	bool json, csv, watch;
	const char *out, *prometheus, *capture, *replay;
	struct cy_args command;
};

//	choose -> open -> show, show, ... [-> choose -> show, show, ...]
//
// Set the first fields and zero the rest. It is not to be moved afterwards.
struct cy_turbostat_output {
	const struct cy_turbostat_settings *settings;
	bool of_command;
	int fd; // where it all goes without --out

	uint64_t shown; // intervals
	struct cy_power_columns columns;
	struct cy_power_column_vec chosen;
	struct cy_power_interval interval;
	struct cy_out out;
	struct cy_power_view *view, *prometheus; // either may be null
};

void cy_turbostat_output_deinit(struct cy_turbostat_output *output);
// Picks the columns of a description, which must last until the next one is given.
struct cy_error *cy_turbostat_choose(struct cy_turbostat_output *output,
				     const struct cy_power_description *description);
// Answers --list or --why, in place of opening.
struct cy_error *cy_turbostat_describe(struct cy_turbostat_output *output);
// Creates the files and the views, and prints the configuration.
struct cy_error *cy_turbostat_open(struct cy_turbostat_output *output);
struct cy_error *cy_turbostat_show(struct cy_turbostat_output *output,
				   const struct cy_power_snapshot *before,
				   const struct cy_power_snapshot *after);

static inline bool cy_turbostat_only_describes(const struct cy_turbostat_settings *settings)
{
	return settings->list || settings->why;
}

static inline bool cy_turbostat_prints_configuration(const struct cy_turbostat_settings *settings)
{
	return !settings->quiet && !settings->json && !settings->csv && !settings->watch &&
	       !settings->prometheus;
}

static inline bool cy_turbostat_is_done(const struct cy_turbostat_output *output)
{
	return output->settings->iterations && output->shown >= output->settings->iterations;
}

// `status` gets the exit status of the command, if there is one.
struct cy_error *cy_turbostat_measure(const struct cy_turbostat_settings *settings, int *status);
struct cy_error *cy_turbostat_replay(const struct cy_turbostat_settings *settings);
