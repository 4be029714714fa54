// Sharing is what c2c finds in a recording: the cache lines that cores took from each other, worst
// first, and for each who touched which offset from where. It needs the recording no more.
#pragma once

#include "profile/sharing_log.h"
#include "profile/sharing_nodes.h"

// The loads by which lines are ranked.
struct cy_ranking {
	const char *name;  // for -d
	const char *title; // "Total HITMs"
	const char *heading[2];
	uint32_t loads;
	bool by_peer;
	enum cy_access_counter local, remote;
};

// A zeroed row ends it.
extern const struct cy_ranking cy_rankings[];

// What tells the rows of a line apart, beside the offset.
enum cy_coalescing {
	CY_BY_PID = 1,
	CY_BY_TID = 2,
	CY_BY_CODE = 4,
	CY_BY_OBJECT = 8,
};

// The name of each of those bits; a null ends it.
extern const char *const cy_coalescing_names[];

struct cy_sharing_options {
	const struct cy_ranking *ranking; // null for the default of the recording's architecture
	unsigned coalescing;
	bool double_lines;
	bool show_all;	  // also the lines below 0.1%
	bool only_totals; // no lines at all
};

// A list of numbers in rising order, without repeats.
struct cy_numbers {
	int *items;
	size_t count;
};

// Where some accesses' data lay.
struct cy_homes {
	size_t addresses; // distinct physical ones
	struct cy_numbers nodes;
};

// What the CPUs of one node did in a row.
struct cy_node_share {
	int node; // or CY_NO_NODE
	struct cy_numbers cpus;
	uint64_t ranked, stores;
};

// Fields that the rows are not told apart by are those of one of the accesses.
struct cy_sharing_row {
	uint32_t offset;
	int32_t pid, tid;
	const char *comm;
	uint64_t ip;
	uint32_t frame;
	const char *object, *function; // either may be null
	uint64_t object_offset;
	struct cy_access_counts counts;
	uint64_t ranked;
	uint64_t remote_cycles, local_cycles, other_cycles; // the means of three kinds of load
	struct cy_homes homes;
	size_t cpu_count;
	struct {
		struct cy_node_share *items;
		size_t count;
	} nodes;
};

// Who used one offset of a line. A locked load is half of an update, so it counts as writing.
struct cy_sharing_field {
	uint32_t offset;
	const char *variable; // or null
	uint64_t into_variable;
	struct cy_numbers readers, writers, users;
	uint64_t writes;
	uint64_t contended;	     // loads
	uint64_t contended_by_owner; // those of the offset's only writer
};

enum cy_sharing_verdict {
	CY_SHARING_FALSE,
	CY_SHARING_TRUE,
	CY_SHARING_MIXED,
	CY_SHARING_ONE_USER,  // the other side was not sampled
	CY_SHARING_NO_WRITER, // several offsets have several readers, and no write was sampled
};

struct cy_shared_line {
	struct cy_contended_line is;
	uint32_t number; // in order of first contention
	struct cy_access_counts counts;
	uint64_t ranked;
	struct cy_homes homes;
	struct {
		struct cy_sharing_row *items;
		size_t count;
	} rows;

	// Users are threads, but CPUs in the kernel, where interrupts borrow whichever thread runs.
	bool users_are_cpus;
	struct {
		struct cy_sharing_field *items;
		size_t count;
	} fields;
	enum cy_sharing_verdict verdict;
	double false_percent; // of the contended loads
};

CY_DEFINE_VEC(cy_shared_line_vec, struct cy_shared_line);

struct cy_sharing {
	struct cy_sharing_options options; // with the ranking filled in
	struct cy_arena arena;
	struct cy_frames frames;
	struct cy_string_vec events;
	uint64_t line_size;
	struct cy_access_counts totals;
	struct cy_access_counts on_shared_lines;
	size_t shared_line_count;
	struct cy_shared_line_vec lines; // those to show
};

// Deinitialise it after an error too: after one of kind CY_ERROR_DAMAGED, it holds every whole
// sample.
struct cy_error *cy_sharing_init(struct cy_sharing *sharing,
				 const struct cy_sharing_options *options, struct cy_replay *replay,
				 const struct cy_filter *filter);
void cy_sharing_deinit(struct cy_sharing *sharing);

static inline double cy_sharing_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

// The line's share of all the loads that lines are ranked by.
static inline double cy_shared_line_percent(const struct cy_sharing *sharing,
					    const struct cy_shared_line *line)
{
	return cy_sharing_percent(
		line->ranked,
		cy_access_counts_sum(&sharing->totals, sharing->options.ranking->loads));
}
