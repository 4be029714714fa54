// The architecture leaves the data source packet to each core, so those that are known have a
// table. For the others, and for a load without the packet, the events tell what they can.
#include "perfdata/spe_sample.h"

// The kernel's header has the first two only since Linux 6.1.
#define NUMBER_IO (UINT64_C(10) << PERF_MEM_LVLNUM_SHIFT)
#define PEER (UINT64_C(2) << PERF_MEM_SNOOPX_SHIFT)
#define OLD(level) PERF_MEM_S(LVL, level)
#define NUMBER(level) PERF_MEM_S(LVLNUM, level)
#define SNOOP(answer) PERF_MEM_S(SNOOP, answer)
#define HIT(level) (OLD(level) | OLD(HIT) | NUMBER(level))
#define MISS(level) (OLD(level) | OLD(MISS) | NUMBER(level))
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)
#define NO_LEVEL (OLD(NA) | NUMBER(NA))
#define LOCAL_RAM (OLD(LOC_RAM) | OLD(HIT) | NUMBER(RAM))
#define OTHER_CLUSTER (OLD(REM_CCE1) | OLD(HIT) | NUMBER(L3) | PEER)
#define OTHER_SOCKET (OLD(REM_CCE2) | NUMBER(ANY_CACHE) | REMOTE | PEER)
#define SNOOP_BITS (UINT64_C(0x1f) << PERF_MEM_SNOOP_SHIFT)

static const uint64_t common[] = {
	[0] = HIT(L1) | SNOOP(NONE),	 [8] = HIT(L2) | SNOOP(NONE),	 [9] = HIT(L2) | PEER,
	[10] = HIT(L3) | PEER,		 [11] = HIT(L3) | SNOOP(HIT),	 [12] = HIT(L3) | PEER,
	[13] = NO_LEVEL | REMOTE | PEER, [14] = LOCAL_RAM | SNOOP(NONE),
};

static const uint64_t ampere_one[] = {
	[0] = HIT(L2) | PEER,	       [3] = HIT(L3) | SNOOP(HIT),  [5] = NO_LEVEL | REMOTE | PEER,
	[7] = LOCAL_RAM | SNOOP(NONE), [8] = HIT(L1) | SNOOP(NONE), [9] = HIT(L2) | SNOOP(NONE),
};

static const uint64_t hip12[] = {
	[0] = HIT(L2) | PEER,
	[1] = HIT(L2) | PEER | SNOOP(HITM),
	[2] = HIT(L3) | SNOOP(HIT),
	[3] = HIT(L3) | SNOOP(HITM),
	[4] = OTHER_CLUSTER,
	[5] = OTHER_CLUSTER | SNOOP(HITM),
	[6] = OTHER_SOCKET,
	[7] = OTHER_SOCKET | SNOOP(HITM),
	[8] = LOCAL_RAM | SNOOP(NONE),
	[9] = OLD(REM_RAM1) | OLD(HIT) | NUMBER(RAM) | REMOTE,
	[13] = OLD(IO) | OLD(HIT) | NUMBER_IO | SNOOP(NONE),
	[16] = HIT(L2) | SNOOP(NONE),
	[17] = HIT(L2) | SNOOP(HITM),
	[18] = HIT(L1) | SNOOP(NONE),
};

#define ARM(part) CY_SPE_MODEL(0x41, part)
#define TABLE(words) words, CY_COUNT(words)

static const struct {
	const uint64_t *words;
	size_t count;
	uint32_t models[20]; // zero ends them
} families[] = {
	{ TABLE(common),
	  { ARM(0xd0c), ARM(0xd40), ARM(0xd44), ARM(0xd49), ARM(0xd4b), ARM(0xd4c), ARM(0xd4d),
	    ARM(0xd4e), ARM(0xd4f), ARM(0xd81), ARM(0xd82), ARM(0xd84), ARM(0xd85), ARM(0xd87),
	    ARM(0xd89), CY_SPE_MODEL(0x4e, 0x010) } },
	{ TABLE(ampere_one), { CY_SPE_MODEL(0xc0, 0xac4) } },
	{ TABLE(hip12), { CY_SPE_MODEL(0x48, 0xd06) } },
};

