#include "render/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum figure {
	BASELINE,
	OLD_PERIOD,
	DELTA_ABS,
	DELTA,
	RATIO,
	NEW_PERIOD,
	ERROR,
	VERDICT,
	FIGURES
};

static const struct {
	const char *heading;
	int width;
} figures[FIGURES] = {
	[BASELINE] = { "Baseline", 8 },	  [OLD_PERIOD] = { "Base period", 14 },
	[DELTA_ABS] = { "Delta Abs", 9 }, [DELTA] = { "Delta", 7 },
	[RATIO] = { "Ratio", 14 },	  [NEW_PERIOD] = { "Period", 14 },
	[ERROR] = { "Error", 8 },	  [VERDICT] = { "Verdict", 9 },
};

enum {
	WIDEST_PADDING = 60, // a longer name pushes the rest of its own row aside
	FIGURE_SIZE = 48
};

struct table {
	struct cy_out *out;
	const struct cy_difference *difference;
	const struct cy_diff_style *style;
	int widths[CY_MAX_KEYS];
};

const char *cy_change_verdict(const struct cy_change *change)
{
	if (change->is_significant)
		return change->delta > 0 ? "grew" : "shrank";
	return change->is_displaced ? "displaced" : "noise";
}

static bool shows(const struct cy_diff_style *style, enum figure figure)
{
	static const enum figure computed[] = {
		[CY_DELTA_ABS] = DELTA_ABS, [CY_DELTA] = DELTA, [CY_RATIO] = RATIO
	};
	if (figure == OLD_PERIOD || figure == NEW_PERIOD)
		return style->with_periods;
	return figure < DELTA_ABS || figure > RATIO || figure == computed[style->computation];
}

static void format_figure(char *text, const struct cy_change *change, enum figure figure,
			  const struct cy_diff_style *style)
{
	*text = '\0';
	if (figure == BASELINE && change->samples[CY_OLD])
		snprintf(text, FIGURE_SIZE, "%.2f%s", change->share[CY_OLD],
			 style->separator ? "" : "%");
	else if (figure == OLD_PERIOD || figure == NEW_PERIOD)
		snprintf(text, FIGURE_SIZE, "%" PRIu64, change->weight[figure == NEW_PERIOD]);
	else if (figure == DELTA_ABS || figure == DELTA)
		snprintf(text, FIGURE_SIZE, "%+.2f%%", change->delta);
	else if (figure == RATIO)
		snprintf(text, FIGURE_SIZE, isnan(cy_change_ratio(change)) ? "N/A" : "%.6f",
			 cy_change_ratio(change));
	else if (figure == ERROR)
		snprintf(text, FIGURE_SIZE, "%s%.2f", style->separator ? "" : "+-", change->error);
	else if (figure == VERDICT &&
		 (change->is_significant || change->is_displaced || style->separator))
		snprintf(text, FIGURE_SIZE, "%s", cy_change_verdict(change));
}

// A negative width pads on the right.
static void write_cell(const struct table *table, const char *text, int width, bool is_first)
{
	const char *separator = table->style->separator;
	if (!is_first)
		cy_out_string(table->out, separator ?: "  ");
	if (!separator) {
		cy_out_printf(table->out, "%*s", width, text);
		return;
	}
	// As in perf, a dot stands for the separator within a name.
	for (const char *found; (found = strstr(text, separator)); text = found + strlen(separator))
		cy_out_printf(table->out, "%.*s.", (int)(found - text), text);
	cy_out_string(table->out, text);
}

static void write_label(const struct table *table, const char *text, size_t key)
{
	write_cell(table, text, key + 1 < table->difference->key_count ? -table->widths[key] : 0,
		   false);
}

static const char *heading_of(const struct cy_key *key)
{
	return key->heading + strspn(key->heading, " ");
}

static void write_rule(const struct table *table)
{
	cy_out_char(table->out, '#');
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		if (!shows(table->style, figure))
			continue;
		cy_out_string(table->out, figure ? "  " : " ");
		cy_out_repeat(table->out, '.', figures[figure].width);
	}
	for (size_t key = 0; key < table->difference->key_count; key++) {
		cy_out_string(table->out, "  ");
		cy_out_repeat(table->out, '.', table->widths[key]);
	}
	cy_out_string(table->out, "\n#\n");
}

static void write_headings(const struct table *table)
{
	cy_out_string(table->out, "# ");
	for (enum figure figure = 0; figure < FIGURES; figure++)
		if (shows(table->style, figure))
			write_cell(table, figures[figure].heading, figures[figure].width, !figure);
	for (size_t key = 0; key < table->difference->key_count; key++)
		write_label(table, heading_of(table->difference->keys[key]), key);
	cy_out_char(table->out, '\n');
	if (!table->style->separator)
		write_rule(table);
}

static void write_row(const struct table *table, const struct cy_change *change)
{
	const struct cy_diff_style *style = table->style;
	bool is_coloured = style->colour && change->is_significant;
	if (is_coloured)
		cy_out_string(table->out, change->delta > 0 ? "\033[31m" : "\033[32m");
	cy_out_string(table->out, style->separator ? "" : "  ");
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		if (!shows(style, figure))
			continue;
		char text[FIGURE_SIZE];
		format_figure(text, change, figure, style);
		write_cell(table, text, figures[figure].width, !figure);
	}
	for (size_t key = 0; key < table->difference->key_count; key++)
		write_label(table, change->labels[key], key);
	cy_out_string(table->out, is_coloured ? "\033[m\n" : "\n");
}

static void write_summary(struct cy_out *out, const struct cy_difference *difference,
			  const struct cy_change_table *comparison)
{
	cy_out_printf(out, "# Event '%s'\n#\n", comparison->events[CY_OLD]->name);
	for (int side = 0; side < CY_SIDES; side++)
		cy_out_printf(out, "# %s: %s, %" PRIu64 " samples, event count %" PRIu64 "\n",
			      side == CY_OLD ? "Old" : "New", cy_difference_path(difference, side),
			      comparison->events[side]->samples, comparison->events[side]->weight);
	CY_FOR_EACH(renaming, &difference->renamings)
		cy_out_printf(out, "# %s is matched with %s\n", renaming->names[CY_OLD],
			      renaming->names[CY_NEW]);
	size_t count = 0;
	CY_FOR_EACH(change, &comparison->changes)
		count += change->is_significant;
	if (count)
		cy_out_printf(out, "# %zu significant change%s.", count, count == 1 ? "" : "s");
	else
		cy_out_string(out, "# No change stands out from the noise.");
	cy_out_string(out, " Error is the 95% margin of a share's change, in points.\n#\n");
}

void cy_render_diff(struct cy_out *out, const struct cy_difference *difference,
		    const struct cy_diff_style *style)
{
	CY_FOR_EACH(comparison, &difference->comparisons) {
		struct table table = { out, difference, style };
		for (size_t key = 0; key < difference->key_count; key++) {
			size_t width = strlen(heading_of(difference->keys[key]));
			CY_FOR_EACH(change, &comparison->changes)
				width = CY_MAX(width, strnlen(change->labels[key], WIDEST_PADDING));
			table.widths[key] = (int)width;
		}
		if (comparison != difference->comparisons.items)
			cy_out_char(out, '\n');
		if (!style->quiet) {
			write_summary(out, difference, comparison);
			write_headings(&table);
		}
		CY_FOR_EACH(change, &comparison->changes)
			write_row(&table, change);
	}
}
