// An outline is the part of a report that the user has chosen to see: the rows of one table that
// pass the zooms, each followed by the open part of its call graph. Nothing is worked out for a row
// until the cursor or the window reaches it, so no key costs more than a screenful.
#pragma once

#include "profile/report_paths.h"
#include "render/browser_zoom.h"

// A frame of a call graph.
struct cy_outline_line {
	const struct cy_frame *frame;
	uint64_t name; // of its node: a hash of all the texts that lead there
	struct cy_amount amount;
	uint64_t parent_weight;
	int depth;
	char sign;     // '+' if it can be opened, '-' if it is open, or ' '
	bool is_first; // of its node
};

CY_DEFINE_VEC(cy_outline_line_vec, struct cy_outline_line);

struct cy_outline_entry {
	struct cy_row *row;
	struct cy_outline_line_vec lines;
	size_t most_lines; // that were asked for: if there are fewer, they are all
};

CY_DEFINE_VEC(cy_outline_entry_vec, struct cy_outline_entry);
CY_DEFINE_MAP(cy_outline_root_map, uint64_t, struct cy_graph_node *, cy_hash_integer,
	      cy_equal_integer);

// Line 0 is the row itself.
struct cy_outline_place {
	size_t entry, line;
};

// Set `options`, and zero the rest.
struct cy_outline {
	struct cy_report_options options;
	struct cy_report report;
	size_t table;
	struct cy_zoom zoom;
	struct cy_outline_entry_vec entries;
	struct cy_share
		shown; // the sum of the rows that pass the zooms, in the table's first event
	struct cy_outline_place cursor;
	uint64_t cursor_name; // of its row; 0 while it rests on the first, whichever that is

	struct cy_u64_map wishes; // to open or close, by name
	uint64_t wish_for_all, wish_count;
	struct cy_path_finder finder;
	struct cy_graph graph;
	struct cy_outline_root_map roots; // by the address of a row
	struct cy_error *failure;	  // the first, which the owner is to take
};

void cy_outline_deinit(struct cy_outline *outline);

// Call one of these after a change: of the profile or the options, or of the table or the zoom.
void cy_outline_rebuild(struct cy_outline *outline, struct cy_profile *profile);
void cy_outline_refilter(struct cy_outline *outline);
// Shows callers in place of callees, or the other way round.
void cy_outline_turn_graphs(struct cy_outline *outline);

// Null if there are no samples.
const struct cy_table *cy_outline_table(const struct cy_outline *outline);
// Null for a row.
const struct cy_outline_line *cy_outline_line(struct cy_outline *outline,
					      struct cy_outline_place place);
char cy_outline_sign(const struct cy_outline *outline, const struct cy_row *row);

// Moves a place down by so many lines, or up, and returns how far it got.
int cy_outline_step(struct cy_outline *outline, struct cy_outline_place *place, int lines);
void cy_outline_move_to(struct cy_outline *outline, struct cy_outline_place place);

// Opens or closes what the cursor is on, by one level or with all beneath it.
void cy_outline_toggle(struct cy_outline *outline, bool deep);
void cy_outline_close_row(struct cy_outline *outline);
void cy_outline_open_all(struct cy_outline *outline, bool open);
