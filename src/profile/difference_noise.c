#include "profile/difference_noise.h"

#include <math.h>

#include "base/statistics.h"

enum {
	WAVES = 12, // slow cosines; each is a degree of freedom
	FEWEST_SLICES = 2 * WAVES,
	TELLING_SAMPLES = 50, // on each side, for a row's ratio to say anything
	FEWEST_TELLING_ROWS = 5,
};

static const double false_alarms = 0.05; // for all rows together
// By this part of itself, a function's cost differs from run to run in ways that last for a whole
// run, such as the layout of memory. No single recording can show that.
static const double drift = 0.02;

// One recording as a whole.
struct run {
	double weight, squares;
	double parts[CY_SLICES]; // of the weight
	double waves[WAVES][CY_SLICES];
	bool has_course;
};

// A row while it is judged. Shares are fractions here.
struct trial {
	struct cy_change *change;
	double shares[CY_SIDES];
	double deviation, freedom; // of the difference
	double sway;		   // how much of it the machine's state may account for
	double priority;
};

static double square(double value)
{
	return value * value;
}

static double mean_share(const struct trial *trial)
{
	return (trial->shares[CY_OLD] + trial->shares[CY_NEW]) / 2;
}

static size_t survey_run(struct run *run, double weight, const struct cy_course *whole,
			 enum cy_side side)
{
	*run = (struct run){ weight, whole->squares[side] };
	size_t filled = 0;
	double before = 0;
	for (size_t slice = 0; slice < CY_SLICES && run->weight > 0; slice++) {
		double part = run->parts[slice] = whole->weights[side][slice] / run->weight;
		for (int wave = 0; wave < WAVES; wave++)
			run->waves[wave][slice] =
				M_SQRT2 * cos(M_PI * (wave + 1) * (before + part / 2));
		before += part;
		filled += part > 0;
	}
	run->has_course = filled >= FEWEST_SLICES;
	return run->has_course ? filled : 1;
}

// What each slice has of the row beyond its even part.
static void find_excess(const struct run *run, const float *weights, double share, double *excess)
{
	for (size_t slice = 0; slice < CY_SLICES; slice++)
		excess[slice] = weights[slice] / run->weight - share * run->parts[slice];
}

// The share is the course's component of frequency zero, and is as uncertain as the slowest of the
// other components are large. A program's own quick rhythm, which evens out, does not reach those.
static double variance_over_time(const struct run *run, const double *excess)
{
	double sum = 0;
	for (int wave = 0; wave < WAVES; wave++) {
		double component = 0;
		for (size_t slice = 0; slice < CY_SLICES; slice++)
			component += run->waves[wave][slice] * excess[slice];
		sum += square(component);
	}
	return sum / WAVES;
}

// A row that comes and goes, and at the same places in both runs, follows the program's plan.
static bool is_phase(const struct trial *trial, const double *old, const double *new)
{
	double squares[CY_SIDES] = { 0 }, product = 0;
	for (size_t slice = 0; slice < CY_SLICES; slice++) {
		squares[CY_OLD] += square(old[slice]);
		squares[CY_NEW] += square(new[slice]);
		product += old[slice] * new[slice];
	}
	for (int side = 0; side < CY_SIDES; side++) {
		double share = trial->shares[side];
		if (sqrt(squares[side] * CY_SLICES) <= CY_MIN(share, 1 - share) / 2)
			return false;
	}
	return product > sqrt(squares[CY_OLD] * squares[CY_NEW]) / 2;
}

// As if samples were independent. It is no less than both sides' mean share would give, because a
// row that one side happened to miss is not certain to be absent there.
static double variance_of_sampling(const struct run *run, double squares, double share, double mean)
{
	double own = squares * square(1 - share) + (run->squares - squares) * square(share);
	return CY_MAX(own, run->squares * mean * (1 - mean)) / square(run->weight);
}

