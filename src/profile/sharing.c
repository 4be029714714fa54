#include "profile/sharing_lines.h"

enum {
	USUAL_LINE_SIZE = 64,
	LARGEST_LINE_SIZE = 1024,
	PREFETCH_DISTANCE = 8,
	LEAST_SHARE = 1000, // a line is shown if it has one in so many of the ranked loads
};

#define HITMS .local = CY_LOADS_LOCAL_HITM, .remote = CY_LOADS_REMOTE_HITM

const struct cy_ranking cy_rankings[] = {
	{ "tot", "Total HITMs", { "Tot", "Hitm" }, CY_SET_HITM, HITMS },
	{ "peer",
	  "Peer Snoop",
	  { "Peer", "Snoop" },
	  CY_SET_PEER,
	  true,
	  CY_LOADS_LOCAL_PEER,
	  CY_LOADS_REMOTE_PEER },
	{ "lcl", "Local HITMs", { "Lcl", "Hitm" }, CY_SET(LOADS_LOCAL_HITM), HITMS },
	{ "rmt", "Remote HITMs", { "Rmt", "Hitm" }, CY_SET(LOADS_REMOTE_HITM), HITMS },
	{ 0 },
};

const char *const cy_coalescing_names[] = { "pid", "tid", "iaddr", "dso", NULL };

void cy_sharing_deinit(struct cy_sharing *sharing)
{
	cy_shared_line_vec_deinit(&sharing->lines);
	cy_string_vec_deinit(&sharing->events);
	cy_frames_deinit(&sharing->frames);
	cy_arena_deinit(&sharing->arena);
}

// Most Arm cores say that a peer had the line, but not whether it was modified.
static const struct cy_ranking *default_ranking(const struct cy_header *header)
{
	struct cy_text arch = cy_header_text(header, CY_FEATURE_ARCH);
	return &cy_rankings[cy_text_is(arch, "aarch64") || cy_text_is(arch, "arm64")];
}

static uint64_t line_size_of(const struct cy_features *features)
{
	uint32_t size = features->cache_line_size;
	bool usable = cy_features_have(features, CY_FEATURE_CLN_SIZE) &&
		      __builtin_popcount(size) == 1 && size <= LARGEST_LINE_SIZE;
	return usable ? size : USUAL_LINE_SIZE;
}

static struct cy_error *copy_events(struct cy_sharing *sharing, const struct cy_header *header)
{
	CY_FOR_EACH(event, &header->events) {
		const char *name = cy_strings_intern_printable(&sharing->frames.strings,
							       cy_text_of((*event)->name));
		CY_TRY_ALLOC(name && cy_string_vec_push(&sharing->events, name));
	}
	return NULL;
}

static int compare_lines(const void *first, const void *second)
{
	const struct cy_shared_line *a = first, *b = second;
	return CY_COMPARE(b->ranked, a->ranked) ?: CY_COMPARE(a->is.address, b->is.address) ?:
	       CY_COMPARE(a->number, b->number);
}

// Counts what happened on the contended lines, and ranks those that are worth showing.
static struct cy_error *choose_lines(struct cy_sharing *sharing, const struct cy_access_log *log)
{
	uint32_t loads = sharing->options.ranking->loads;
	CY_AUTO_FREE uint64_t *ranked = calloc(log->lines.count + 1, sizeof(*ranked));
	CY_TRY_ALLOC(ranked);
	CY_FOR_EACH(access, &log->accesses) {
		uint32_t number = cy_access_log_line_of(log, access);
		if (!number)
			continue;
		cy_access_counts_add(&sharing->on_shared_lines, access->kind, 1);
		ranked[number] += !!(access->kind & loads);
	}
	sharing->shared_line_count = log->lines.count;
	uint64_t total = cy_access_counts_sum(&sharing->totals, loads);
	for (uint32_t number = 1; number <= log->lines.count && !sharing->options.only_totals;
	     number++) {
		bool matters = ranked[number] && ranked[number] * LEAST_SHARE >= total;
		if (!matters && !sharing->options.show_all)
			continue;
		struct cy_shared_line line = { log->lines.items[number - 1], number,
					       .ranked = ranked[number] };
		CY_TRY_ALLOC(cy_shared_line_vec_push(&sharing->lines, line));
	}
	cy_shared_line_vec_sort(&sharing->lines, compare_lines);
	return NULL;
}

CY_INLINE uint64_t hash_access(const struct cy_access *access)
{
	uint64_t who = (uint64_t)(uint32_t)access->tid << 32 | (uint32_t)access->cpu;
	return cy_hash_mix(cy_hash_mix(cy_hash_mix(access->physical << 20, access->place.offset),
				       access->ip ^ (uint64_t)access->kind << 32),
			   who);
}

