// A comparison for people. Numbers follow the calling thread's locale.
#include <inttypes.h>

#include "render/stat_comparison.h"

enum {
	MEAN_WIDTH = 14,
	MARGIN_WIDTH = 11,
	PERCENT_WIDTH = 7,
	SHOWN_DIGITS = 4,
	MOST_DECIMALS = 6,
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
	for (enum cy_side side = 0; side < CY_SIDES; side++) {
		cy_out_printf(out, "   %c: ", side_names[side]);
		cy_out_printable(out, cy_text_of(view->commands[side]));
		cy_out_char(out, '\n');
	}
}

// Enough for the smaller mean to keep its first digits.
static int decimals_for(const struct cy_quantity *quantity)
{
	double a = fabs(quantity->sides[CY_SIDE_A].mean), b = fabs(quantity->sides[CY_SIDE_B].mean);
	double size = a > 0 && b > 0 ? fmin(a, b) : fmax(a, b);
	int decimals = size > 0 ? SHOWN_DIGITS - 1 - (int)floor(log10(size)) : 0;
	bool counts_things = quantity->kind == CY_QUANTITY_EVENT && !*quantity->unit;
	return CY_MAX(0, CY_MIN(decimals, counts_things ? 1 : MOST_DECIMALS));
}

static int label_length(const struct cy_quantity *quantity)
{
	size_t unit = strlen(quantity->unit);
	return (int)(strlen(quantity->name) + (unit ? unit + strlen(" ()") : 0));
}

static void write_label(struct cy_out *out, const struct cy_quantity *quantity, int width)
{
	cy_out_char(out, ' ');
	cy_out_printable(out, cy_text_of(quantity->name));
	if (*quantity->unit) {
		cy_out_string(out, " (");
		cy_out_printable(out, cy_text_of(quantity->unit));
		cy_out_char(out, ')');
	}
	cy_out_repeat(out, ' ', width - label_length(quantity));
}

static void write_change(struct cy_out *out, const struct cy_quantity *quantity, bool grouped)
{
	int decimals = decimals_for(quantity);
	double percent = cy_percent_of_a(quantity, quantity->difference);
	if (quantity->pairs < 2) {
		cy_out_repeat(out, ' ', 1 + MEAN_WIDTH + 4 + MARGIN_WIDTH);
		percent = NAN;
	} else {
		cy_out_printf(out, grouped ? " %'+*.*f +- %'-*.*f" : " %+*.*f +- %-*.*f",
			      MEAN_WIDTH, decimals, quantity->difference, MARGIN_WIDTH, decimals,
			      quantity->margin);
	}
	if (isfinite(percent))
		cy_out_printf(out, " %+*.1f%% +-%*.1f%%", PERCENT_WIDTH, percent, PERCENT_WIDTH - 1,
			      cy_percent_of_a(quantity, quantity->margin));
	else
		cy_out_repeat(out, ' ', 2 * PERCENT_WIDTH + 5);
}

static void write_row(struct cy_out *out, const struct cy_quantity *quantity, int label_width,
		      bool grouped)
{
	write_label(out, quantity, label_width);
	for (enum cy_side side = 0; side < CY_SIDES; side++) {
		double mean = quantity->sides[side].mean;
		if (isnan(mean))
			cy_out_printf(out, " %*s", MEAN_WIDTH, "-");
		else
			cy_out_printf(out, grouped ? " %'*.*f" : " %*.*f", MEAN_WIDTH,
				      decimals_for(quantity), mean);
	}
	write_change(out, quantity, grouped);
	cy_out_printf(out, "  %s", cy_finding_words[quantity->verdict]);
	if (quantity->pairs && quantity->coverage < 1)
		cy_out_printf(out, "  (%.2f%%)", 100 * quantity->coverage);
	cy_out_char(out, '\n');
}

static void write_table(struct cy_out *out, const struct cy_comparison_view *view)
{
	int width = 0;
	CY_FOR_EACH(quantity, &view->comparison->quantities)
		width = CY_MAX(width, label_length(quantity));
	cy_out_printf(out, "\n %*s %*s %*s %*s +- %.0f%% confidence\n", width, "", MEAN_WIDTH, "A",
		      MEAN_WIDTH, "B", MEAN_WIDTH, "B - A", 100 * CY_CONFIDENCE);
	CY_FOR_EACH(quantity, &view->comparison->quantities)
		write_row(out, quantity, width, view->big_numbers);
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
	for (enum cy_side side = 0; side < CY_SIDES; side++) {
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
	double medians = elapsed->sides[CY_SIDE_B].median / elapsed->sides[CY_SIDE_A].median;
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
