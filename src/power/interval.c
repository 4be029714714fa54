#include "power/interval.h"

#include <math.h>

// What the rows of one column add up to.
struct total {
	struct cy_power_fraction pooled;
	long double sum, highest;
	size_t count;
	bool lacks_a_share; // of a core or a package whose counter was not read
};

struct cy_power_interval_state {
	struct cy_arena arena;
	enum cy_power_rows rows;
	struct total *totals;
	struct cy_power_cell *cells; // for each CPU, for each column
	bool *unread; // for each counter: the CPU at hand, or its core, lacks one of the readings
};

struct cy_error *cy_power_interval_init(struct cy_power_interval *interval,
					const struct cy_power_description *description,
					const struct cy_power_column_vec *columns,
					enum cy_power_rows rows)
{
	*interval = (struct cy_power_interval){
		.description = description,
		.columns = columns->items,
		.column_count = columns->count,
		.summary = { .cpu = -1, .core = -1, .package = -1 },
		.state = calloc(1, sizeof(*interval->state)),
	};
	struct cy_power_interval_state *state = interval->state;
	CY_TRY_ALLOC(state);
	struct cy_arena *arena = &state->arena;
	size_t width = columns->count, height = description->cpus.count;
	state->rows = rows;
	CY_TRY_ALLOC(state->totals = CY_ARENA_NEW(arena, struct total, width));
	CY_TRY_ALLOC(state->cells = CY_ARENA_NEW(arena, struct cy_power_cell, width * height));
	CY_TRY_ALLOC(state->unread = CY_ARENA_NEW(arena, bool, description->counters.count));
	CY_TRY_ALLOC(interval->summary.cells = CY_ARENA_NEW(arena, struct cy_power_cell, width));
	CY_TRY_ALLOC(interval->rows = CY_ARENA_NEW(arena, struct cy_power_row, height));
	return NULL;
}

void cy_power_interval_deinit(struct cy_power_interval *interval)
{
	if (interval->state)
		cy_arena_deinit(&interval->state->arena);
	free(interval->state);
	*interval = (struct cy_power_interval){ 0 };
}

// A CPU that never woke has no frequency and no IPC, which is shown as 0.
static long double quotient(struct cy_power_fraction fraction)
{
	return fraction.under > 0 ? fraction.over / fraction.under : 0;
}

static struct cy_power_cell cell_of(long double value)
{
	if (!isfinite((double)value))
		return (struct cy_power_cell){ 0 };
	long double whole = CY_MIN(CY_MAX(rintl(value), 0), (long double)UINT64_MAX);
	return (struct cy_power_cell){ true, (double)value, (uint64_t)whole };
}

static bool is_kept_by(const struct cy_power_column *column, const struct cy_power_cpu *cpu)
{
	return !column->need_count || column->scope == CY_COLUMN_CPU ||
	       cpu->leads[column->needs[0]->scope];
}

static bool lacks_a_reading(const struct cy_power_column *column,
			    const struct cy_power_description *description, const bool *unread)
{
	for (size_t i = 0; i < column->need_count; i++)
		if (unread[column->needs[i] - description->counters.items])
			return true;
	return false;
}

static struct cy_power_cell measure(const struct cy_power_column *column,
				    const struct cy_power_span *span, const bool *unread,
				    struct total *total)
{
	if (!is_kept_by(column, span->cpu))
		return (struct cy_power_cell){ 0 };
	if (lacks_a_reading(column, span->description, unread)) {
		// The other packages' watts must not pass for the machine's.
		total->lacks_a_share |= column->scope != CY_COLUMN_CPU;
		return (struct cy_power_cell){ 0 };
	}
	struct cy_power_fraction fraction = column->formula(span, column->needs[0]);
	if (isnan(fraction.over))
		return (struct cy_power_cell){ 0 };
	long double value = quotient(fraction);
	total->pooled.over += fraction.over;
	total->pooled.under += fraction.under;
	total->sum += value;
	total->highest = total->count++ ? CY_MAX(total->highest, value) : value;
	bool is_unknown_place = column->unit == CY_UNIT_PLACE && value < 0;
	if (column->scope == CY_COLUMN_SYSTEM || is_unknown_place)
		return (struct cy_power_cell){ 0 };
	return cell_of(value);
}

