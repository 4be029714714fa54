// A filter chooses samples. Narrowing the time, the CPUs or to resolved symbols drops samples as if
// they had never been taken. Choosing commands, objects, symbols or tasks only hides the others,
// which still count towards the total. Zeroed, a filter keeps everything.
#pragma once

#include "base/intern.h"
#include "replay/replay.h"

struct cy_time_range {
	uint64_t first, last; // in nanoseconds, both included
};

CY_DEFINE_VEC(cy_time_range_vec, struct cy_time_range);

struct cy_filter {
	struct cy_arena arena;
	bool in_use;
	bool only_resolved;
	struct cy_time_range_vec times;
	struct cy_int_vec cpus;
	struct cy_text_map comms, objects, symbols;
	struct cy_u64_map pids, tids;
};

enum cy_verdict {
	CY_KEEP,
	CY_HIDE,
	CY_DROP
};

// What the user asked for, as typed; null for no restriction. Lists are separated by commas, and an
// item `file://PATH` stands for the lines of that file.
struct cy_filter_options {
	const char *comms, *objects, *symbols, *pids, *tids, *cpus, *times;
	bool only_resolved;
};

struct cy_error *cy_filter_init(struct cy_filter *filter, const struct cy_filter_options *options,
				const struct cy_header *header);
void cy_filter_deinit(struct cy_filter *filter);

// Whether the time and the CPU of a sample, or of another record's trailer, are wanted.
bool cy_filter_covers(const struct cy_filter *filter, const struct cy_sample *sample);
enum cy_verdict cy_filter_judge_fully(const struct cy_filter *filter, const struct cy_hit *hit,
				      const struct cy_place *leaf);

static inline enum cy_verdict cy_filter_judge(const struct cy_filter *filter,
					      const struct cy_hit *hit, const struct cy_place *leaf)
{
	return filter->in_use ? cy_filter_judge_fully(filter, hit, leaf) : CY_KEEP;
}

// The same, by the place of the sample's own address.
static inline enum cy_verdict cy_filter_judge_leaf(const struct cy_filter *filter,
						   struct cy_replay *replay,
						   const struct cy_hit *hit)
{
	if (!filter->in_use)
		return CY_KEEP;
	struct cy_place leaf = cy_replay_leaf(replay, hit);
	return cy_filter_judge_fully(filter, hit, &leaf);
}
