// What a model of processor offers for measuring frequency, idle states and power, and its quirks.
// Several models share one set of traits. Others reach them through the table of models.
#pragma once

#include "base/macros.h"

enum cy_power_feature {
	CY_HAS_CORE_C1 = 1 << 0, // a counter; elsewhere C1 is what the other states leave
	CY_HAS_CORE_C3 = 1 << 1,
	CY_HAS_CORE_C6 = 1 << 2,
	CY_HAS_CORE_C7 = 1 << 3,
	CY_HAS_MODULE_C6 = 1 << 4,
	CY_HAS_PACKAGE_C2 = 1 << 5,
	CY_HAS_PACKAGE_C3 = 1 << 6,
	CY_HAS_PACKAGE_C6 = 1 << 7,
	CY_HAS_PACKAGE_C7 = 1 << 8,
	CY_HAS_PACKAGE_C8 = 1 << 9,
	CY_HAS_PACKAGE_C9 = 1 << 10,
	CY_HAS_PACKAGE_C10 = 1 << 11,
	CY_HAS_C0_COUNTERS = 1 << 12,
	CY_HAS_PACKAGE_ENERGY = 1 << 13,
	CY_HAS_CORES_ENERGY = 1 << 14,
	CY_HAS_GFX_ENERGY = 1 << 15,
	CY_HAS_DRAM_ENERGY = 1 << 16,
	CY_HAS_PLATFORM_ENERGY = 1 << 17,
	CY_HAS_THROTTLED_TIME = 1 << 18,
	CY_HAS_AMD_ENERGY = 1 << 19, // of the package and of each core, in AMD's registers
};

enum cy_bus_clock {
	CY_BUS_UNKNOWN, // and so are the ratios and the other registers of Intel's since Nehalem
	CY_BUS_100,
	CY_BUS_133,
	CY_BUS_SILVERMONT, // chosen by MSR 0xcd
	CY_BUS_AIRMONT,
};

// The layout of the turbo ratios.
enum cy_turbo_layout {
	CY_TURBO_PLAIN,	  // 0x1ad has a byte for each of 1 to 8 active cores
	CY_TURBO_16,	  // 0x1ae goes on
	CY_TURBO_18,	  // and so does 0x1af
	CY_TURBO_GROUPS,  // 0x1ae has the count of cores for each byte of 0x1ad
	CY_TURBO_ATOM,	  // 0x66a and 0x66c
	CY_TURBO_KNIGHTS, // 0x1ad holds differences
};

struct cy_power_traits {
	unsigned features; // of enum cy_power_feature
	enum cy_bus_clock bus;
	enum cy_turbo_layout turbo;
	// The deepest package state for each value of MSR 0xe2, bits 3:0, with blanks between
	// them: "6n", "any" for no limit, "-" if reserved. Null if unknown.
	const char *limits;
	unsigned clock_multiplier;  // APERF and MPERF step once in so many clocks; 0 means 1
	unsigned crystal_khz;	    // where CPUID 0x15 does not say
	bool tsc_from_crystal;	    // so it is a little off the base frequency
	bool energy_in_microjoules; // the unit is 2^n microjoules, not 2^-n joules
	double dram_joules, platform_joules; // units that hold whatever the register says, or 0
	unsigned usual_tdp;		     // watts, where no register says; 0 means 135
	uint32_t core_c6_register, package_c6_register; // where they are not the usual ones
	// What only the configuration lines tell:
	bool has_limit_reasons; // from Skylake on, their addresses are last branch records
	bool has_prewake;	// bit 30 of MSR 0x1fc
	bool converts_c_states; // bit 16 of MSR 0xe2
};

// Named for the first model that had them. The plain ones promise only what CPUID tells.
extern const struct cy_power_traits cy_nhm_power, cy_snb_power, cy_jkt_power, cy_ivt_power,
	cy_hsw_power, cy_hsw_mobile_power, cy_hsx_power, cy_bdx_power, cy_skl_power, cy_cnl_power,
	cy_adl_power, cy_lnl_power, cy_skx_power, cy_icx_power, cy_spr_power, cy_dmr_power,
	cy_srf_power, cy_grr_power, cy_knl_power, cy_slm_power, cy_avn_power, cy_amt_power,
	cy_glm_power, cy_dnv_power, cy_tmt_power, cy_snr_power, cy_zen_power, cy_plain_power;

// What a limit from `limits` is called, and the number of the deepest state that it allows.
struct cy_package_limit {
	char name[8];
	unsigned deepest; // UINT_MAX for no limit, or one that is not known
};

struct cy_package_limit cy_package_limit(const struct cy_power_traits *traits, uint64_t msr_0xe2);

struct cy_rapl_units {
	double watts, joules, seconds;
};

// From MSR 0x606, or AMD's like it. DRAM and the platform may have units of their own.
struct cy_rapl_units cy_rapl_units(const struct cy_power_traits *traits, uint64_t value);
