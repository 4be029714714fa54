// What c2c counts. One access adds 1 to several counters, so its kind is a set of them; a load is
// served by one place, and counts for one.
#pragma once

#include "base/macros.h"

enum cy_access_counter {
	CY_ACCESSES,
	CY_ACCESSES_LOCKED,
	CY_ACCESSES_BLOCKED_BY_DATA,
	CY_ACCESSES_BLOCKED_BY_ADDRESS,
	CY_ACCESSES_UNMAPPED, // the code or the data is in no map
	CY_ACCESSES_UNPARSED, // neither a load nor a store

	CY_LOADS,
	CY_LOADS_WITHOUT_ADDRESS,
	CY_LOADS_UNCACHED,
	CY_LOADS_IO,
	CY_LOADS_MISSED,
	CY_LOADS_FILL_BUFFER,
	CY_LOADS_L1,
	CY_LOADS_L2,
	CY_LOADS_LLC,
	CY_LOADS_LOCAL_HITM,
	CY_LOADS_REMOTE_HIT,
	CY_LOADS_REMOTE_HITM,
	CY_LOADS_LOCAL_DRAM,
	CY_LOADS_REMOTE_DRAM,
	CY_LOADS_DRAM_SHARED,
	CY_LOADS_DRAM_EXCLUSIVE,
	CY_LOADS_LOCAL_PEER,
	CY_LOADS_REMOTE_PEER,

	CY_STORES,
	CY_STORES_WITHOUT_ADDRESS,
	CY_STORES_UNCACHED,
	CY_STORES_L1_HIT,
	CY_STORES_L1_MISS,
	CY_STORES_WITHOUT_LEVEL,

	CY_ACCESS_COUNTERS
};

// A set of counters is 32 bits: CY_SET(LOADS) | CY_SET(STORES).
#define CY_SET(counter) (UINT32_C(1) << CY_##counter)
#define CY_SET_HITM (CY_SET(LOADS_LOCAL_HITM) | CY_SET(LOADS_REMOTE_HITM))
#define CY_SET_PEER (CY_SET(LOADS_LOCAL_PEER) | CY_SET(LOADS_REMOTE_PEER))
// The loads that took their line from another core's cache.
#define CY_SET_CONTENDED (CY_SET_HITM | CY_SET_PEER)

struct cy_access_counts {
	uint64_t of[CY_ACCESS_COUNTERS];
};

uint32_t cy_access_kind(uint64_t data_src, bool has_address, bool is_mapped);

static inline void cy_access_counts_add(struct cy_access_counts *counts, uint32_t kind,
					uint64_t amount)
{
	for (; kind; kind &= kind - 1)
		counts->of[__builtin_ctz(kind)] += amount;
}

static inline uint64_t cy_access_counts_sum(const struct cy_access_counts *counts, uint32_t set)
{
	uint64_t sum = 0;
	for (; set; set &= set - 1)
		sum += counts->of[__builtin_ctz(set)];
	return sum;
}

// The counter's key in JSON.
const char *cy_access_counter_name(enum cy_access_counter counter);
