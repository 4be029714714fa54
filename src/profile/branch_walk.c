#include "profile/branch_walk.h"

#include "abi/branch.h"

void cy_branch_counts_add(struct cy_branch_counts *counts, uint64_t flags)
{
	counts->seen++;
	counts->not_taken += !!(flags & CY_BRANCH_NOT_TAKEN);
	counts->aborted += !!(flags & CY_BRANCH_ABORT);
	counts->judged += cy_branch_has_prediction(flags);
	counts->mispredicted += cy_branch_is_mispredicted(flags);
	counts->timed += !!cy_branch_cycles(flags);
	counts->cycles += cy_branch_cycles(flags);
}

int cy_compare_frames(const struct cy_frame *a, const struct cy_frame *b)
{
	return strcmp(a->object ?: "", b->object ?: "")
		       ?: CY_COMPARE(a->offset + a->detail, b->offset + b->detail);
}

static struct cy_branch traced_branch(const struct cy_sample *sample)
{
	uint64_t flags = sample->operation & CY_OP_MISPREDICTED ? CY_BRANCH_MISPREDICTED
								: CY_BRANCH_PREDICTED;
	if (sample->operation & CY_OP_NOT_TAKEN)
		flags |= CY_BRANCH_NOT_TAKEN;
	return (struct cy_branch){ sample->ip, sample->addr, flags };
}

static void add_to_totals(struct cy_branch_event *totals, const struct cy_hit *hit,
			  struct cy_branches branches)
{
	uint64_t any_flags = 0;
	CY_FOR_EACH(branch, &branches) {
		any_flags |= branch->flags;
		totals->branches += !!branch->from;
		totals->mispredicted += cy_branch_is_mispredicted(branch->flags);
		totals->cycles += cy_branch_cycles(branch->flags);
	}
	totals->event = hit->event;
	totals->samples++;
	totals->period += hit->sample.period;
	totals->knows_prediction |= cy_branch_has_prediction(any_flags);
	totals->knows_not_taken |=
		any_flags & CY_BRANCH_NOT_TAKEN || hit->sample.operation & CY_OP_BRANCH;
}

static struct cy_error *visit_sample(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_hit *hit)
{
	struct cy_branch_walk *walk = CY_CONTAINER_OF(visitor, struct cy_branch_walk, visitor);
	struct cy_branches branches = { hit->sample.branches, hit->sample.branch_count };
	struct cy_branch traced;
	if (!branches.count && hit->sample.operation & CY_OP_BRANCH) {
		traced = traced_branch(&hit->sample);
		branches = (struct cy_branches){ &traced, 1 };
	}
	bool is_recorded = hit->event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
	if ((!branches.count && !is_recorded) || !cy_filter_covers(walk->filter, &hit->sample))
		return NULL;
	struct cy_branch_event *totals =
		cy_branch_event_vec_reach(&walk->events, hit->event->index);
	CY_TRY_ALLOC(totals);
	add_to_totals(totals, hit, branches);
	CY_TRY(walk->visit(walk, hit, branches));
	CY_TRY_ALLOC(!walk->frames.failed);
	return NULL;
}

struct cy_error *cy_branch_walk_run(struct cy_branch_walk *walk, struct cy_replay *replay,
				    const struct cy_filter *filter, cy_branch_visit *visit)
{
	CY_TRY(cy_frames_init(&walk->frames));
	walk->visitor.sample = visit_sample;
	walk->replay = replay;
	walk->filter = filter;
	walk->visit = visit;
	return cy_replay_run(replay, &walk->visitor);
}

void cy_branch_walk_deinit(struct cy_branch_walk *walk)
{
	cy_branch_event_vec_deinit(&walk->events);
	cy_frames_deinit(&walk->frames);
}
