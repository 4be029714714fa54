// A report is a profile's cells gathered into rows: a table for each event, or for each group of
// events, which then has a share in each row for each of them. Events without samples get neither.
#pragma once

#include "profile/columns.h"
#include "profile/graph.h"

enum cy_grouping {
	CY_GROUPS_AS_RECORDED,
	CY_GROUPS_NONE,
	CY_GROUPS_FORCED, // as recorded or, if there are none, one of all events
};

struct cy_report_options {
	struct cy_columns order; // figures fall and keys rise
	enum cy_grouping grouping;
	size_t sorting_event; // the one of a group whose figures order the rows first
	bool with_children;
	bool hierarchy; // a level of rows for each key
	bool with_graphs;
	struct cy_graph_options graph;
	double least_percentage; // lighter rows are left out
};

CY_DEFINE_VEC(cy_row_vec, struct cy_row *);

// The weight of each part of each breakdown.
struct cy_parts {
	uint64_t of[CY_BREAKDOWNS][CY_MAX_PARTS];
};

struct cy_row {
	const uint32_t *labels; // one for each key; in a hierarchy, those down to its level
	size_t label_count;
	struct cy_row *parent;
	struct cy_row_vec rows;		// beneath it, in order
	struct cy_paths paths;		// for the graph of the table's first event, if it gets one
	struct cy_path_vec found_paths; // room for those that are found later, on demand
	struct cy_parts *parts; // of all the table's events, if the profile kept data sources
	uint32_t frame;		// one of those that it stands for, unless it has rows beneath it
	uint32_t last_cell;	// plus 1, while the report is built
	uint32_t cell_count;	// of those that it has a share of
	bool is_shown, has_graph;
	struct cy_share shares[];
};

struct cy_table {
	const struct cy_profile_event *leader; // null for a forced group
	const struct cy_profile_event **events;
	size_t event_count;
	struct cy_row *top; // holds the rows, and is none itself
};

CY_DEFINE_VEC(cy_table_vec, struct cy_table);

struct cy_report {
	struct cy_profile *profile;
	struct cy_report_options options;
	struct cy_table_vec tables;
	struct cy_arena arena;
	struct cy_tallies row_keys;
	struct cy_row_vec all_rows;
};

// The profile must outlive the report, and gains labels. Deinitialise it after a failure too.
struct cy_error *cy_report_init(struct cy_report *report, struct cy_profile *profile,
				const struct cy_report_options *options);
void cy_report_deinit(struct cy_report *report);

// What a row's graph divides up.
static inline uint64_t cy_row_weight(const struct cy_report *report, const struct cy_row *row,
				     size_t event)
{
	return report->options.with_children ? row->shares[event].children
					     : row->shares[event].self;
}

static inline double cy_percentage(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
