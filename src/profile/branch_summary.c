#include "profile/branch_summary.h"

#include "abi/branch.h"

static struct cy_branch_site *site_at(struct cy_branch_summary *summary, uint32_t event,
				      uint32_t frame)
{
	struct cy_branch_site_vec *sites = &summary->sites;
	uint64_t *number = cy_u64_map_at(&summary->site_numbers, (uint64_t)event << 32 | frame);
	if (number && !*number &&
	    cy_branch_site_vec_push(sites, (struct cy_branch_site){ event, frame }))
		*number = sites->count;
	return number && *number ? &sites->items[*number - 1] : NULL;
}

static struct cy_error *count_branches(struct cy_branch_walk *walk, const struct cy_hit *hit,
				       struct cy_branches branches)
{
	struct cy_branch_summary *summary = CY_CONTAINER_OF(walk, struct cy_branch_summary, walk);
	CY_FOR_EACH(branch, &branches) {
		// An entry without a source only says where the branch before went.
		if (!branch->from)
			continue;
		struct cy_place source = cy_replay_place(walk->replay, hit, branch->from);
		if (cy_filter_judge(walk->filter, hit, &source) != CY_KEEP)
			continue;
		struct cy_branch_site *site = site_at(summary, (uint32_t)hit->event->index,
						      cy_branch_walk_frame(walk, &source));
		CY_TRY_ALLOC(site);
		cy_branch_counts_add(&site->counts, branch->flags);
		if (cy_branch_has_type(branch->flags))
			site->typed_flags = branch->flags;
	}
	return NULL;
}

static int worse_first(const void *left, const void *right, void *frames)
{
	const struct cy_branch_site *a = left, *b = right;
	const struct cy_frame *all = frames;
	return CY_COMPARE(a->event, b->event) ?: CY_COMPARE(b->counts.mispredicted, a->counts.mispredicted)
	       ?: CY_COMPARE(b->counts.seen, a->counts.seen)
	       ?: cy_compare_frames(&all[a->frame], &all[b->frame]);
}

struct cy_error *cy_branch_summary_take(struct cy_branch_summary *summary, struct cy_replay *replay,
					const struct cy_filter *filter)
{
	struct cy_error *err = cy_branch_walk_run(&summary->walk, replay, filter, count_branches);
	struct cy_branch_site_vec *sites = &summary->sites;
	if (sites->count)
		qsort_r(sites->items, sites->count, sizeof(*sites->items), worse_first,
			summary->walk.frames.all.items);
	return err;
}

void cy_branch_summary_deinit(struct cy_branch_summary *summary)
{
	cy_u64_map_deinit(&summary->site_numbers);
	cy_branch_site_vec_deinit(&summary->sites);
	cy_branch_walk_deinit(&summary->walk);
}
