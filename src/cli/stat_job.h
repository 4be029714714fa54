// What one invocation of stat holds, and the running of its command under counters.
#pragma once

#include "cli/stat_record.h"
#include "schedule/plan.h"

// A repetition has a run of the command for each pass.
struct cy_stat_job {
	struct cy_stat_settings settings;
	struct cy_event_context context;
	struct cy_roster roster;
	struct cy_target target;
	struct cy_places places;
	struct cy_stat_recorder *recorder;
	// A file keeps each CPU's counts, so they are then read into these, and folded into places.
	struct cy_places cpus;
	struct cy_counts cpu_interval, cpu_run;
	struct cy_plan plan; // with --exact
	struct cy_control control;
	struct cy_session session;
	struct cy_stat_output output;
	struct cy_counts interval, run, mean;
	struct cy_stat_times times;
	struct cy_times used;
	struct cy_reasons reasons;
	struct cy_warnings remarks, progress;
	int stop_fd;
	int status; // to exit with
	struct {
		int status, signal;
	} failure; // of the last run that failed, even if it was only a timer
};

// Reads the command line and gets ready to count. Needs cy_stat_job_deinit() even if it fails.
struct cy_error *cy_stat_job_init(struct cy_stat_job *job, struct cy_args args);
void cy_stat_job_deinit(struct cy_stat_job *job);

// Takes one more repetition into `mean` and `times`. The command ends with a null, and may be
// empty.
struct cy_error *cy_stat_job_repeat(struct cy_stat_job *job, char *const *command);
// Starts `mean` and `times` afresh.
void cy_stat_job_forget(struct cy_stat_job *job);

// All of --compare, with its output.
struct cy_error *cy_stat_compare(struct cy_stat_job *job);
