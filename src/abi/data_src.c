#include "abi/data_src.h"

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

static const char *const level_numbers[LEVEL_NOT_AVAILABLE] = {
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

static void write_numbered_level(struct cy_out *out, uint64_t data_src, uint64_t number)
{
	unsigned distance = (unsigned)cy_bits(data_src, HOPS_AT, 3);
	if (data_src & CY_BIT(REMOTE_AT))
		cy_out_string(out, "Remote ");
	if (distance >= CY_COUNT(hops))
		cy_out_printf(out, "unknown hops %u ", distance);
	else if (distance)
		cy_out_printf(out, "%s ", hops[distance]);
	cy_out_string(out, level_numbers[number]);
}

void cy_data_src_write_level(struct cy_out *out, uint64_t data_src)
{
	uint64_t mask = cy_bits(data_src, LEVEL_MASK_AT, CY_COUNT(level_places));
	uint64_t number = cy_bits(data_src, LEVEL_NUMBER_AT, 4);
	bool numbered = number && number != LEVEL_NOT_AVAILABLE;
	if (numbered)
		write_numbered_level(out, data_src, number);
	else
		write_mask(out, mask, level_places, CY_COUNT(level_places), " or ");
	bool has_place = numbered || mask & ~(uint64_t)(NOT_AVAILABLE | HIT | MISS);
	if (has_place && mask & (HIT | MISS))
		cy_out_string(out, mask & HIT ? " hit" : " miss");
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
