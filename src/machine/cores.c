// What each design of core offers, and how the kernel encodes the generic events for it.
#include "machine/cores.h"

#include <linux/perf_event.h>

// The first row that matches decides. A zeroed row ends a table.
struct cy_generic_code {
	uint32_t type;
	uint32_t config;
	struct cy_raw_code raw;
};

#define HARDWARE(name, code)                              \
	{                                                 \
		PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, \
		{                                         \
			code                              \
		}                                         \
	}
#define CACHE(cache, operation, result, ...)                                                    \
	{                                                                                       \
		PERF_TYPE_HW_CACHE,                                                             \
			PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				PERF_COUNT_HW_CACHE_RESULT_##result << 16,                      \
		{                                                                               \
			__VA_ARGS__                                                             \
		}                                                                               \
	}

#define INTEL_EVENTS(ref_cycles)                                                        \
	HARDWARE(CPU_CYCLES, 0x003c), HARDWARE(INSTRUCTIONS, 0x00c0),                   \
		HARDWARE(CACHE_REFERENCES, 0x4f2e), HARDWARE(CACHE_MISSES, 0x412e),     \
		HARDWARE(BRANCH_INSTRUCTIONS, 0x00c4), HARDWARE(BRANCH_MISSES, 0x00c5), \
		HARDWARE(BUS_CYCLES, 0x013c), HARDWARE(REF_CPU_CYCLES, ref_cycles),     \
		CACHE(BPU, READ, ACCESS, 0x00c4), CACHE(BPU, READ, MISS, 0x00c5)

#define INTEL_LOADS_AND_STORES                                               \
	CACHE(L1D, READ, ACCESS, 0x81d0), CACHE(DTLB, READ, ACCESS, 0x81d0), \
		CACHE(L1D, WRITE, ACCESS, 0x82d0), CACHE(DTLB, WRITE, ACCESS, 0x82d0)

#define SKYLAKE_MISSES                                                             \
	CACHE(L1D, READ, MISS, 0x0151), CACHE(L1I, READ, MISS, 0x0283),            \
		CACHE(DTLB, READ, MISS, 0x0e08), CACHE(DTLB, WRITE, MISS, 0x0e49), \
		CACHE(ITLB, READ, MISS, 0x0e85)

#define ICE_LAKE_LAST_LEVEL(code)                                                          \
	CACHE(LL, READ, ACCESS, code, 0x10001), CACHE(LL, READ, MISS, code, 0x3fbfc00001), \
		CACHE(LL, WRITE, ACCESS, code, 0x3f3ffc0002),                              \
		CACHE(LL, WRITE, MISS, code, 0x3f3fc00002)

static const struct cy_generic_code intel_events[] = { INTEL_EVENTS(0x0300), { 0 } };

static const struct cy_generic_code haswell_events[] = {
	INTEL_EVENTS(0x0300),
	INTEL_LOADS_AND_STORES,
	CACHE(L1D, READ, MISS, 0x0151),
	{ 0 },
};

static const struct cy_generic_code skylake_events[] = {
	INTEL_EVENTS(0x0300),
	INTEL_LOADS_AND_STORES,
	SKYLAKE_MISSES,
	CACHE(LL, READ, ACCESS, 0x01b7, 0x3fc0010001),
	CACHE(LL, READ, MISS, 0x01b7, 0x3ffc020001),
	CACHE(LL, WRITE, ACCESS, 0x01b7, 0x3fc0010002),
	CACHE(LL, WRITE, MISS, 0x01b7, 0x3ffc020002),
	{ 0 },
};

static const struct cy_generic_code ice_lake_events[] = {
	INTEL_EVENTS(0x0300),
	INTEL_LOADS_AND_STORES,
	SKYLAKE_MISSES,
	ICE_LAKE_LAST_LEVEL(0x01b7),
	{ 0 },
};

static const struct cy_generic_code golden_cove_events[] = {
	INTEL_EVENTS(0x013c),
	INTEL_LOADS_AND_STORES,
	CACHE(L1D, READ, MISS, 0xe124),
	CACHE(L1I, READ, MISS, 0xe424),
	CACHE(DTLB, READ, MISS, 0x0e12),
	CACHE(DTLB, WRITE, MISS, 0x0e13),
	CACHE(ITLB, READ, MISS, 0x0e11),
	ICE_LAKE_LAST_LEVEL(0x012a),
	{ 0 },
};

static const struct cy_generic_code gracemont_events[] = { INTEL_EVENTS(0x013c), { 0 } };

