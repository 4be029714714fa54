#include "profile/decay.h"

#include "profile/merge.h"

enum {
	ONE_IN = 8
};

static void thin_cell(struct cy_decay *decay, struct cy_tally *cell)
{
	uint64_t forgotten = (decay->passed_over + cell->samples) / ONE_IN;
	decay->passed_over = (decay->passed_over + cell->samples) % ONE_IN;
	cell->weight -= (uint64_t)((__uint128_t)cell->weight * forgotten / cell->samples);
	cell->samples -= forgotten;
}

// An event's total also has the samples that a filter hid, which are in no cell.
static void thin(struct cy_decay *decay)
{
	struct cy_profile *profile = decay->recent;
	CY_FOR_EACH(cell, &profile->cells.all) {
		struct cy_profile_event *event =
			&profile->events.items[(*cell)->words[CY_CELL_EVENT]];
		event->samples -= (*cell)->samples;
		event->weight -= (*cell)->weight;
	}
	CY_FOR_EACH(event, &profile->events) {
		event->samples = event->samples * (ONE_IN - 1) / ONE_IN;
		event->weight = event->samples ? event->weight - event->weight / ONE_IN : 0;
	}
	CY_FOR_EACH(cell, &profile->cells.all) {
		struct cy_profile_event *event =
			&profile->events.items[(*cell)->words[CY_CELL_EVENT]];
		thin_cell(decay, *cell);
		event->samples += (*cell)->samples;
		event->weight += (*cell)->weight;
	}
}

struct cy_error *cy_decay_add(struct cy_decay *decay, const struct cy_profile *stretch)
{
	CY_AUTO(cy_profile) *next = NULL;
	CY_TRY(cy_profile_create_empty(&stretch->options, NULL, &next));
	CY_SCOPED(cy_merger) merger = { next, .only_sampled = true };
	if (decay->recent) {
		thin(decay);
		CY_TRY(cy_merger_add(&merger, decay->recent));
		// The stretch has the same origin, and counts losses from the start.
		next->origins.count = next->lost_samples = 0;
		cy_stack_account_deinit(&next->stacks);
		next->stacks = (struct cy_stack_account){ 0 };
	}
	CY_TRY(cy_merger_add(&merger, stretch));
	cy_profile_destroy(decay->recent);
	decay->recent = CY_STEAL(next);
	return NULL;
}

void cy_decay_deinit(struct cy_decay *decay)
{
	cy_profile_destroy(CY_STEAL(decay->recent));
}
