// The rows of a contended line: its accesses by offset, and by whatever else the user chose.
#include "base/ints.h"
#include "profile/sharing_lines.h"

#include <math.h>

struct cy_error *cy_numbers_keep(struct cy_arena *arena, struct cy_int_vec *numbers,
				 struct cy_numbers *ret)
{
	cy_int_vec_sort(numbers, cy_compare_ints);
	size_t count = 0;
	CY_FOR_EACH(number, numbers)
		if (!count || numbers->items[count - 1] != *number)
			numbers->items[count++] = *number;
	numbers->count = ret->count = count;
	if (count)
		CY_TRY_ALLOC(ret->items =
				     cy_arena_copy(arena, numbers->items, count * sizeof(int)));
	return NULL;
}

static int compare_row_keys(const void *first, const void *second, void *context)
{
	const struct cy_sharing *sharing = context;
	const struct cy_access *a = ((const struct cy_access_group *)first)->like;
	const struct cy_access *b = ((const struct cy_access_group *)second)->like;
	unsigned by = sharing->options.coalescing;
	int order = CY_COMPARE(a->place.offset, b->place.offset);
	if (!order && by & CY_BY_PID)
		order = CY_COMPARE(a->pid, b->pid);
	if (!order && by & CY_BY_TID)
		order = CY_COMPARE(a->tid, b->tid);
	if (!order && by & CY_BY_CODE)
		order = CY_COMPARE(a->ip, b->ip);
	if (!order && by & CY_BY_OBJECT)
		order = strcmp(sharing->frames.all.items[a->code].object ?: "",
			       sharing->frames.all.items[b->code].object ?: "");
	return order;
}

static struct cy_error *find_homes(const struct cy_line_study *study,
				   struct cy_access_groups groups, struct cy_homes *homes)
{
	CY_SCOPED(cy_u64_map) seen = { 0 };
	CY_SCOPED(cy_int_vec) nodes = { 0 };
	CY_FOR_EACH(group, &groups)
		if (group->like->physical)
			CY_TRY_ALLOC(cy_u64_map_at(&seen, group->like->physical));
	CY_MAP_FOR_EACH(slot, &seen) {
		int node = cy_node_of_memory(study->nodes, slot->key);
		CY_TRY_ALLOC(node == CY_NO_NODE || cy_int_vec_push(&nodes, node));
	}
	homes->addresses = seen.count;
	return cy_numbers_keep(&study->sharing->arena, &nodes, &homes->nodes);
}

static struct cy_error *find_node_share(const struct cy_line_study *study,
					struct cy_access_groups groups, struct cy_node_share *share)
{
	CY_SCOPED(cy_int_vec) cpus = { 0 };
	CY_FOR_EACH(group, &groups) {
		const struct cy_access *access = group->like;
		if (access->cpu < 0 || cy_node_of_cpu(study->nodes, access->cpu) != share->node)
			continue;
		CY_TRY_ALLOC(cy_int_vec_push(&cpus, access->cpu));
		if (access->kind & study->sharing->options.ranking->loads)
			share->ranked += group->samples;
		if (access->kind & CY_SET(STORES))
			share->stores += group->samples;
	}
	return cy_numbers_keep(&study->sharing->arena, &cpus, &share->cpus);
}

static struct cy_error *find_nodes(const struct cy_line_study *study,
				   struct cy_access_groups groups, struct cy_sharing_row *row)
{
	struct cy_arena *arena = &study->sharing->arena;
	CY_SCOPED(cy_int_vec) all = { 0 };
	CY_FOR_EACH(group, &groups)
		if (group->like->cpu >= 0)
			CY_TRY_ALLOC(cy_int_vec_push(
				&all, cy_node_of_cpu(study->nodes, group->like->cpu)));
	struct cy_numbers nodes = { 0 };
	CY_TRY(cy_numbers_keep(arena, &all, &nodes));
	CY_TRY_ALLOC(row->nodes.items = CY_ARENA_NEW(arena, struct cy_node_share, nodes.count + 1));
	CY_FOR_EACH(node, &nodes) {
		struct cy_node_share *share = &row->nodes.items[row->nodes.count++];
		share->node = *node;
		CY_TRY(find_node_share(study, groups, share));
		row->cpu_count += share->cpus.count;
	}
	return NULL;
}