CY_INLINE bool are_alike(const struct cy_access *a, const struct cy_access *b)
{
	return a->place.offset == b->place.offset && a->ip == b->ip && a->kind == b->kind &&
	       a->tid == b->tid && a->cpu == b->cpu && a->pid == b->pid && a->code == b->code &&
	       a->physical == b->physical;
}

CY_DEFINE_MAP(group_map, const struct cy_access *, uint32_t, hash_access, are_alike);
CY_DEFINE_VEC(group_vec, struct cy_access_group);

// `indexes` are those of the line's accesses in the log.
static struct cy_error *study_line(const struct cy_line_study *study,
				   const struct cy_access_log *log,
				   const struct cy_u32_vec *indexes)
{
	CY_SCOPED(group_map) numbers = { 0 };
	CY_SCOPED(group_vec) groups = { 0 };
	CY_FOR_EACH(index, indexes) {
		if (index + PREFETCH_DISTANCE < indexes->items + indexes->count)
			__builtin_prefetch(&log->accesses.items[index[PREFETCH_DISTANCE]]);
		const struct cy_access *access = &log->accesses.items[*index];
		uint32_t *number = group_map_at(&numbers, access);
		CY_TRY_ALLOC(number);
		*number = *number ?: (uint32_t)groups.count + 1;
		struct cy_access_group *group = group_vec_reach(&groups, *number - 1);
		CY_TRY_ALLOC(group);
		*group = (struct cy_access_group){ group->like ?: access, group->samples + 1,
						   group->latency + access->latency };
	}
	CY_FOR_EACH(group, &groups)
		cy_access_counts_add(&study->line->counts, group->like->kind, group->samples);
	struct cy_access_groups all = { groups.items, groups.count };
	CY_TRY(cy_line_find_rows(study, all));
	return cy_line_find_verdict(study, all);
}

// Gives each line that is shown the indexes of its accesses.
static struct cy_error *deal_accesses(const struct cy_sharing *sharing,
				      const struct cy_access_log *log, struct cy_u32_vec *indexes)
{
	CY_SCOPED(cy_line_map) ranks = { 0 };
	for (uint32_t rank = 0; rank < sharing->lines.count; rank++)
		CY_TRY_ALLOC(cy_line_map_set(&ranks, sharing->lines.items[rank].is.place, rank));
	for (uint32_t i = 0; ranks.count && i < log->accesses.count; i++) {
		const uint32_t *rank = cy_line_map_find(
			&ranks, cy_access_log_line_start(log, log->accesses.items[i].place));
		CY_TRY_ALLOC(!rank || cy_u32_vec_push(&indexes[*rank], i));
	}
	return NULL;
}

static struct cy_error *study_lines(struct cy_line_study study, const struct cy_access_log *log)
{
	struct cy_shared_line_vec *lines = &study.sharing->lines;
	CY_AUTO_FREE struct cy_u32_vec *indexes = calloc(lines->count + 1, sizeof(*indexes));
	CY_TRY_ALLOC(indexes);
	struct cy_error *err = deal_accesses(study.sharing, log, indexes);
	for (size_t rank = 0; rank < lines->count; rank++) {
		study.line = &lines->items[rank];
		err = err ?: study_line(&study, log, &indexes[rank]);
		cy_u32_vec_deinit(&indexes[rank]);
	}
	return err;
}

struct cy_error *cy_sharing_init(struct cy_sharing *sharing,
				 const struct cy_sharing_options *options, struct cy_replay *replay,
				 const struct cy_filter *filter)
{
	*sharing = (struct cy_sharing){ .options = *options };
	const struct cy_header *header = cy_replay_header(replay);
	CY_TRY(cy_frames_init(&sharing->frames));
	CY_SCOPED(cy_recorded_nodes) nodes;
	CY_TRY(cy_recorded_nodes_init(&nodes, header));
	sharing->options.ranking = options->ranking ?: default_ranking(header);
	sharing->line_size = line_size_of(&nodes.features) << options->double_lines;

	CY_SCOPED(cy_access_log) log = { sharing->line_size, &sharing->frames };
	CY_AUTO(cy_error) *err = cy_access_log_fill(&log, replay, filter);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return CY_STEAL(err);
	sharing->totals = log.totals;
	CY_TRY(copy_events(sharing, header));
	CY_TRY(choose_lines(sharing, &log));
	CY_TRY(study_lines((struct cy_line_study){ sharing, replay, &nodes }, &log));
	return CY_STEAL(err);
}
