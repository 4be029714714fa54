// Samples that read counters give running totals. What each counter read last turns them into
// differences.
#pragma once

#include "perfdata/header.h"

// An inherited counter has one id, but a value for each thread. Any other has the tid 0.
struct cy_counter_key {
	uint64_t id;
	int64_t tid;
};

static inline uint64_t cy_hash_counter(struct cy_counter_key key)
{
	return cy_hash_mix(cy_hash_integer(key.id), (uint64_t)key.tid);
}

static inline bool cy_equal_counter(struct cy_counter_key a, struct cy_counter_key b)
{
	return a.id == b.id && a.tid == b.tid;
}

CY_DEFINE_MAP(cy_counter_map, struct cy_counter_key, uint64_t, cy_hash_counter, cy_equal_counter);
