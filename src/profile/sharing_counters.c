#include "profile/sharing_counters.h"

#include <linux/perf_event.h>

#define LEVEL(name) PERF_MEM_LVL_##name
#define REMOTE_RAM (LEVEL(REM_RAM1) | LEVEL(REM_RAM2))
#define REMOTE_CACHE (LEVEL(REM_CCE1) | LEVEL(REM_CCE2))
#define RAM (LEVEL(LOC_RAM) | REMOTE_RAM)
#define OUTCOME (LEVEL(NA) | LEVEL(HIT) | LEVEL(MISS))

enum {
	SNOOPX_PEER = 2
};

// The nearest of the old mask's places to each level number.
static const uint16_t place_of_number[16] = {
	[1] = LEVEL(L1),       [2] = LEVEL(L2), [3] = LEVEL(L3),
	[4] = LEVEL(L3),       // L4
	[5] = LEVEL(LFB),      // L2 MHB, the fill buffer of L2
	[6] = LEVEL(L3),       // memory-side cache
	[7] = LEVEL(L1),       // L0
	[8] = LEVEL(UNC),      // uncached
	[9] = LEVEL(LOC_RAM),  // CXL
	[10] = LEVEL(IO),      // I/O
	[11] = LEVEL(L3),      // any cache
	[12] = LEVEL(LFB),     // fill buffer
	[13] = LEVEL(LOC_RAM), // RAM
	[14] = LEVEL(LOC_RAM), // PMEM
};

// The old mask, completed from the level number and the remote bit, which newer kernels set
// instead.
static uint64_t level_of(uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, PERF_MEM_LVL_SHIFT, 14), outcome = mask & OUTCOME;
	uint64_t numbered = place_of_number[cy_bits(data_src, PERF_MEM_LVLNUM_SHIFT, 4)];
	uint64_t places = mask & ~outcome ?: numbered;
	bool remote = cy_bits(data_src, PERF_MEM_REMOTE_SHIFT, 1);
	if (!remote || places & (LEVEL(IO) | LEVEL(UNC)))
		return outcome | places;
	return outcome | ((numbered ?: places) & RAM ? LEVEL(REM_RAM1) : LEVEL(REM_CCE1));
}

static uint32_t kind_of_local_hit(uint64_t level, uint64_t snoop, bool from_peer)
{
	uint32_t kind = (level & LEVEL(UNC) ? CY_SET(LOADS_UNCACHED) : 0) |
			(level & LEVEL(IO) ? CY_SET(LOADS_IO) : 0) |
			(level & LEVEL(LFB) ? CY_SET(LOADS_FILL_BUFFER) : 0) |
			(level & LEVEL(L1) ? CY_SET(LOADS_L1) : 0);
	if (!(level & (LEVEL(L2) | LEVEL(L3))))
		return kind;
	if (from_peer)
		kind |= CY_SET(LOADS_LOCAL_PEER);
	if (snoop & PERF_MEM_SNOOP_HITM)
		return kind | CY_SET(LOADS_LOCAL_HITM);
	return kind | (level & LEVEL(L2) ? CY_SET(LOADS_L2) : CY_SET(LOADS_LLC));
}

static uint32_t kind_of_dram_hit(uint64_t level, uint64_t snoop)
{
	return (level & REMOTE_RAM ? CY_SET(LOADS_REMOTE_DRAM) : CY_SET(LOADS_LOCAL_DRAM)) |
	       (snoop & PERF_MEM_SNOOP_HIT ? CY_SET(LOADS_DRAM_SHARED)
					   : CY_SET(LOADS_DRAM_EXCLUSIVE));
}

// The snoop is evidence enough of a hit: Arm's decoder leaves the hit bit out.
static uint32_t kind_of_remote_cache(uint64_t level, uint64_t snoop, bool from_peer)
{
	if (snoop & PERF_MEM_SNOOP_HIT)
		return CY_SET(LOADS_REMOTE_HIT);
	if (snoop & PERF_MEM_SNOOP_HITM)
		return CY_SET(LOADS_REMOTE_HITM);
	if (from_peer)
		return CY_SET(LOADS_REMOTE_HIT) | CY_SET(LOADS_REMOTE_PEER);
	return level & LEVEL(HIT) ? CY_SET(LOADS_REMOTE_HIT) : 0;
}

