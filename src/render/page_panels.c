#include "render/page_panels.h"

#include "render/latencies.h"

enum {
	MOST_LINES = 50,
	MOST_ROWS_OF_LINE = 24,
	MOST_BRANCHES = 200, // of each event
};

static int heavier_first(const void *left, const void *right)
{
	const struct cy_row *const *a = left, *const *b = right;
	return CY_COMPARE((*b)->shares[0].self, (*a)->shares[0].self)
		       ?: CY_COMPARE((*b)->shares[0].samples, (*a)->shares[0].samples);
}

struct cy_error *cy_render_latency_panel(struct cy_out *out, struct cy_report *report, size_t most)
{
	CY_FOR_EACH(table, &report->tables) {
		struct cy_row_vec *rows = &table->top->rows;
		cy_row_vec_sort(rows, heavier_first);
		rows->count = CY_MIN(rows->count, most);
	}
	return cy_render_latencies_json(out, report);
}

static int busier_first(const void *left, const void *right)
{
	const struct cy_sharing_row *a = left, *b = right;
	return CY_COMPARE(b->ranked + b->counts.of[CY_STORES], a->ranked + a->counts.of[CY_STORES]);
}

void cy_render_sharing_panel(struct cy_out *out, struct cy_sharing *sharing)
{
	sharing->lines.count = CY_MIN(sharing->lines.count, (size_t)MOST_LINES);
	CY_FOR_EACH(line, &sharing->lines) {
		if (line->rows.count <= MOST_ROWS_OF_LINE)
			continue;
		qsort(line->rows.items, line->rows.count, sizeof(*line->rows.items), busier_first);
		line->rows.count = MOST_ROWS_OF_LINE;
	}
	cy_render_sharing_json(out, sharing);
}

struct cy_error *cy_render_branch_panel(struct cy_out *out, struct cy_branch_summary *summary,
					struct cy_text architecture)
{
	struct cy_branch_site *sites = summary->sites.items;
	size_t kept = 0;
	CY_FOR_EACH(site, &summary->sites)
		if (kept < MOST_BRANCHES || sites[kept - MOST_BRANCHES].event != site->event)
			sites[kept++] = *site;
	summary->sites.count = kept;
	struct cy_branch_style style = { .json = true, .architecture = architecture };
	return cy_render_branch_summary(out, summary, &style);
}
