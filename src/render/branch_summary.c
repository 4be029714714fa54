// The table of `report --branch-summary`.
#include <inttypes.h>

#include "abi/branch.h"
#include "render/branch_tables.h"

struct view {
	struct cy_branch_tables tables;
	const struct cy_branch_site *next, *end;
};

struct sites {
	const struct cy_branch_site *items;
	size_t count;
};

struct widths {
	int type, object;
};

// A row's share is of the mispredictions or, where there are none, of the branches.
static double share_of(const struct cy_branch_site *site, const struct cy_branch_event *totals)
{
	return totals->mispredicted ? cy_percentage(site->counts.mispredicted, totals->mispredicted)
				    : cy_percentage(site->counts.seen, totals->branches);
}

static struct sites take_shown(struct cy_branch_tables *tables,
			       const struct cy_branch_event *totals)
{
	struct view *view = CY_CONTAINER_OF(tables, struct view, tables);
	struct sites shown = { view->next };
	for (; view->next != view->end && view->next->event == totals->event->index; view->next++)
		shown.count += share_of(view->next, totals) >= tables->style->least_percentage;
	return shown;
}

// Empty if it is not known. It is valid until the next draft.
static struct cy_text type_of(struct cy_branch_tables *tables, const struct cy_branch_site *site)
{
	cy_out_clear(&tables->draft);
	cy_branch_write_type(&tables->draft, site->typed_flags, tables->style->architecture);
	return cy_out_contents(&tables->draft);
}

static struct widths measure(struct cy_branch_tables *tables, struct sites sites)
{
	struct widths widths = { sizeof("Type") - 1, sizeof("Shared Object") - 1 };
	CY_FOR_EACH(site, &sites) {
		int type = (int)type_of(tables, site).length;
		int object =
			(int)strlen(cy_object_name_of(cy_branch_tables_frame(tables, site->frame)));
		widths =
			(struct widths){ CY_MAX(widths.type, type), CY_MAX(widths.object, object) };
	}
	return widths;
}

static void write_heading(struct cy_out *out, const struct cy_branch_event *totals,
			  struct widths widths)
{
	if (totals->knows_prediction)
		cy_out_printf(out, "# Mispredicted: %" PRIu64 " (%.2f%%)\n", totals->mispredicted,
			      cy_percentage(totals->mispredicted, totals->branches));
	else
		cy_out_string(out, "# The recording does not say which were mispredicted.\n");
	if (!totals->knows_not_taken)
		cy_out_string(
			out,
			"# The hardware recorded taken branches only: how often a branch was not taken is unknown,\n"
			"# and its miss rate is that of the times when it was taken.\n");
	cy_out_printf(out, "# Share is of all %s.\n#\n",
		      totals->mispredicted ? "mispredictions" : "branches");
	cy_out_printf(
		out,
		"#  Share        Seen       Taken   Not taken  Mispredicted  Miss rate  %-*s  %-*s  Branch\n#\n",
		widths.type, "Type", widths.object, "Shared Object");
}

static void write_count(struct cy_out *out, uint64_t count, int width, bool known)
{
	if (known)
		cy_out_decimal(out, count, (unsigned)width);
	else
		cy_out_printf(out, "%*s", width, "-");
}

static void write_row(struct cy_branch_tables *tables, const struct cy_branch_site *site,
		      const struct cy_branch_event *totals, struct widths widths)
{
	struct cy_out *out = tables->out;
	const struct cy_branch_counts *counts = &site->counts;
	cy_render_percentage(out, share_of(site, totals), 7);
	write_count(out, counts->seen, 12, true);
	write_count(out, counts->seen - counts->not_taken, 12, true);
	write_count(out, counts->not_taken, 12, totals->knows_not_taken);
	write_count(out, counts->mispredicted, 14, counts->judged);
	if (counts->judged)
		cy_render_percentage(out, cy_percentage(counts->mispredicted, counts->judged), 10);
	else
		write_count(out, 0, 11, false);
	const struct cy_frame *frame = cy_branch_tables_frame(tables, site->frame);
	struct cy_text type = type_of(tables, site);
	cy_out_printf(out, "  %-*s  %-*s  ", widths.type, type.length ? type.start : "-",
		      widths.object, cy_object_name_of(frame));
	cy_write_mode_mark(out, frame);
	cy_write_instruction(out, frame);
	cy_out_char(out, '\n');
}

static struct cy_error *write_text(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct sites sites = take_shown(tables, totals);
	struct widths widths = measure(tables, sites);
	if (!tables->style->quiet)
		write_heading(tables->out, totals, widths);
	CY_FOR_EACH(site, &sites)
		write_row(tables, site, totals, widths);
	return NULL;
}

static struct cy_error *write_json(struct cy_branch_tables *tables,
				   const struct cy_branch_event *totals)
{
	struct cy_json *json = &tables->json;
	struct sites sites = take_shown(tables, totals);
	cy_json_begin_array(json, "rows");
	CY_FOR_EACH(site, &sites) {
		struct cy_text type = type_of(tables, site);
		cy_json_begin_object(json, NULL);
		cy_json_instruction(json, "from", cy_branch_tables_frame(tables, site->frame));
		cy_json_string(json, "type", type.length ? type.start : NULL);
		cy_json_branch_counts(json, &site->counts, totals);
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
	return NULL;
}

struct cy_error *cy_render_branch_summary(struct cy_out *out,
					  const struct cy_branch_summary *summary,
					  const struct cy_branch_style *style)
{
	const struct cy_branch_site_vec *sites = &summary->sites;
	struct view view = { { out, &summary->walk, style, write_text, write_json },
			     sites->items,
			     sites->count ? sites->items + sites->count : sites->items };
	return cy_branch_tables_write(&view.tables);
}
