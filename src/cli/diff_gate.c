#include "cli/diff_gate.h"

#include <inttypes.h>

#include "cli/messages.h"

enum {
	FEWEST_SAMPLES = 100, // with these, a share of a half is known to 10 points
	MOST_UNNAMED = 50,    // per cent
	SAMPLES_PER_LOSS = 10,
};

struct doubts {
	bool quietly, any;
};

#define DOUBT(doubts, ...)                               \
	do {                                             \
		(doubts)->any = true;                    \
		if (!(doubts)->quietly)                  \
			cy_say("warning: " __VA_ARGS__); \
	} while (0)

static bool needs_symbols(const struct cy_difference *difference)
{
	for (size_t key = 0; key < difference->key_count; key++)
		if (difference->keys[key]->traits & (CY_KEY_SYMBOLS | CY_KEY_LINES))
			return true;
	return false;
}

static void doubt_side(struct doubts *doubts, const struct cy_difference *difference,
		       enum cy_side side)
{
	const struct cy_profile *profile = difference->profiles[side];
	const char *path = cy_difference_path(difference, side);
	uint64_t samples = 0;
	CY_FOR_EACH(event, &profile->events) {
		samples += event->samples;
		if (event->samples && !cy_difference_compares(difference, event))
			DOUBT(doubts, "only %s has samples of %s, so they are not compared", path,
			      event->name);
	}
	if (profile->lost_samples > samples / SAMPLES_PER_LOSS)
		DOUBT(doubts,
		      "%s lost %" PRIu64 " samples and kept %" PRIu64
		      ", so its shares may be skewed",
		      path, profile->lost_samples, samples);
	CY_FOR_EACH(comparison, &difference->comparisons) {
		const char *event = comparison->events[side]->name;
		if (comparison->samples[side] < FEWEST_SAMPLES)
			DOUBT(doubts,
			      "%s has only %" PRIu64
			      " samples of %s, too few to judge; record for longer, or faster (-F)",
			      path, comparison->samples[side], event);
		if (comparison->unnamed[side] > MOST_UNNAMED && needs_symbols(difference))
			DOUBT(doubts,
			      "%.0f%% of the samples of %s in %s have no symbol, so functions cannot be matched; -s dso compares objects",
			      comparison->unnamed[side], event, path);
	}
}

bool cy_diff_say_doubts(const struct cy_difference *difference, bool quietly)
{
	struct doubts doubts = { quietly };
	doubt_side(&doubts, difference, CY_OLD);
	doubt_side(&doubts, difference, CY_NEW);
	size_t rows = 0;
	bool can_move = false;
	CY_FOR_EACH(comparison, &difference->comparisons) {
		rows += comparison->changes.count;
		CY_FOR_EACH(change, &comparison->changes)
			can_move |= change->samples[CY_OLD] != comparison->samples[CY_OLD] ||
				    change->samples[CY_NEW] != comparison->samples[CY_NEW];
	}
	if (!rows)
		DOUBT(&doubts, "the filters leave no row");
	else if (!can_move && !doubts.any)
		DOUBT(&doubts,
		      "every sample falls into one row, whose share cannot change; sort by other keys (-s)");
	return doubts.any;
}

bool cy_diff_say_regressions(const struct cy_difference *difference, double points)
{
	bool any = false;
	CY_FOR_EACH(comparison, &difference->comparisons)
		CY_FOR_EACH(change, &comparison->changes) {
			if (!change->is_significant || change->delta <= points)
				continue;
			cy_say("%s grew by %.2f points (+-%.2f) of %s, from %.2f%% to %.2f%%; the limit is %g",
			       change->labels[difference->key_count - 1], change->delta,
			       change->error, comparison->events[CY_NEW]->name,
			       change->share[CY_OLD], change->share[CY_NEW], points);
			any = true;
		}
	return any;
}
