// What the files of `stat` share. stat_options.c and stat_settings.c read the command line,
// stat_roster.c chooses the events, stat_job.c counts them for stat.c and stat_compare.c, and
// stat_output.c prints.
#pragma once

#include <locale.h>

#include "cli/options.h"
#include "measure/comparison.h"
#include "measure/session.h"
#include "render/stat_frame.h"

// An -e, or a -G, which is about the events before it.
struct cy_stat_choice {
	const char *events, *cgroups;
};

CY_DEFINE_VEC(cy_stat_choice_vec, struct cy_stat_choice);

enum cy_stat_action {
	CY_STAT_COUNT,
	CY_STAT_RECORD,
	CY_STAT_REPORT
};

// In a number whose default depends on other options, until the settings are complete.
#define CY_NOT_GIVEN UINT64_MAX

struct cy_stat_settings {
	enum cy_stat_action action;
	const char *recording; // that `record` writes or `report` reads
	struct cy_stat_choice_vec choices;
	const char *each_cgroup;
	struct cy_arena cgroup_names; // of the choices that it is turned into
	struct cy_string_vec metrics;
	int detail;
	bool topdown;
	uint64_t topdown_level;
	bool null_run, all_user, all_kernel, exact, scale;

	struct cy_target_request target;
	enum cy_aggregation_kind aggregation;
	int cache_level;

	struct cy_timetable timetable;
	uint64_t repeat; // 0 for ever
	const char *control, *pre, *post;
	bool sync;

	const char *separator, *output;
	uint64_t log_fd;
	bool quiet, json, append, big_numbers, summary, no_csv_summary, list_runs, clears_screen;
	struct cy_row_options rows;

	struct cy_args command;
	bool compare;
	const char *rivals[CY_RIVALS]; // its commands
	uint64_t warmup;
};

static inline bool cy_stat_has_command(const struct cy_stat_settings *settings)
{
	return settings->command.count || settings->compare;
}

extern const struct cy_option_group cy_stat_option_groups[];
extern const struct cy_command cy_stat_record_command, cy_stat_report_command;

// Parses the command line, refuses what cannot go together, and fills in what follows from the
// rest. Needs cy_stat_settings_deinit() even if it fails.
struct cy_error *cy_stat_settings_init(struct cy_stat_settings *settings, struct cy_args args);
void cy_stat_settings_deinit(struct cy_stat_settings *settings);
struct cy_error *cy_stat_add_choice(struct cy_stat_settings *settings,
				    struct cy_stat_choice choice);

// The roster must be zeroed, and needs cy_stat_roster_deinit() even if this fails.
struct cy_error *cy_stat_roster_init(struct cy_roster *roster,
				     const struct cy_stat_settings *settings,
				     struct cy_event_context *context);
void cy_stat_roster_deinit(struct cy_roster *roster);

struct cy_stat_output {
	const struct cy_stat_settings *settings;
	struct cy_roster *roster;
	const struct cy_places *places;
	struct cy_out out;
	int file;	 // that -o opened, or -1
	locale_t locale; // the user's, for text; else null
	size_t tables;
};

// Set the first three members, and `file` to -1.
struct cy_error *cy_stat_output_open(struct cy_stat_output *output);
void cy_stat_output_deinit(struct cy_stat_output *output);
// Whether standard error is free for words: it is not where the lines of -x or -j go.
bool cy_stat_may_speak(const struct cy_stat_settings *settings);

struct cy_error *cy_stat_print_interval(struct cy_stat_output *output,
					const struct cy_counts *counts, double time);
struct cy_error *cy_stat_print_totals(struct cy_stat_output *output, const struct cy_counts *counts,
				      const struct cy_stat_times *times, uint64_t runs);
struct cy_error *cy_stat_print_comparison(struct cy_stat_output *output,
					  const struct cy_comparison *comparison, bool by_shell,
					  const struct cy_reasons *reasons);
struct cy_error *cy_stat_print_reasons(struct cy_stat_output *output,
				       const struct cy_reasons *reasons);