#define AMD_EVENTS                                                    \
	HARDWARE(CPU_CYCLES, 0x0076), HARDWARE(INSTRUCTIONS, 0x00c0), \
		HARDWARE(BRANCH_INSTRUCTIONS, 0x00c2), HARDWARE(BRANCH_MISSES, 0x00c3)

static const struct cy_generic_code amd_events[] = { AMD_EVENTS, { 0 } };

static const struct cy_generic_code zen2_events[] = {
	AMD_EVENTS,
	HARDWARE(CACHE_REFERENCES, 0xff60),
	HARDWARE(CACHE_MISSES, 0x0964),
	{ 0 },
};

static const struct cy_generic_code arm_events[] = {
	HARDWARE(CPU_CYCLES, 0x11),
	HARDWARE(INSTRUCTIONS, 0x08),
	{ 0 },
};

enum {
	NEHALEM_TERMS = CY_TERMS_INTEL | CY_TERMS_ANY | CY_TERMS_LDLAT,
	HASWELL_TERMS = NEHALEM_TERMS | CY_TERMS_TSX,
	SKYLAKE_TERMS = HASWELL_TERMS | CY_TERMS_FRONTEND,
	ICE_LAKE_TERMS = SKYLAKE_TERMS & ~CY_TERMS_ANY,
	ALDER_LAKE_TERMS = ICE_LAKE_TERMS & ~CY_TERMS_TSX,
	ATOM_TERMS = CY_TERMS_INTEL | CY_TERMS_LDLAT,
};

#define B7_BB(valid)                  \
	{                             \
		{ 0x01b7, valid },    \
		{                     \
			0x01bb, valid \
		}                     \
	}
#define B7_B7(first, second)           \
	{                              \
		{ 0x01b7, first },     \
		{                      \
			0x02b7, second \
		}                      \
	}
#define X2A_2B(valid)                 \
	{                             \
		{ 0x012a, valid },    \
		{                     \
			0x012b, valid \
		}                     \
	}

// The five numbers in a row: general counters with and without SMT, fixed ones, top-down fractions
// and the highest precision. The sixth is the width of the pipeline.
// clang-format off
const struct cy_core
cy_nehalem = { "Nehalem", CY_UARCH_NEHALEM, NEHALEM_TERMS,
	4, 4, 3, 0, 2, 4, { { 0x01b7, 0xffff } }, intel_events },
cy_westmere = { "Westmere", CY_UARCH_WESTMERE, NEHALEM_TERMS,
	4, 4, 3, 0, 2, 4, B7_BB(0xffff), intel_events },
cy_sandy_bridge = { "Sandy Bridge", CY_UARCH_SANDY_BRIDGE, NEHALEM_TERMS,
	4, 8, 3, 0, 2, 4, B7_BB(0x3f807f8fff), intel_events },
cy_sandy_bridge_server = { "Sandy Bridge", CY_UARCH_SANDY_BRIDGE, NEHALEM_TERMS,
	4, 8, 3, 0, 2, 4, B7_BB(0x3fffff8fff), intel_events },
cy_ivy_bridge = { "Ivy Bridge", CY_UARCH_IVY_BRIDGE, NEHALEM_TERMS,
	4, 8, 3, 0, 3, 4, B7_BB(0x3f807f8fff), intel_events },
cy_ivy_bridge_server = { "Ivy Bridge", CY_UARCH_IVY_BRIDGE, NEHALEM_TERMS,
	4, 8, 3, 0, 3, 4, B7_BB(0x3fffff8fff), intel_events },
cy_haswell = { "Haswell", CY_UARCH_HASWELL, HASWELL_TERMS,
	4, 8, 3, 0, 3, 4, B7_BB(0x3fffff8fff), haswell_events },
cy_broadwell = { "Broadwell", CY_UARCH_BROADWELL, HASWELL_TERMS,
	4, 8, 3, 0, 3, 4, B7_BB(0x3fffff8fff), haswell_events },
cy_skylake = { "Skylake", CY_UARCH_SKYLAKE, SKYLAKE_TERMS,
	4, 8, 3, 0, 3, 4, B7_BB(0x3fffff8fff), skylake_events },
cy_knights_landing = { "Knights Landing", CY_UARCH_KNIGHTS_LANDING, CY_TERMS_INTEL | CY_TERMS_ANY,
	2, 2, 3, 0, 2, 2, B7_B7(0x799ffbb6e7, 0x399ffbffe7), intel_events },
cy_ice_lake = { "Ice Lake", CY_UARCH_ICE_LAKE, ICE_LAKE_TERMS,
	8, 8, 4, 4, 3, 5, B7_BB(0x3fffffbfff), ice_lake_events },
