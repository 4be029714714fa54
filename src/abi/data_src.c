#include "abi/data_src.h"

#include <linux/perf_event.h>

enum {
	OP_AT = 0,
	LEVEL_MASK_AT = 5,
	SNOOP_AT = 19,
	LOCK_AT = 24,
	TLB_AT = 26,
	LEVEL_NUMBER_AT = 33,
	REMOTE_AT = 37,
	SNOOPX_AT = 38,
	BLOCKED_AT = 40,
	HOPS_AT = 43,
	REGION_AT = 46,
	LEVEL_NOT_AVAILABLE = 15,
};

// The level's and the TLB's masks both start with these three bits.
enum {
	NOT_AVAILABLE = 1,
	HIT = 2,
	MISS = 4
};

// Tables of masks are indexed by bit, the others by value.
static const char *const ops[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
static const char *const tlbs[] = { "N/A", [3] = "L1", "L2", "Walker", "Fault" };
static const char *const blockers[] = { [1] = "Data", "Addr" };

static const char *const level_places[] = {
	[3] = "L1",
	"LFB/MAB",
	"L2",
	"L3",
	"Local RAM",
	"Remote RAM (1 hop)",
	"Remote RAM (2 hops)",
	"Remote Cache (1 hop)",
	"Remote Cache (2 hops)",
	"I/O",
	"Uncached",
};

static const char *const level_numbers[CY_MEMORY_LEVELS] = {
	[1] = "L1",	     "L2",	"L3",	    "L4",   "L2 MHB",
	"Memory-side Cache", "L0",	"Uncached", "CXL",  "I/O",
	"Any cache",	     "LFB/MAB", "RAM",	    "PMEM",
};

static const char *const hops[] = {
	[1] = "core, same node",
	"node, same socket",
	"socket, same board",
	"board",
};

static const char *const regions[] = {
	"N/A",
	[2] = "Local shared cache",
	"Local unshared cache",
	"Other I/O unit",
	"Other shared cache",
	"Other unshared cache",
	"MMIO",
	"Memory region 0",
	"Memory region 1",
	"Memory region 2",
	"Memory region 3",
	"Memory region 4",
	"Memory region 5",
	"Memory region 6",
	"Memory region 7",
};

#define FIELD(at, width, value) (CY_BIT(width) - 1) << (at), (uint64_t)(value) << (at)
#define HAS(at, bits) (uint64_t)(bits) << (at), (uint64_t)(bits) << (at)
#define LEVEL(number) FIELD(LEVEL_NUMBER_AT, 4, number)
#define SNOOP(name) FIELD(SNOOP_AT, 5, PERF_MEM_SNOOP_##name)
#define TLB_HIT(levels) FIELD(TLB_AT, 7, HIT | (levels))

const struct cy_breakdown cy_breakdowns[CY_BREAKDOWNS] = {
	{ "op",
	  "Mem Op",
	  {
		  { "Load", FIELD(OP_AT + 1, 2, 1) },
		  { "Store", FIELD(OP_AT + 1, 2, 2) },
		  { "Ld+St", FIELD(OP_AT + 1, 2, 3) },
		  { "Pfetch", HAS(OP_AT, PERF_MEM_OP_PFETCH) },
		  { "Exec", HAS(OP_AT, PERF_MEM_OP_EXEC) },
		  { "Other" },
	  } },
	{ "cache",
	  "Cache",
	  {
		  { "L0", LEVEL(7) },
		  { "L1", LEVEL(1) },
		  { "L2", LEVEL(2) },
		  { "L3", LEVEL(3) },
		  { "L4", LEVEL(4) },
		  { "L1-buf", LEVEL(12) },
		  { "L2-buf", LEVEL(5) },
		  { "Other" },
	  } },
	{ "memory",
	  "Memory",
	  {
		  { "RAM", LEVEL(13) },
		  { "MSC", LEVEL(6) },
		  { "Uncach", LEVEL(8) },
		  { "CXL", LEVEL(9) },
		  { "IO", LEVEL(10) },
		  { "PMEM", LEVEL(14) },
		  { "Other" },
	  } },
	{ "snoop",
	  "Snoop",
	  {
		  { "Hit", SNOOP(HIT) },
		  { "HitM", SNOOP(HITM) },
		  { "Miss", SNOOP(MISS) },
		  { "Other" },
	  } },
	{ "dtlb",
	  "D-TLB",
	  {
		  { "L1-Hit", TLB_HIT(PERF_MEM_TLB_L1) },
		  { "L2-Hit", TLB_HIT(PERF_MEM_TLB_L2) },
		  { "L?-Hit", TLB_HIT(PERF_MEM_TLB_L1 | PERF_MEM_TLB_L2) },
		  { "Miss", HAS(TLB_AT, MISS) },
		  { "Other" },
	  } },
};

// Writes the names of the set bits that have one, or "N/A".
static void write_mask(struct cy_out *out, uint64_t mask, const char *const *names, size_t count,
		       const char *separator)
{
	bool any = false;
	for (size_t bit = 0; bit < count; bit++) {
		if (!names[bit] || !(mask & CY_BIT(bit)))
			continue;
		cy_out_string(out, any ? separator : "");
		cy_out_string(out, names[bit]);
		any = true;
	}
	if (!any)
		cy_out_string(out, "N/A");
}

void cy_data_src_write_op(struct cy_out *out, uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, OP_AT, CY_COUNT(ops));
	cy_out_string(out, mask ? ops[__builtin_ctzll(mask)] : "No");
}