static uint32_t kind_of_load(uint64_t data_src)
{
	uint64_t level = level_of(data_src), snoop = cy_bits(data_src, PERF_MEM_SNOOP_SHIFT, 5);
	bool from_peer = data_src >> PERF_MEM_SNOOPX_SHIFT & SNOOPX_PEER;
	uint32_t kind = level & LEVEL(MISS) ? CY_SET(LOADS_MISSED) : 0;
	if (level & REMOTE_CACHE)
		return kind | kind_of_remote_cache(level, snoop, from_peer);
	if (!(level & LEVEL(HIT)))
		return kind;
	return kind | (level & RAM ? kind_of_dram_hit(level, snoop)
				   : kind_of_local_hit(level, snoop, from_peer));
}

static uint32_t kind_of_store(uint64_t data_src)
{
	uint64_t level = level_of(data_src);
	bool hit = level & LEVEL(HIT), in_l1 = level & LEVEL(L1);
	return (hit && level & LEVEL(UNC) ? CY_SET(STORES_UNCACHED) : 0) |
	       (hit && in_l1 ? CY_SET(STORES_L1_HIT) : 0) |
	       (level & LEVEL(MISS) && in_l1 ? CY_SET(STORES_L1_MISS) : 0) |
	       (level & LEVEL(NA) ? CY_SET(STORES_WITHOUT_LEVEL) : 0);
}

uint32_t cy_access_kind(uint64_t data_src, bool has_address, bool is_mapped)
{
	uint32_t kind = CY_SET(ACCESSES);
	if (data_src & PERF_MEM_S(LOCK, LOCKED))
		kind |= CY_SET(ACCESSES_LOCKED);
	if (data_src & PERF_MEM_S(BLK, DATA))
		kind |= CY_SET(ACCESSES_BLOCKED_BY_DATA);
	if (data_src & PERF_MEM_S(BLK, ADDR))
		kind |= CY_SET(ACCESSES_BLOCKED_BY_ADDRESS);
	uint32_t unmapped = is_mapped ? 0 : CY_SET(ACCESSES_UNMAPPED);
	if (data_src & PERF_MEM_OP_LOAD)
		return kind | CY_SET(LOADS) |
		       (has_address ? kind_of_load(data_src) | unmapped
				    : CY_SET(LOADS_WITHOUT_ADDRESS));
	if (data_src & PERF_MEM_OP_STORE)
		return kind | CY_SET(STORES) |
		       (has_address ? kind_of_store(data_src) | unmapped
				    : CY_SET(STORES_WITHOUT_ADDRESS));
	return kind | CY_SET(ACCESSES_UNPARSED);
}

const char *cy_access_counter_name(enum cy_access_counter counter)
{
	static const char *const names[CY_ACCESS_COUNTERS] = {
		[CY_ACCESSES] = "records",
		[CY_ACCESSES_LOCKED] = "locked",
		[CY_ACCESSES_BLOCKED_BY_DATA] = "blocked_by_data",
		[CY_ACCESSES_BLOCKED_BY_ADDRESS] = "blocked_by_address",
		[CY_ACCESSES_UNMAPPED] = "unmapped",
		[CY_ACCESSES_UNPARSED] = "unparsed",
		[CY_LOADS] = "loads",
		[CY_LOADS_WITHOUT_ADDRESS] = "loads_without_address",
		[CY_LOADS_UNCACHED] = "loads_uncached",
		[CY_LOADS_IO] = "loads_io",
		[CY_LOADS_MISSED] = "loads_missed",
		[CY_LOADS_FILL_BUFFER] = "loads_fill_buffer",
		[CY_LOADS_L1] = "loads_l1",
		[CY_LOADS_L2] = "loads_l2",
		[CY_LOADS_LLC] = "loads_llc",
		[CY_LOADS_LOCAL_HITM] = "loads_local_hitm",
		[CY_LOADS_REMOTE_HIT] = "loads_remote_hit",
		[CY_LOADS_REMOTE_HITM] = "loads_remote_hitm",
		[CY_LOADS_LOCAL_DRAM] = "loads_local_dram",
		[CY_LOADS_REMOTE_DRAM] = "loads_remote_dram",
		[CY_LOADS_DRAM_SHARED] = "loads_dram_shared",
		[CY_LOADS_DRAM_EXCLUSIVE] = "loads_dram_exclusive",
		[CY_LOADS_LOCAL_PEER] = "loads_local_peer",
		[CY_LOADS_REMOTE_PEER] = "loads_remote_peer",
		[CY_STORES] = "stores",
		[CY_STORES_WITHOUT_ADDRESS] = "stores_without_address",
		[CY_STORES_UNCACHED] = "stores_uncached",
		[CY_STORES_L1_HIT] = "stores_l1_hit",
		[CY_STORES_L1_MISS] = "stores_l1_miss",
		[CY_STORES_WITHOUT_LEVEL] = "stores_without_level",
	};
	return names[counter];
}
