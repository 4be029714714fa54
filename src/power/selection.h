// Which columns to show: --show, --hide and --enable, applied in the order given to names of
// columns and of groups. None of them changes the order of the columns.
#pragma once

#include "power/columns.h"

enum cy_choice_verb {
	CY_CHOICE_SHOW, // the first starts from nothing but the added counters
	CY_CHOICE_HIDE,
	CY_CHOICE_ENABLE,
};

struct cy_power_choice {
	enum cy_choice_verb verb;
	const char *names; // separated by commas
};

CY_DEFINE_VEC(cy_power_choice_vec, struct cy_power_choice);

// When OS_Busy% and OS_MHz are shown without being named.
enum cy_power_estimates {
	CY_ESTIMATES_NEVER,
	CY_ESTIMATES_AS_STAND_INS, // wherever Busy% would be, on a machine that lacks it
	CY_ESTIMATES_ALWAYS,
};

struct cy_power_selection {
	struct cy_power_choice_vec choices;
	enum cy_power_estimates estimates;
	bool from_all; // start from every column, not from the usual ones
	bool without_topology;
	bool with_missing; // keep the columns that the machine lacks
};

// Appends copies of the chosen columns. A name that is neither a column nor a group is an error.
struct cy_error *cy_power_select(const struct cy_power_selection *selection,
				 const struct cy_power_columns *columns,
				 struct cy_power_column_vec *chosen);

// Marks the counters that these columns of the description are worked out from.
void cy_power_want(struct cy_power_description *description,
		   const struct cy_power_column_vec *columns);
