// A comparison for people. Numbers follow the calling thread's locale.
#include <inttypes.h>
#include <stdio.h>

#include "render/stat_comparison.h"

enum {
	PERCENT_WIDTH = 7,
	SHOWN_DIGITS = 4,
	MOST_DECIMALS = 6,
};

struct layout {
	int label, number; // widths
	bool grouped;
};

static const char side_names[] = "AB";

static void write_title(struct cy_out *out, const struct cy_comparison_view *view)
{
	size_t rounds = view->comparison->rounds;
	cy_out_printf(out, "\n Comparison of %zu run%s of each command", rounds,
		      rounds == 1 ? "" : "s");
	if (rounds < view->rounds_wanted)
		cy_out_printf(out, " (%" PRIu64 " were planned)", view->rounds_wanted);
	if (view->warmup)
		cy_out_printf(out, ", after %" PRIu64 " to warm up", view->warmup);
	cy_out_string(out, view->by_shell ? ", each with a shell:\n" : ":\n");
	for (enum cy_rival side = 0; side < CY_RIVALS; side++) {
		cy_out_printf(out, "   %c: ", side_names[side]);
		cy_out_printable(out, cy_text_of(view->commands[side]));
		cy_out_char(out, '\n');
	}
}

// Enough for the smaller mean to keep its first digits.
static int decimals_for(const struct cy_quantity *quantity)
{
	double a = fabs(quantity->sides[CY_RIVAL_A].mean),
	       b = fabs(quantity->sides[CY_RIVAL_B].mean);
	double size = a > 0 && b > 0 ? fmin(a, b) : fmax(a, b);
	int decimals = size > 0 ? SHOWN_DIGITS - 1 - (int)floor(log10(size)) : 0;
	bool counts_things = quantity->kind == CY_QUANTITY_EVENT && !*quantity->unit;
	return CY_MAX(0, CY_MIN(decimals, counts_things ? 1 : MOST_DECIMALS));
}

// The names of the default metrics tell their units already.
static bool shows_unit(const struct cy_quantity *quantity)
{
	return *quantity->unit && !quantity->optional;
}

static int label_length(const struct cy_quantity *quantity)
{
	size_t unit = shows_unit(quantity) ? strlen(quantity->unit) + strlen(" ()") : 0;
	return (int)(strlen(quantity->name) + unit);
}

static struct layout layout_of(const struct cy_comparison_view *view)
{
	struct layout layout = { .number = (int)strlen("B - A"), .grouped = view->big_numbers };
	CY_FOR_EACH(quantity, &view->comparison->quantities) {
		double largest = fmax(fabs(quantity->sides[CY_RIVAL_A].mean),
				      fabs(quantity->sides[CY_RIVAL_B].mean));
		if (quantity->pairs > 1)
			largest = fmax(largest, quantity->margin);
		int length = snprintf(NULL, 0, "%'+.*f", decimals_for(quantity), largest);
		layout.number = CY_MAX(layout.number, length);
		layout.label = CY_MAX(layout.label, label_length(quantity));
	}
	return layout;
}

static void write_label(struct cy_out *out, const struct cy_quantity *quantity, int width)
{
	cy_out_char(out, ' ');
	cy_out_printable(out, cy_text_of(quantity->name));
	if (shows_unit(quantity)) {
		cy_out_string(out, " (");
		cy_out_printable(out, cy_text_of(quantity->unit));
		cy_out_char(out, ')');
	}
	cy_out_repeat(out, ' ', width - label_length(quantity));
}

static void write_change(struct cy_out *out, const struct cy_quantity *quantity,
			 struct layout layout)
{
	int decimals = decimals_for(quantity);
	double percent = cy_percent_of_a(quantity, quantity->difference);
	bool has_interval = quantity->pairs > 1;
	if (has_interval)
		cy_out_printf(out, layout.grouped ? "  %'+*.*f +- %'-*.*f" : "  %+*.*f +- %-*.*f",
			      layout.number, decimals, quantity->difference, layout.number,
			      decimals, quantity->margin);
	else
		cy_out_printf(out, "  %*s    %*s", layout.number, "", layout.number, "");
	if (has_interval && isfinite(percent))
		cy_out_printf(out, " %+*.1f%% +-%*.1f%%", PERCENT_WIDTH, percent, PERCENT_WIDTH - 1,
			      cy_percent_of_a(quantity, quantity->margin));
	else
		cy_out_printf(out, " %*s    %*s ", PERCENT_WIDTH, "", PERCENT_WIDTH - 1, "");
}

