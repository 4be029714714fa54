#include "profile/report_order.h"

struct ordering {
	const struct cy_report *report;
	const struct cy_table *table;
	size_t first_event;
	bool first_figure_is_all;
};

static int compare_figures(const struct ordering *by, const struct cy_figure *figure,
			   const struct cy_row *a, const struct cy_row *b)
{
	for (size_t i = 0; i <= by->table->event_count; i++) {
		size_t event = i ? i - 1 : by->first_event;
		uint64_t of_a = cy_figure_of(figure, &a->shares[event]),
			 of_b = cy_figure_of(figure, &b->shares[event]);
		if (of_a != of_b)
			return CY_COMPARE(of_b, of_a);
	}
	return 0;
}

static int compare_labels(const struct cy_profile *profile, size_t key, const struct cy_row *a,
			  const struct cy_row *b)
{
	if (key >= a->label_count || a->labels[key] == b->labels[key])
		return 0;
	const struct cy_label *of_a = &profile->labels.items[a->labels[key]],
			      *of_b = &profile->labels.items[b->labels[key]];
	int by_text = profile->options.keys[key]->traits & CY_KEY_NUMBER
			      ? 0
			      : strcmp(of_a->text.start, of_b->text.start);
	return by_text ?: CY_COMPARE(of_a->value, of_b->value);
}

// A row with its first figure at hand, which settles most comparisons.
struct ranked_row {
	uint64_t figure;
	struct cy_row *row;
};

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct ranked_row *a = left, *b = right;
	const struct ordering *by = context;
	if (a->figure != b->figure || by->first_figure_is_all)
		return CY_COMPARE(b->figure, a->figure);
	CY_FOR_EACH(column, &by->report->options.order) {
		if (column->breakdown)
			continue;
		int order = column->figure ? compare_figures(by, column->figure, a->row, b->row)
					   : compare_labels(by->report->profile, column->key,
							    a->row, b->row);
		if (order)
			return order;
	}
	return 0;
}

static struct cy_error *sort_rows(struct ordering *by, struct cy_row_vec *rows)
{
	const struct cy_columns *order = &by->report->options.order;
	const struct cy_figure *figure = order->items[0].figure;
	by->first_figure_is_all = figure && order->count == 1 && by->table->event_count == 1;
	CY_AUTO_FREE struct ranked_row *ranked = calloc(rows->count, sizeof(*ranked));
	CY_TRY_ALLOC(ranked);
	for (size_t i = 0; i < rows->count; i++) {
		struct cy_row *row = rows->items[i];
		ranked[i] = (struct ranked_row){
			figure ? cy_figure_of(figure, &row->shares[by->first_event]) : 0, row
		};
	}
	qsort_r(ranked, rows->count, sizeof(*ranked), compare_rows, by);
	for (size_t i = 0; i < rows->count; i++)
		rows->items[i] = ranked[i].row;
	return NULL;
}

// Leaves out the light rows beneath one, orders the rest, and decides which get a graph.
static struct cy_error *arrange(struct ordering *by, struct cy_row *parent)
{
	const struct cy_report_options *options = &by->report->options;
	uint64_t whole = by->table->events[by->first_event]->weight;
	uint64_t least_for_graph = options->graph.relative
					   ? 0
					   : cy_weight_at_percentage(by->table->events[0]->weight,
								     options->graph.threshold);
	size_t kept = 0;
	CY_FOR_EACH(item, &parent->rows) {
		struct cy_row *row = *item;
		if (cy_percentage(cy_row_weight(by->report, row, by->first_event), whole) <
		    options->least_percentage)
			continue;
		parent->rows.items[kept++] = row;
		row->is_shown = true;
		row->has_graph = options->with_graphs && !row->rows.count &&
				 cy_row_weight(by->report, row, 0) >= least_for_graph;
		if (row->rows.count)
			CY_TRY(arrange(by, row));
	}
	parent->rows.count = kept;
	return kept ? sort_rows(by, &parent->rows) : NULL;
}

struct cy_error *cy_report_arrange(struct cy_report *report)
{
	CY_FOR_EACH(table, &report->tables) {
		size_t event = report->options.sorting_event;
		struct ordering by = { report, table, event < table->event_count ? event : 0 };
		CY_TRY(arrange(&by, table->top));
	}
	return NULL;
}
