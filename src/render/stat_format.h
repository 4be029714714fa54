// The three forms of stat's output, each as perf has it: a table for people, separated values
// (-x), and a JSON object on each line (-j).
#pragma once

#include "base/out.h"
#include "measure/rows.h"

enum cy_stat_part {
	CY_STAT_WHOLE, // the one table of a measurement without intervals
	CY_STAT_INTERVAL,
	CY_STAT_SUMMARY, // the totals after the intervals
};

// One table: the rows, and all that decides how they look.
struct cy_stat_table {
	struct cy_row_vec rows;
	enum cy_aggregation_kind aggregation;
	enum cy_stat_part part;
	double time;   // at which the interval ended
	size_t number; // how many tables came before
	bool metrics_only;
	bool with_deviation;
	bool big_numbers;      // text: group digits as the locale does
	const char *separator; // -x
	bool label_summary;    // -x: the summary's rows start with "summary"
};

void cy_render_stat_text(struct cy_out *out, const struct cy_stat_table *table);
void cy_render_stat_csv(struct cy_out *out, const struct cy_stat_table *table);
void cy_render_stat_json(struct cy_out *out, const struct cy_stat_table *table);

// What stands in place of a count that was not taken, else null.
static inline const char *cy_stat_placeholder(const struct cy_count *count)
{
	if (count->state == CY_COUNT_TAKEN)
		return NULL;
	return count->state == CY_COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

static inline double cy_stat_percent(double part, double whole)
{
	return whole != 0 ? 100 * part / whole : 0;
}