static void measure_noise(struct trial *trial, const struct run *runs,
			  const struct cy_course *course)
{
	double excess[CY_SIDES][CY_SLICES];
	for (int side = 0; side < CY_SIDES; side++)
		find_excess(&runs[side], course->weights[side], trial->shares[side], excess[side]);
	bool is_planned = is_phase(trial, excess[CY_OLD], excess[CY_NEW]);
	double mean = mean_share(trial), variance = 0, doubt = 0;
	for (int side = 0; side < CY_SIDES; side++) {
		const struct run *run = &runs[side];
		double share = trial->shares[side];
		double sampled = variance_of_sampling(run, course->squares[side], share, mean);
		double seen =
			run->has_course && !is_planned ? variance_over_time(run, excess[side]) : 0;
		variance += CY_MAX(sampled, seen) + square(drift * share * (1 - share));
		doubt += seen > sampled ? square(seen) / WAVES : 0;
	}
	trial->deviation = sqrt(variance);
	// Welch's rule. Only what was estimated from the waves is in doubt.
	trial->freedom = doubt > 0 ? CY_MIN(square(variance) / doubt, 1000) : 1000;
}

// How far the ratios of typical rows scatter, as a logarithm, beyond what sampling explains. A
// change of the program touches few rows. A change of the machine's state touches most.
static struct cy_error *measure_scatter(const struct cy_change_table *comparison, double *ret)
{
	CY_SCOPED(cy_double_vec) ratios = { 0 };
	CY_SCOPED(cy_double_vec) variances = { 0 };
	CY_FOR_EACH(change, &comparison->changes) {
		double old = (double)change->samples[CY_OLD], new = (double)change->samples[CY_NEW];
		if (fmin(old, new) >= TELLING_SAMPLES && !isnan(cy_change_ratio(change)))
			CY_TRY_ALLOC(cy_double_vec_push(&ratios, log(cy_change_ratio(change))) &&
				     cy_double_vec_push(&variances, 1 / old + 1 / new));
	}
	*ret = ratios.count < FEWEST_TELLING_ROWS
		       ? 0
		       : sqrt(fmax(square(cy_bulk_of(&ratios).deviation) -
					   cy_bulk_of(&variances).median,
				   0));
	return NULL;
}

// A busy neighbour on the core slows some code twice as much as the average, and other code not at
// all. So a row may differ from the rest by as much as the rest's cost changed, if rows scatter so
// far.
static double sway_of(const struct trial *trial, const struct run *runs, double scatter)
{
	double old_rest = runs[CY_OLD].weight * (1 - trial->shares[CY_OLD]);
	double new_rest = runs[CY_NEW].weight * (1 - trial->shares[CY_NEW]);
	double mean = mean_share(trial);
	return fmin(fabs(log(new_rest / old_rest)), 2 * scatter) * mean * (1 - mean);
}

// Each row may use as much of the risk of a false alarm as its share of the samples. That adds up
// to the whole, and a thousand rows of one sample each do not blunt the test of a heavy one.
static double p_value_of(const struct trial *trial, double difference)
{
	double mean = mean_share(trial);
	if (trial->deviation <= 0 || mean <= 0)
		return 1;
	double alone =
		2 * cy_student_tail(fmax(fabs(difference) - trial->sway, 0) / trial->deviation,
				    trial->freedom);
	return CY_MIN(alone / mean, 1);
}

// Student's 97.5% point by Fisher's series, which is good to 0.002 for as few degrees as WAVES. A
// search for it in every row would take longer than all the rest.
static double margin_factor(double freedom)
{
	return 1.96 + 2.372 / freedom + 2.823 / square(freedom);
}

static void try_alone(struct trial *trial, const struct run *runs, const struct cy_course *course,
		      double scatter)
{
	struct cy_change *change = trial->change;
	for (int side = 0; side < CY_SIDES; side++) {
		trial->shares[side] = (double)change->weight[side] / runs[side].weight;
		change->share[side] = 100 * trial->shares[side];
	}
	measure_noise(trial, runs, course);
	trial->sway = sway_of(trial, runs, scatter);
	change->delta = change->share[CY_NEW] - change->share[CY_OLD];
	change->error = 100 * (trial->deviation * margin_factor(trial->freedom) + trial->sway);
	change->p_value = p_value_of(trial, change->delta / 100);
	// Of two rows that mirror each other, the one that grew is taken for the cause.
	trial->priority = fabs(change->delta) + (change->delta > 0 ? change->error : 0);
}