// Of the accesses that count for one of `wanted` and for none of `unwanted`.
static uint64_t mean_latency(struct cy_access_groups groups, uint32_t wanted, uint32_t unwanted)
{
	uint64_t samples = 0, latency = 0;
	CY_FOR_EACH(group, &groups) {
		if (!(group->like->kind & wanted) || group->like->kind & unwanted)
			continue;
		samples += group->samples;
		latency += group->latency;
	}
	// A half goes to the even side, as in perf.
	return samples ? (uint64_t)nearbyint((double)latency / (double)samples) : 0;
}

static struct cy_error *fill_row(const struct cy_line_study *study, struct cy_access_groups groups,
				 struct cy_sharing_row *row)
{
	struct cy_sharing *sharing = study->sharing;
	const struct cy_ranking *ranking = sharing->options.ranking;
	const struct cy_access *access = groups.items[0].like;
	const struct cy_thread *thread = cy_replay_thread(study->replay, access->tid);
	const struct cy_frame *code = &sharing->frames.all.items[access->code];
	*row = (struct cy_sharing_row){
		.offset = (uint32_t)(access->place.offset - study->line->is.place.offset),
		.pid = access->pid,
		.tid = access->tid,
		.comm = thread ? cy_strings_intern(&sharing->frames.strings, thread->name) : "",
		.ip = access->ip,
		.frame = access->code,
		.object = code->object,
		.function = code->function,
		.object_offset = code->offset + access->into_function,
		.remote_cycles = mean_latency(groups, UINT32_C(1) << ranking->remote, 0),
		.local_cycles = mean_latency(groups, UINT32_C(1) << ranking->local, 0),
		.other_cycles = mean_latency(groups, CY_SET(LOADS), CY_SET_CONTENDED),
	};
	CY_TRY_ALLOC(row->comm);
	CY_FOR_EACH(group, &groups)
		cy_access_counts_add(&row->counts, group->like->kind, group->samples);
	row->ranked = cy_access_counts_sum(&row->counts, ranking->loads);
	CY_TRY(find_homes(study, groups, &row->homes));
	return find_nodes(study, groups, row);
}

static int compare_rows(const void *first, const void *second)
{
	const struct cy_sharing_row *a = first, *b = second;
	return CY_COMPARE(a->offset, b->offset) ?: CY_COMPARE(b->ranked, a->ranked) ?:
	       CY_COMPARE(a->ip, b->ip) ?: CY_COMPARE(a->tid, b->tid);
}

CY_DEFINE_VEC(row_vec, struct cy_sharing_row);

struct cy_error *cy_line_find_rows(const struct cy_line_study *study,
				   struct cy_access_groups groups)
{
	struct cy_sharing *sharing = study->sharing;
	struct cy_shared_line *line = study->line;
	qsort_r(groups.items, groups.count, sizeof(*groups.items), compare_row_keys, sharing);
	CY_SCOPED(row_vec) rows = { 0 };
	for (size_t at = 0; at < groups.count;) {
		struct cy_access_groups run = { &groups.items[at] };
		uint32_t kinds = 0;
		for (;
		     at < groups.count && !compare_row_keys(run.items, &groups.items[at], sharing);
		     at++)
			kinds |= run.items[run.count++].like->kind;
		if (!(kinds & (sharing->options.ranking->loads | CY_SET(STORES))))
			continue;
		struct cy_sharing_row *row = row_vec_extend(&rows, 1);
		CY_TRY_ALLOC(row);
		CY_TRY(fill_row(study, run, row));
	}
	row_vec_sort(&rows, compare_rows);
	line->rows.count = rows.count;
	if (rows.count)
		CY_TRY_ALLOC(line->rows.items = cy_arena_copy(&sharing->arena, rows.items,
							      rows.count * sizeof(*rows.items)));
	return find_homes(study, groups, &line->homes);
}