struct cy_spe_sources cy_spe_sources_of(struct cy_spe_core core)
{
	bool snoops = core.events & CY_SPE_SNOOPED;
	for (size_t i = 0; i < CY_COUNT(families); i++)
		for (const uint32_t *model = families[i].models; *model; model++)
			if (*model == core.model)
				return (struct cy_spe_sources){ families[i].words,
								families[i].count, snoops };
	return (struct cy_spe_sources){ .reports_snoops = snoops };
}

static bool hits(uint64_t events, uint64_t access, uint64_t miss)
{
	return (events & (access | miss)) == access;
}

// The innermost cache that had the data, or else the outermost that did not.
static uint64_t level_of_load(uint64_t events)
{
	if (hits(events, CY_SPE_L1_ACCESS, CY_SPE_L1_MISS))
		return HIT(L1);
	if (events & CY_SPE_RECENTLY_FETCHED)
		return HIT(LFB);
	if (hits(events, CY_SPE_L2_ACCESS, CY_SPE_L2_MISS))
		return HIT(L2);
	if (hits(events, CY_SPE_LLC_ACCESS, CY_SPE_LLC_MISS))
		return HIT(L3);
	if (events & CY_SPE_LLC_MISS)
		return MISS(L3);
	if (events & CY_SPE_L2_MISS)
		return MISS(L2);
	return events & CY_SPE_L1_MISS ? MISS(L1) : NO_LEVEL;
}

static uint64_t level_of_store(uint64_t events)
{
	if (events & CY_SPE_LLC_ACCESS)
		return events & CY_SPE_LLC_MISS ? MISS(L3) : HIT(L3);
	if (events & CY_SPE_L2_ACCESS)
		return events & CY_SPE_L2_MISS ? MISS(L2) : HIT(L2);
	if (events & CY_SPE_L1_ACCESS)
		return events & CY_SPE_L1_MISS ? MISS(L1) : HIT(L1);
	return NO_LEVEL;
}

static uint64_t access_of(const struct cy_spe_record *record, const struct cy_spe_sources *sources)
{
	if (record->class != CY_SPE_ACCESS)
		return PERF_MEM_S(OP, NA) | level_of_load(record->events);
	if (record->operation & CY_SPE_STORE)
		return PERF_MEM_S(OP, STORE) |
		       (sources->words ? NO_LEVEL | SNOOP(NA) : level_of_store(record->events));
	bool is_listed = cy_spe_has(record, CY_SPE_SOURCE) && record->source < sources->count;
	uint64_t level = is_listed ? sources->words[record->source] : 0;
	return PERF_MEM_S(OP, LOAD) | (level ?: level_of_load(record->events));
}

static uint64_t snoop_of(uint64_t events, const struct cy_spe_sources *sources)
{
	if (events & CY_SPE_SNOOPED)
		return events & CY_SPE_MODIFIED ? SNOOP(HITM) : SNOOP(HIT);
	return sources->reports_snoops ? SNOOP(NONE) : SNOOP(NA);
}

uint64_t cy_spe_data_src(const struct cy_spe_record *record, const struct cy_spe_sources *sources)
{
	if (record->class != CY_SPE_ACCESS && !cy_spe_extension(record->class, record->operation))
		return 0;
	uint64_t word = access_of(record, sources), events = record->events;
	if (!(word & SNOOP_BITS))
		word |= snoop_of(events, sources);
	if (events & CY_SPE_REMOTE)
		word |= REMOTE;
	if (events & (CY_SPE_TLB_ACCESS | CY_SPE_TLB_MISS))
		word |= PERF_MEM_S(TLB, WK) |
			(events & CY_SPE_TLB_MISS ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
	return word;
}