static int compare_trials(const void *a, const void *b)
{
	const struct trial *left = a, *right = b;
	return CY_COMPARE(right->priority, left->priority)
		       ?: CY_COMPARE(left->change, right->change);
}

// Whether it also moved against the rows that are left when those that changed are set aside.
static bool moved_among(const struct trial *trial, const double *left)
{
	if (left[CY_OLD] < 1e-9 || left[CY_NEW] < 1e-9)
		return true;
	double difference =
		trial->shares[CY_NEW] / left[CY_NEW] - trial->shares[CY_OLD] / left[CY_OLD];
	difference *= (left[CY_OLD] + left[CY_NEW]) / 2;
	return difference * trial->change->delta > 0 &&
	       p_value_of(trial, difference) < false_alarms;
}

// Shares cannot tell one row's fall from the rise of all the others. Their own weights can.
static bool cost_grew_too(const struct cy_change *change)
{
	return change->delta > 0 &&
	       square((double)change->weight[CY_NEW]) * change->share[CY_OLD] >=
		       square((double)change->weight[CY_OLD]) * change->share[CY_NEW];
}

static void give_verdict(const struct trial *trial, const double *left)
{
	struct cy_change *change = trial->change;
	if (change->p_value >= false_alarms)
		return;
	change->is_significant = moved_among(trial, left) || cost_grew_too(change);
	change->is_displaced = !change->is_significant;
}

// A row that changes moves every other share the other way, by as much in all. So the largest move
// is a cause, and each smaller one is tried again without the causes found before it.
static void separate_causes(struct trial *trials, size_t count, double *left)
{
	qsort(trials, count, sizeof(*trials), compare_trials);
	left[CY_OLD] = left[CY_NEW] = 1;
	for (const struct trial *trial = trials; trial < trials + count; trial++) {
		give_verdict(trial, left);
		for (int side = 0; side < CY_SIDES && trial->change->is_significant; side++)
			left[side] -= trial->shares[side];
	}
}

struct cy_error *cy_judge_changes(struct cy_change_table *comparison,
				  const struct cy_course *courses, const struct cy_course *whole)
{
	struct run runs[CY_SIDES];
	for (int side = 0; side < CY_SIDES; side++) {
		double weight = 0;
		CY_FOR_EACH(change, &comparison->changes)
			weight += (double)change->weight[side];
		comparison->slices[side] = survey_run(&runs[side], weight, whole, side);
		if (runs[side].weight <= 0)
			return cy_error_new("%s has no samples of %s to compare",
					    side == CY_OLD ? "the old recording"
							   : "the new recording",
					    comparison->events[side]->name);
	}
	CY_TRY(measure_scatter(comparison, &comparison->scatter));
	size_t count = comparison->changes.count;
	CY_AUTO_FREE struct trial *trials = calloc(count, sizeof(*trials));
	CY_TRY_ALLOC(trials);
	for (size_t i = 0; i < count; i++) {
		trials[i].change = &comparison->changes.items[i];
		try_alone(&trials[i], runs, &courses[i], comparison->scatter);
	}
	separate_causes(trials, count, comparison->left);
	return NULL;
}

void cy_judge_parts(const struct cy_change_table *comparison, struct cy_change_vec *parts,
		    const struct cy_course *courses)
{
	struct run runs[CY_SIDES];
	// A few samples that no change touched are no measure for the others.
	bool has_measure = true;
	for (int side = 0; side < CY_SIDES; side++) {
		survey_run(&runs[side], (double)parts->items->weight[side], courses, side);
		has_measure &= comparison->left[side] * (double)comparison->samples[side] >=
			       TELLING_SAMPLES;
	}
	for (size_t i = 0; i < parts->count; i++) {
		struct trial trial = { &parts->items[i] };
		try_alone(&trial, runs, &courses[i], comparison->scatter);
		give_verdict(&trial, has_measure ? comparison->left : (double[]){ 1, 1 });
	}
}