static void write_row(struct cy_out *out, const struct cy_quantity *quantity, struct layout layout)
{
	write_label(out, quantity, layout.label);
	for (enum cy_rival side = 0; side < CY_RIVALS; side++) {
		double mean = quantity->sides[side].mean;
		if (isnan(mean))
			cy_out_printf(out, " %*s", layout.number, "-");
		else
			cy_out_printf(out, layout.grouped ? " %'*.*f" : " %*.*f", layout.number,
				      decimals_for(quantity), mean);
	}
	write_change(out, quantity, layout);
	cy_out_printf(out, "  %s", cy_finding_words[quantity->verdict]);
	if (quantity->pairs && quantity->coverage < 1)
		cy_out_printf(out, "  (%.2f%%)", 100 * quantity->coverage);
	cy_out_char(out, '\n');
}

static void write_table(struct cy_out *out, const struct cy_comparison_view *view)
{
	struct layout layout = layout_of(view);
	cy_out_printf(out, "\n %*s %*s %*s  %*s +- %.0f%% confidence\n", layout.label, "",
		      layout.number, "A", layout.number, "B", layout.number, "B - A",
		      100 * CY_CONFIDENCE);
	CY_FOR_EACH(quantity, &view->comparison->quantities)
		write_row(out, quantity, layout);
	cy_out_char(out, '\n');
}

static void write_conclusion(struct cy_out *out, const struct cy_quantity *elapsed)
{
	double percent = cy_percent_of_a(elapsed, elapsed->difference);
	double margin = cy_percent_of_a(elapsed, elapsed->margin);
	if (elapsed->verdict == CY_FINDING_ONE_ROUND)
		cy_out_string(out, " One run of each cannot tell a difference from noise.\n");
	else if (elapsed->verdict == CY_FINDING_NOISE)
		cy_out_printf(out,
			      " The times do not differ beyond noise (%+.1f%% to %+.1f%%). "
			      "More runs (-r) narrow that.\n",
			      percent - margin, percent + margin);
	else
		cy_out_printf(out, " B takes %.1f%% +- %.1f%% %s time than A.\n", fabs(percent),
			      margin, percent < 0 ? "less" : "more");
}

static void write_outliers(struct cy_out *out, const struct cy_quantity *elapsed)
{
	int decimals = decimals_for(elapsed);
	size_t total = 0;
	for (enum cy_rival side = 0; side < CY_RIVALS; side++) {
		const struct cy_side_summary *summary = &elapsed->sides[side];
		total += summary->outliers;
		if (summary->outliers)
			cy_out_printf(
				out,
				" %c has %zu outlier%s: a run took %.*f %s, and the median is %.*f.\n",
				side_names[side], summary->outliers,
				summary->outliers == 1 ? "" : "s", decimals, summary->farthest,
				elapsed->unit, decimals, summary->median);
	}
	double medians = elapsed->sides[CY_RIVAL_B].median / elapsed->sides[CY_RIVAL_A].median;
	if (total)
		cy_out_printf(out,
			      " Outliers are kept in the means; the medians differ by %+.1f%%. "
			      "Try a quieter machine, or more --warmup.\n",
			      100 * (medians - 1));
	else if (elapsed->pairs >= CY_LEAST_RUNS_FOR_OUTLIERS)
		cy_out_string(out, " No run's time was an outlier.\n");
}

void cy_render_comparison_text(struct cy_out *out, const struct cy_comparison_view *view)
{
	const struct cy_quantity *elapsed = view->comparison->quantities.items;
	write_title(out, view);
	write_table(out, view);
	write_conclusion(out, elapsed);
	write_outliers(out, elapsed);
	cy_out_char(out, '\n');
}
