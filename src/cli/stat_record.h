// Counts in a perf.data file: a configuration, then rounds of running totals for each event and
// CPU or thread. stat_record.c writes them, and stat_report.c shows them.
#pragma once

#include "cli/stat.h"

enum cy_stat_term {
	CY_TERM_AGGREGATION,
	CY_TERM_INTERVAL_MS,
	CY_TERM_SCALE
};
enum cy_stat_update {
	CY_UPDATE_UNIT,
	CY_UPDATE_SCALE
};

// perf's number for each aggregation. Its versions agree only on those below CY_PORTABLE_MODES.
extern const uint64_t cy_stat_modes[CY_AGGREGATION_KINDS];
enum {
	CY_PORTABLE_MODES = 4
};

struct cy_stat_recorder;

// The places are those of the counts: CPUs, threads or the whole. All three must outlive the
// result.
struct cy_error *cy_stat_recorder_create(const struct cy_stat_settings *settings,
					 const struct cy_roster *roster,
					 const struct cy_places *places,
					 struct cy_stat_recorder **ret);
void cy_stat_recorder_destroy(struct cy_stat_recorder *recorder);
CY_DEFINE_AUTO(cy_stat_recorder);
// The file is whole after each round.
struct cy_error *cy_stat_recorder_add(struct cy_stat_recorder *recorder,
				      const struct cy_counts *totals, double seconds);

// All of `stat report`.
struct cy_error *cy_stat_report(struct cy_stat_settings *settings);
