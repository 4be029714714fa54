#include "measure/comparison.h"

#include <math.h>

// An outlier is this many robust deviations from the median, and also this share of it. The usual
// 3.5 deviations would often accuse one of ten normal values, as so few show their width poorly.
#define OUTLIER_DEVIATIONS 5
#define OUTLIER_SHARE 0.05

// An event may be named twice, so one that already has its value for this run is passed over.
static struct cy_quantity *find_or_add(struct cy_comparison *comparison, enum cy_rival side,
				       struct cy_quantity like)
{
	CY_FOR_EACH(known, &comparison->quantities)
		if (known->kind == like.kind && known->values[side].count <= comparison->rounds &&
		    strcmp(known->name, like.name) == 0)
			return known;
	like.name = cy_arena_strdup(&comparison->arena, like.name);
	like.unit = cy_arena_strdup(&comparison->arena, like.unit);
	if (!like.name || !like.unit || !cy_quantity_vec_push(&comparison->quantities, like))
		return NULL;
	return &comparison->quantities.items[comparison->quantities.count - 1];
}

static struct cy_error *set_length(struct cy_double_vec *values, size_t rounds)
{
	while (values->count < rounds)
		CY_TRY_ALLOC(cy_double_vec_push(values, NAN));
	values->count = rounds;
	return NULL;
}

static struct cy_error *add_value(struct cy_comparison *comparison, enum cy_rival side,
				  struct cy_quantity like, double value)
{
	struct cy_quantity *quantity = find_or_add(comparison, side, like);
	CY_TRY_ALLOC(quantity);
	quantity->coverage = fmin(quantity->coverage, like.coverage);
	CY_TRY(set_length(&quantity->values[side], comparison->rounds));
	CY_TRY_ALLOC(cy_double_vec_push(&quantity->values[side], isfinite(value) ? value : NAN));
	return NULL;
}

static struct cy_error *add_count(struct cy_comparison *comparison, enum cy_rival side,
				  const struct cy_row *row)
{
	struct cy_quantity event = { CY_QUANTITY_EVENT, row->name, row->unit,
				     .unsupported = row->count.state == CY_COUNT_UNSUPPORTED,
				     .coverage = cy_count_coverage(&row->count) };
	return add_value(comparison, side, event,
			 row->count.state == CY_COUNT_TAKEN ? row->count.value : NAN);
}

static struct cy_error *add_figure(struct cy_comparison *comparison, enum cy_rival side,
				   const struct cy_figure *figure)
{
	struct cy_quantity metric = { CY_QUANTITY_METRIC, figure->metric->name,
				      figure->metric->unit, .optional = figure->metric->by_default,
				      .coverage = 1 };
	return add_value(comparison, side, metric, figure->value);
}

struct cy_error *cy_comparison_add(struct cy_comparison *comparison, enum cy_rival side,
				   const struct cy_row_vec *rows, double seconds)
{
	struct cy_quantity elapsed = { CY_QUANTITY_TIME, "elapsed", "msec", .coverage = 1 };
	CY_TRY(add_value(comparison, side, elapsed, 1000 * seconds));
	CY_FOR_EACH(row, rows)
		if (row->name)
			CY_TRY(add_count(comparison, side, row));
	CY_FOR_EACH(row, rows)
		for (size_t i = 0; i < row->figure_count; i++)
			CY_TRY(add_figure(comparison, side, &row->figures[i]));
	return NULL;
}

static void find_outliers(const struct cy_double_vec *values, struct cy_bulk bulk,
			  struct cy_side_summary *summary)
{
	double limit = fmax(OUTLIER_DEVIATIONS * bulk.deviation, OUTLIER_SHARE * fabs(bulk.median));
	double greatest = 0;
	CY_FOR_EACH(value, values) {
		double distance = fabs(*value - bulk.median);
		summary->outliers += distance > limit;
		if (distance > fmax(limit, greatest)) {
			greatest = distance;
			summary->farthest = *value;
		}
	}
}

// Where there are pairs only they count, so that the two means differ by the difference.
static struct cy_error *summarise_side(struct cy_quantity *quantity, enum cy_rival side)
{
	const struct cy_double_vec *own = &quantity->values[side],
				   *other = &quantity->values[!side];
	CY_SCOPED(cy_double_vec) scratch = { 0 };
	struct cy_spread spread = { 0 };
	for (size_t round = 0; round < own->count; round++) {
		if (isnan(own->items[round]) || (quantity->pairs && isnan(other->items[round])))
			continue;
		cy_spread_add(&spread, own->items[round]);
		CY_TRY_ALLOC(cy_double_vec_push(&scratch, own->items[round]));
	}
	struct cy_bulk bulk = cy_bulk_of(&scratch);
	quantity->sides[side] = (struct cy_side_summary){
		.mean = scratch.count ? spread.mean : NAN,
		.deviation = scratch.count > 1 ? cy_spread_deviation(&spread) : NAN,
		.median = bulk.median,
		.farthest = NAN,
	};
	if (scratch.count >= CY_LEAST_RUNS_FOR_OUTLIERS)
		find_outliers(own, bulk, &quantity->sides[side]);
	return NULL;
}

static enum cy_finding verdict_on(const struct cy_quantity *quantity)
{
	if (!quantity->pairs)
		return quantity->unsupported ? CY_FINDING_UNSUPPORTED : CY_FINDING_UNCOUNTED;
	if (quantity->pairs == 1)
		return CY_FINDING_ONE_ROUND;
	if (fabs(quantity->difference) <= quantity->margin)
		return CY_FINDING_NOISE;
	return quantity->difference < 0 ? CY_FINDING_LOWER : CY_FINDING_HIGHER;
}

static struct cy_error *conclude(struct cy_quantity *quantity, size_t rounds)
{
	struct cy_double_vec *a = &quantity->values[CY_RIVAL_A], *b = &quantity->values[CY_RIVAL_B];
	CY_TRY(set_length(a, rounds));
	CY_TRY(set_length(b, rounds));
	struct cy_spread differences = { 0 };
	for (size_t round = 0; round < rounds; round++)
		if (!isnan(b->items[round] - a->items[round]))
			cy_spread_add(&differences, b->items[round] - a->items[round]);
	quantity->pairs = (size_t)differences.count;
	quantity->difference = quantity->pairs ? differences.mean : NAN;
	quantity->margin = cy_spread_margin(&differences, CY_CONFIDENCE);
	quantity->verdict = verdict_on(quantity);
	return summarise_side(quantity, CY_RIVAL_A) ?: summarise_side(quantity, CY_RIVAL_B);
}

static void quantity_deinit(struct cy_quantity *quantity)
{
	cy_double_vec_deinit(&quantity->values[CY_RIVAL_A]);
	cy_double_vec_deinit(&quantity->values[CY_RIVAL_B]);
}

struct cy_error *cy_comparison_conclude(struct cy_comparison *comparison)
{
	struct cy_quantity_vec *all = &comparison->quantities;
	CY_FOR_EACH(quantity, all)
		CY_TRY(conclude(quantity, comparison->rounds));
	size_t kept = 0;
	CY_FOR_EACH(quantity, all) {
		if (quantity->optional && !quantity->pairs)
			quantity_deinit(quantity);
		else
			all->items[kept++] = *quantity;
	}
	all->count = kept;
	return NULL;
}

void cy_comparison_deinit(struct cy_comparison *comparison)
{
	CY_FOR_EACH(quantity, &comparison->quantities)
		quantity_deinit(quantity);
	cy_quantity_vec_deinit(&comparison->quantities);
	cy_arena_deinit(&comparison->arena);
}