static struct cy_power_cell summarize(const struct cy_power_column *column,
				      const struct total *total, const struct cy_power_span *pass)
{
	switch (total->count ? column->summary : CY_SUMMARY_NONE) {
	case CY_SUMMARY_MEAN:
		return cell_of(total->sum / total->count);
	case CY_SUMMARY_SUM:
		return total->lacks_a_share ? (struct cy_power_cell){ 0 } : cell_of(total->sum);
	case CY_SUMMARY_HIGHEST:
		return cell_of(total->highest);
	case CY_SUMMARY_POOLED:
		return cell_of(quotient(total->pooled));
	case CY_SUMMARY_PASS:
		return cell_of(quotient(column->formula(pass, NULL)));
	case CY_SUMMARY_ZERO:
		return cell_of(0);
	case CY_SUMMARY_NONE:
		break;
	}
	return (struct cy_power_cell){ 0 };
}

static bool is_shown(enum cy_power_rows rows, const struct cy_power_cpu *cpu)
{
	return rows == CY_ROWS_CPUS || (rows == CY_ROWS_CORES && cpu->leads[CY_POWER_CORE]) ||
	       (rows == CY_ROWS_PACKAGES && cpu->leads[CY_POWER_PACKAGE]);
}

static void add_row(struct cy_power_interval *interval, const struct cy_power_span *span, bool lost)
{
	struct cy_power_interval_state *state = interval->state;
	const struct cy_power_cpu *cpu = span->cpu;
	struct cy_power_cell *cells = state->cells + interval->row_count * interval->column_count;
	for (size_t i = 0; i < interval->column_count; i++)
		cells[i] = measure(&interval->columns[i], span, state->unread, &state->totals[i]);
	if (!lost && is_shown(state->rows, cpu))
		interval->rows[interval->row_count++] = (struct cy_power_row){
			.cpu = cpu->number,
			.core = cpu->core,
			.package = cpu->package,
			.leads_core = cpu->leads[CY_POWER_CORE],
			.leads_package = cpu->leads[CY_POWER_PACKAGE],
			.cells = cells,
		};
}

// The other threads of a core keep what its first one found of the core's counters.
static void note_unread(struct cy_power_interval *interval, const struct cy_power_snapshot *before,
			const struct cy_power_snapshot *after, size_t cpu, bool lost)
{
	const struct cy_power_description *description = interval->description;
	for (size_t i = 0; i < description->counters.count; i++)
		if (description->cpus.items[cpu].leads[description->counters.items[i].scope])
			interval->state->unread[i] = lost || cy_power_unread(before, cpu)[i] ||
						     cy_power_unread(after, cpu)[i];
}

static bool was_reset(const struct cy_power_span *span, const bool *unread)
{
	static const enum cy_power_kind clocks[] = { CY_POWER_TSC, CY_POWER_APERF, CY_POWER_MPERF };
	for (size_t i = 0; i < CY_COUNT(clocks); i++)
		if (!unread[clocks[i]] &&
		    (int64_t)(span->after[clocks[i]] - span->before[clocks[i]]) < 0)
			return true;
	return span->seconds <= 0;
}

static double seconds_between(const struct cy_power_reading *before,
			      const struct cy_power_reading *after)
{
	return (double)(int64_t)(after->time_ns - before->time_ns) / 1e9;
}

bool cy_power_interval_compute(struct cy_power_interval *interval,
			       const struct cy_power_snapshot *before,
			       const struct cy_power_snapshot *after)
{
	const struct cy_power_description *description = interval->description;
	struct total *totals = interval->state->totals;
	memset(totals, 0, interval->column_count * sizeof(*totals));
	interval->row_count = 0;
	interval->seconds = seconds_between(&before->pass, &after->pass);
	interval->time_of_day = (double)(after->pass.wall_ns / 1e9L);

	struct cy_power_span span = { .description = description };
	for (size_t i = 0; i < description->cpus.count; i++) {
		bool lost = before->cpus[i].lost || after->cpus[i].lost;
		span.cpu = &description->cpus.items[i];
		span.reading = &after->cpus[i];
		span.before = cy_power_values(before, i);
		span.after = cy_power_values(after, i);
		span.seconds = seconds_between(&before->cpus[i], &after->cpus[i]);
		if (!i || span.cpu->leads[CY_POWER_CORE]) {
			span.core_before = span.before;
			span.core_after = span.after;
		}
		note_unread(interval, before, after, i, lost);
		if (!lost && was_reset(&span, interval->state->unread))
			return false;
		add_row(interval, &span, lost);
	}

	struct cy_power_span pass = { .reading = &after->pass };
	for (size_t i = 0; i < interval->column_count; i++)
		interval->summary.cells[i] = summarize(&interval->columns[i], &totals[i], &pass);
	return true;
}

int cy_power_interval_find(const struct cy_power_interval *interval, const char *name)
{
	for (size_t i = 0; i < interval->column_count; i++)
		if (strcmp(interval->columns[i].name, name) == 0)
			return (int)i;
	return -1;
}
