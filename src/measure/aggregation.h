// Counts are read for each thread and CPU, and shown for each place: a socket, a core, a thread, or
// the one place that is everything. An aggregation says which CPUs or threads share a place.
#pragma once

#include "base/arena.h"
#include "measure/target.h"

enum cy_aggregation_kind {
	CY_AGGREGATE_ALL,
	CY_AGGREGATE_CPU,
	CY_AGGREGATE_CORE,
	CY_AGGREGATE_CACHE,
	CY_AGGREGATE_CLUSTER,
	CY_AGGREGATE_DIE,
	CY_AGGREGATE_SOCKET,
	CY_AGGREGATE_NODE,
	CY_AGGREGATE_THREAD,
	CY_AGGREGATION_KINDS
};

enum {
	CY_PLACE_PARTS = 4
};

// One number of a label such as S0-D0-C3.
struct cy_place_part {
	const char *prefix;
	int (*number)(int cpu, int cache_level);
};

struct cy_aggregation {
	const char *name; // what a place is called; null if there is only one
	int width;	  // of its column in a table
	bool sums_cpus;	  // a place has several, so their number is shown too
	struct cy_place_part parts[CY_PLACE_PARTS]; // from the widest domain in
};

extern const struct cy_aggregation cy_aggregations[CY_AGGREGATION_KINDS];

struct cy_place {
	const char *label;	     // "S0-D0-C3", "CPU2", or a thread's name
	int numbers[CY_PLACE_PARTS]; // a thread has its id
};

CY_DEFINE_VEC(cy_place_vec, struct cy_place);

struct cy_places {
	enum cy_aggregation_kind kind;
	int cache_level;	 // 0 for the last
	struct cy_place_vec all; // in the order of their numbers, and never empty
	struct cy_u32_vec of_cpu;
	struct cy_arena arena;
};

// Set `kind` and `cache_level`, and zero the rest.
struct cy_error *cy_places_find(struct cy_places *places, const struct cy_target *target);
void cy_places_deinit(struct cy_places *places);

// The index of the place for what a descriptor counts. What has none of its own, such as a whole
// socket's counter among threads, gets the first.
size_t cy_place_of(const struct cy_places *places, int cpu, int tid);
