// turbostat --watch: takes from each interval what the picture needs.
#include <math.h>

#include "base/screen.h"
#include "render/power_cells.h"
#include "render/power_view.h"
#include "render/power_watch_picture.h"

struct watch_view {
	struct cy_power_view view;
	struct cy_watch_picture picture;
};

// Each trend follows the first of its columns that there is. Joules are shown as watts.
static const struct {
	const char *column, *shown_as;
} choices[CY_WATCH_TRENDS][6] = {
	[CY_WATCH_BUSY] = { { "Busy%" }, { "OS_Busy%" } },
	[CY_WATCH_FREQUENCY] = { { "Bzy_MHz" }, { "OS_MHz" }, { "Avg_MHz" } },
	[CY_WATCH_POWER] = { { "PkgWatt" },
			     { "Pkg_J", "PkgWatt" },
			     { "SysWatt" },
			     { "Sys_J", "SysWatt" },
			     { "CorWatt" },
			     { "Cor_J", "CorWatt" } },
};

static double value_at(const struct cy_power_row *row, int index)
{
	return index >= 0 && row->cells[index].present ? row->cells[index].value : NAN;
}

// Returns the index of the trend's column, or -1.
static int extend_trend(struct cy_watch_trend *trend, enum cy_watch_trend_kind kind,
			const struct cy_power_interval *interval)
{
	int index = -1;
	for (size_t i = 0; index < 0 && i < CY_COUNT(choices[0]) && choices[kind][i].column; i++) {
		index = cy_power_interval_find(interval, choices[kind][i].column);
		if (index >= 0)
			trend->name = choices[kind][i].shown_as ?: choices[kind][i].column;
	}
	memmove(trend->values + 1, trend->values, sizeof(trend->values) - sizeof(double));
	trend->values[0] = value_at(&interval->summary, index);
	if (index >= 0 && interval->columns[index].unit == CY_UNIT_JOULES)
		trend->values[0] /= interval->seconds;
	return index;
}

static struct cy_error *gather_cores(struct cy_watch_core_vec *cores,
				     const struct cy_power_interval *interval, const int *followed)
{
	int temperature = cy_power_interval_find(interval, "CoreTmp");
	struct cy_watch_core *core = NULL;
	cores->count = 0;
	for (size_t i = 0; i < interval->row_count; i++) {
		const struct cy_power_row *row = &interval->rows[i];
		if (!core || row->leads_core) {
			core = cy_watch_core_vec_extend(cores, 1);
			CY_TRY_ALLOC(core);
			*core = (struct cy_watch_core){ row->package,
							row->core < 0 ? row->cpu : row->core, NAN,
							NAN, value_at(row, temperature) };
		}
		double busy = value_at(row, followed[CY_WATCH_BUSY]);
		if (isnan(core->busy) || busy > core->busy) {
			core->busy = busy;
			core->mhz = value_at(row, followed[CY_WATCH_FREQUENCY]);
		}
	}
	return NULL;
}

static struct cy_error *gather_figures(char **figures, const struct cy_power_interval *interval,
				       const int *followed)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (size_t i = 0; i < interval->column_count; i++) {
		const struct cy_power_cell *cell =
			cy_power_measured(interval, &interval->summary, i);
		bool is_trend = false;
		for (int kind = 0; kind < CY_WATCH_TRENDS; kind++)
			is_trend |= followed[kind] == (int)i;
		if (!cell || is_trend)
			continue;
		cy_out_printable(&out, cy_text_of(interval->columns[i].name));
		cy_out_printf(&out, " %.*f\t", interval->columns[i].decimals, cell->value);
	}
	CY_TRY(cy_out_flush(&out));
	free(*figures);
	*figures = strdup(cy_out_contents(&out).start);
	return *figures ? NULL : &cy_error_no_memory;
}

static struct cy_error *update(struct cy_watch_picture *picture,
			       const struct cy_power_interval *interval)
{
	picture->intervals++;
	picture->seconds = interval->seconds;
	picture->time_of_day = interval->time_of_day;
	int followed[CY_WATCH_TRENDS];
	for (enum cy_watch_trend_kind kind = 0; kind < CY_WATCH_TRENDS; kind++)
		followed[kind] = extend_trend(&picture->trends[kind], kind, interval);
	CY_TRY(gather_cores(&picture->cores, interval, followed));
	return gather_figures(&picture->figures, interval, followed);
}

static struct cy_error *show(struct cy_power_view *view, const struct cy_power_interval *interval)
{
	cy_screen_lock();
	struct cy_error *err =
		update(&CY_CONTAINER_OF(view, struct watch_view, view)->picture, interval);
	return cy_error_first(err, cy_screen_unlock());
}

static void destroy(struct cy_power_view *view)
{
	struct watch_view *watch = CY_CONTAINER_OF(view, struct watch_view, view);
	cy_screen_close();
	cy_watch_core_vec_deinit(&watch->picture.cores);
	free(watch->picture.figures);
	free(watch);
}

struct cy_error *cy_power_watch_create(struct cy_out *out, bool colour, bool utf8,
				       struct cy_power_view **ret)
{
	if (!isatty(out->fd) || strcmp(getenv("TERM") ?: "dumb", "dumb") == 0)
		return cy_error_advise(
			cy_error_usage("--watch needs a terminal that it can redraw"),
			"leave it out for the table, or use --json or --csv");
	CY_TRY(cy_out_flush(out));
	CY_AUTO_FREE struct watch_view *watch = calloc(1, sizeof(*watch));
	CY_TRY_ALLOC(watch);
	watch->view = (struct cy_power_view){ show, destroy };
	watch->picture.colour = colour;
	watch->picture.utf8 = utf8;
	CY_TRY(cy_screen_open(out->fd, cy_watch_paint, &watch->picture));
	*ret = &CY_STEAL(watch)->view;
	return NULL;
}
