// The columns of a report, and the order of its rows, as the user chooses them by name. A column is
// a sort key, which splits rows, or a figure, which is added up over each.
#pragma once

#include "abi/data_src.h"
#include "profile/profile.h"

// What a row has of one event.
struct cy_share {
	uint64_t samples;  // with their leaf in the row
	uint64_t self;	   // the weight of those
	uint64_t children; // the weight of all with the row anywhere in their stack
	uint64_t in_kernel, in_user;
};

struct cy_figure {
	const char *name;
	const char *heading;
	size_t offset; // in a share
	bool is_percentage;
};

extern const struct cy_figure cy_figures[]; // a zeroed row ends it

static inline uint64_t cy_figure_of(const struct cy_figure *figure, const struct cy_share *share)
{
	return *(const uint64_t *)(const void *)((const char *)share + figure->offset);
}

// With neither a figure nor a breakdown, it is a key.
struct cy_column {
	const struct cy_figure *figure;
	const struct cy_breakdown *breakdown; // splits a row's share by what its accesses were
	size_t key;			      // the index among the profile's keys
};

static inline bool cy_column_is_key(const struct cy_column *column)
{
	return !column->figure && !column->breakdown;
}

enum {
	CY_MAX_FIGURES = 8,
	CY_MAX_COLUMNS = CY_MAX_KEYS + CY_BREAKDOWNS + CY_MAX_FIGURES
};

struct cy_columns {
	struct cy_column items[CY_MAX_COLUMNS];
	size_t count;
};

// These add what a list of names, separated by commas, has that is not there yet. New keys are
// added to the profile's too.
struct cy_error *cy_columns_parse(struct cy_columns *columns, const char *names,
				  struct cy_profile_options *profile);
// Breakdowns are fields only; there "snoop" is one, and not the sort key.
struct cy_error *cy_columns_parse_fields(struct cy_columns *columns, const char *names,
					 struct cy_profile_options *profile);
void cy_columns_append(struct cy_columns *columns, const struct cy_columns *more);

bool cy_columns_have_children(const struct cy_columns *columns);