cy_golden_cove = { "Golden Cove", CY_UARCH_GOLDEN_COVE, ICE_LAKE_TERMS,
	8, 8, 4, 8, 3, 6, X2A_2B(0x3fffffffff), golden_cove_events, 0xff24, 0xdf24 },
cy_golden_cove_client = { "Golden Cove", CY_UARCH_GOLDEN_COVE, ALDER_LAKE_TERMS,
	8, 8, 4, 8, 3, 6, X2A_2B(0x3fffffffff), golden_cove_events, 0xff24, 0xdf24 },
cy_redwood_cove = { "Redwood Cove", CY_UARCH_REDWOOD_COVE, ICE_LAKE_TERMS,
	8, 8, 4, 8, 3, 6, X2A_2B(0x3fffffffff), golden_cove_events, 0xff24, 0xdf24 },
cy_redwood_cove_client = { "Redwood Cove", CY_UARCH_REDWOOD_COVE, ALDER_LAKE_TERMS,
	8, 8, 4, 8, 3, 6, X2A_2B(0x3fffffffff), golden_cove_events, 0xff24, 0xdf24 },
cy_lion_cove = { "Lion Cove", CY_UARCH_INTEL, ALDER_LAKE_TERMS | CY_TERMS_V6,
	10, 10, 4, 8, 3, 8, X2A_2B(UINT64_MAX), gracemont_events },
cy_silvermont = { "Silvermont", CY_UARCH_INTEL, CY_TERMS_INTEL | CY_TERMS_ANY,
	2, 2, 3, 0, 2, 2, B7_B7(UINT64_MAX, UINT64_MAX), intel_events },
cy_goldmont = { "Goldmont or Tremont", CY_UARCH_INTEL, CY_TERMS_INTEL,
	4, 4, 3, 0, 3, 0, B7_B7(UINT64_MAX, UINT64_MAX), intel_events },
cy_gracemont = { "Gracemont", CY_UARCH_GRACEMONT, ATOM_TERMS,
	6, 6, 3, 0, 3, 5, B7_B7(0x3fffffffff, 0x3fffffffff), gracemont_events, 0x0024, 0x0224 },
cy_crestmont = { "Crestmont", CY_UARCH_INTEL, ATOM_TERMS,
	8, 8, 3, 0, 3, 6, B7_B7(UINT64_MAX, UINT64_MAX), gracemont_events, 0x0024, 0x0224 },
cy_skymont = { "Skymont", CY_UARCH_INTEL, ATOM_TERMS | CY_TERMS_V6,
	8, 8, 3, 0, 3, 8, B7_B7(UINT64_MAX, UINT64_MAX), gracemont_events },
cy_other_intel = { "unknown", CY_UARCH_INTEL, CY_TERMS_INTEL,
	0, 0, 3, 0, 3, 0, { { 0 } }, intel_events },
cy_zen = { "Zen", CY_UARCH_ZEN, CY_TERMS_AMD, 6, 6, 0, 0, 2, 0, { { 0 } }, amd_events },
cy_zen2 = { "Zen 2 or 3", CY_UARCH_ZEN, CY_TERMS_AMD, 6, 6, 0, 0, 2, 0, { { 0 } }, zen2_events },
cy_zen4 = { "Zen 4", CY_UARCH_ZEN, CY_TERMS_AMD, 6, 6, 0, 0, 2, 6, { { 0 } }, zen2_events },
cy_zen5 = { "Zen 5", CY_UARCH_ZEN, CY_TERMS_AMD, 6, 6, 0, 0, 2, 8, { { 0 } }, zen2_events },
cy_other_amd = { "unknown", CY_UARCH_OTHER, CY_TERMS_AMD, 0, 0, 0, 0, 2, 0, { { 0 } }, amd_events },
cy_armv8 = { "Armv8", CY_UARCH_ARM, 0, 6, 6, 1, 0, 3, 0, { { 0 } }, arm_events },
cy_other_core = { "unknown", CY_UARCH_OTHER, 0, 0, 0, 0, 0, 3 };
// clang-format on

int cy_core_offcore_index(const struct cy_core *core, uint64_t config)
{
	for (int i = 0; i < (int)CY_COUNT(core->offcore); i++)
		if (core->offcore[i].code && core->offcore[i].code == (uint16_t)config)
			return i;
	return -1;
}

bool cy_core_generic_code(const struct cy_core *core, uint32_t type, uint64_t config,
			  struct cy_raw_code *ret)
{
	for (const struct cy_generic_code *row = core->generic; row && row->raw.config; row++)
		if (row->type == type && row->config == (uint32_t)config) {
			*ret = row->raw;
			return true;
		}
	return false;
}