static void write_numbered_level(struct cy_out *out, uint64_t data_src, unsigned number,
				 const char *name)
{
	unsigned distance = (unsigned)cy_bits(data_src, HOPS_AT, 3);
	if (data_src & CY_BIT(REMOTE_AT))
		cy_out_string(out, "Remote ");
	if (distance >= CY_COUNT(hops))
		cy_out_printf(out, "unknown hops %u ", distance);
	else if (distance)
		cy_out_printf(out, "%s ", hops[distance]);
	if (name)
		cy_out_string(out, name);
	else
		cy_out_printf(out, "Unknown level %u", number);
}

void cy_data_src_write_level_by(struct cy_out *out, uint64_t data_src,
				const char *const names[CY_MEMORY_LEVELS])
{
	uint64_t mask = cy_bits(data_src, LEVEL_MASK_AT, CY_COUNT(level_places));
	unsigned number = (unsigned)cy_bits(data_src, LEVEL_NUMBER_AT, 4);
	bool numbered = number && number != LEVEL_NOT_AVAILABLE;
	if (numbered)
		write_numbered_level(out, data_src, number, names[number]);
	else
		write_mask(out, mask, level_places, CY_COUNT(level_places), " or ");
	bool has_place = numbered || mask & ~(uint64_t)(NOT_AVAILABLE | HIT | MISS);
	if (has_place && mask & (HIT | MISS))
		cy_out_string(out, mask & HIT ? " hit" : " miss");
}

void cy_data_src_write_level(struct cy_out *out, uint64_t data_src)
{
	cy_data_src_write_level_by(out, data_src, level_numbers);
}

void cy_data_src_write_region(struct cy_out *out, uint64_t data_src)
{
	unsigned number = (unsigned)cy_bits(data_src, REGION_AT, 5);
	if (number < CY_COUNT(regions) && regions[number])
		cy_out_string(out, regions[number]);
	else
		cy_out_printf(out, "Unknown region %u", number);
}

void cy_data_src_write_snoop(struct cy_out *out, uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, SNOOP_AT, 5) | cy_bits(data_src, SNOOPX_AT, 2) << 5;
	write_mask(out, mask, snoops, CY_COUNT(snoops), " or ");
}

void cy_data_src_write_lock(struct cy_out *out, uint64_t data_src)
{
	static const char *const states[] = { "No", "N/A", "Yes", "N/A" };
	cy_out_string(out, states[cy_bits(data_src, LOCK_AT, 2)]);
}

void cy_data_src_write_tlb(struct cy_out *out, uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, TLB_AT, CY_COUNT(tlbs));
	write_mask(out, mask, tlbs, CY_COUNT(tlbs), " or ");
	if (mask & HIT)
		cy_out_string(out, " hit");
	if (mask & MISS)
		cy_out_string(out, " miss");
}

void cy_data_src_write_blocked(struct cy_out *out, uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, BLOCKED_AT, CY_COUNT(blockers));
	cy_out_char(out, ' ');
	write_mask(out, mask & NOT_AVAILABLE ? 0 : mask, blockers, CY_COUNT(blockers), " ");
}
