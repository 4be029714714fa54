#include "machine/power_traits.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

#define PACKAGE_C2_TO_C7 \
	(CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C3 | CY_HAS_PACKAGE_C6 | CY_HAS_PACKAGE_C7)
#define PACKAGE_C2_TO_C10 \
	(PACKAGE_C2_TO_C7 | CY_HAS_PACKAGE_C8 | CY_HAS_PACKAGE_C9 | CY_HAS_PACKAGE_C10)
#define CPU_ENERGY (CY_HAS_PACKAGE_ENERGY | CY_HAS_CORES_ENERGY)
#define SERVER_ENERGY (CY_HAS_PACKAGE_ENERGY | CY_HAS_DRAM_ENERGY | CY_HAS_THROTTLED_TIME)
#define CLIENT_ENERGY (SERVER_ENERGY | CY_HAS_CORES_ENERGY | CY_HAS_GFX_ENERGY)

#define NEHALEM_LIMITS "0 1 3 6 7 - - any"
#define SANDY_BRIDGE_LIMITS "0 2 6n 6r 7 7s - any"
#define HASWELL_LIMITS "0 2 3 6 7 7s 8 9 any"
#define SERVER_LIMITS "0 2 6n 6r - - - any"
#define ICE_LAKE_SERVER_LIMITS "0 2 6 6 - - - any"
#define SILVERMONT_LIMITS "0 1 - - 4 - 6 7 - - - - - - 6 7"
#define AIRMONT_LIMITS "any 1 2 - - - 6 7"
#define GOLDMONT_LIMITS "any 1 3 6 7 7s 8 9 10"

const struct cy_power_traits cy_nhm_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C3 | CY_HAS_PACKAGE_C6,
	.bus = CY_BUS_133,
	.limits = NEHALEM_LIMITS,
};

const struct cy_power_traits cy_snb_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C7 |
		    CPU_ENERGY | CY_HAS_GFX_ENERGY,
	.bus = CY_BUS_100,
	.limits = SANDY_BRIDGE_LIMITS,
};

const struct cy_power_traits cy_jkt_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C7 |
		    SERVER_ENERGY | CY_HAS_CORES_ENERGY,
	.bus = CY_BUS_100,
	.limits = SANDY_BRIDGE_LIMITS,
};

const struct cy_power_traits cy_ivt_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C7 |
		    SERVER_ENERGY | CY_HAS_CORES_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_16,
	.limits = SANDY_BRIDGE_LIMITS,
};

const struct cy_power_traits cy_hsw_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C7 |
		    CPU_ENERGY | CY_HAS_GFX_ENERGY,
	.bus = CY_BUS_100,
	.limits = HASWELL_LIMITS,
	.has_limit_reasons = true,
};

const struct cy_power_traits cy_hsw_mobile_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C10 |
		    CPU_ENERGY | CY_HAS_GFX_ENERGY,
	.bus = CY_BUS_100,
	.limits = HASWELL_LIMITS,
	.has_limit_reasons = true,
};

const struct cy_power_traits cy_hsx_power = {
	.features =
		CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C7 | SERVER_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_18,
	.dram_joules = 0x1p-16,
	.limits = HASWELL_LIMITS,
	.has_limit_reasons = true,
};

const struct cy_power_traits cy_bdx_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C3 |
		    CY_HAS_PACKAGE_C6 | SERVER_ENERGY,
	.bus = CY_BUS_100,
	.dram_joules = 0x1p-16,
	.limits = HASWELL_LIMITS,
	.converts_c_states = true,
};

const struct cy_power_traits cy_skl_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C10 |
		    CLIENT_ENERGY | CY_HAS_PLATFORM_ENERGY | CY_HAS_C0_COUNTERS,
	.bus = CY_BUS_100,
	.tsc_from_crystal = true,
	.crystal_khz = 24000,
	.limits = HASWELL_LIMITS,
};

const struct cy_power_traits cy_cnl_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C10 |
		    CLIENT_ENERGY | CY_HAS_PLATFORM_ENERGY | CY_HAS_C0_COUNTERS,
	.bus = CY_BUS_100,
	.tsc_from_crystal = true,
	.limits = HASWELL_LIMITS,
};

const struct cy_power_traits cy_adl_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | CY_HAS_PACKAGE_C2 |
		    CY_HAS_PACKAGE_C3 | CY_HAS_PACKAGE_C6 | CY_HAS_PACKAGE_C8 | CY_HAS_PACKAGE_C10 |
		    CLIENT_ENERGY | CY_HAS_PLATFORM_ENERGY | CY_HAS_C0_COUNTERS,
	.bus = CY_BUS_100,
	.tsc_from_crystal = true,
	.limits = HASWELL_LIMITS,
};

const struct cy_power_traits cy_lnl_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | CY_HAS_PACKAGE_C2 |
		    CY_HAS_PACKAGE_C6 | CY_HAS_PACKAGE_C10 | CLIENT_ENERGY |
		    CY_HAS_PLATFORM_ENERGY | CY_HAS_C0_COUNTERS,
	.bus = CY_BUS_100,
	.tsc_from_crystal = true,
	.limits = HASWELL_LIMITS,
};

const struct cy_power_traits cy_skx_power = {
	.features = CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C6 | SERVER_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.dram_joules = 0x1p-16,
	.limits = SERVER_LIMITS,
	.converts_c_states = true,
};

const struct cy_power_traits cy_icx_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C6 |
		    SERVER_ENERGY | CY_HAS_PLATFORM_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.dram_joules = 0x1p-16,
	.limits = ICE_LAKE_SERVER_LIMITS,
	.has_prewake = true,
};

const struct cy_power_traits cy_spr_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C6 |
		    SERVER_ENERGY | CY_HAS_PLATFORM_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.platform_joules = 1,
	.limits = SERVER_LIMITS,
	.has_prewake = true,
};

const struct cy_power_traits cy_dmr_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_MODULE_C6 | CY_HAS_PACKAGE_C2 |
		    CY_HAS_PACKAGE_C6,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.limits = SERVER_LIMITS,
};

const struct cy_power_traits cy_srf_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_MODULE_C6 | CY_HAS_PACKAGE_C2 |
		    CY_HAS_PACKAGE_C6 | SERVER_ENERGY | CY_HAS_PLATFORM_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.limits = SERVER_LIMITS,
};

const struct cy_power_traits cy_grr_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_MODULE_C6 | SERVER_ENERGY |
		    CY_HAS_PLATFORM_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.limits = SERVER_LIMITS,
};

const struct cy_power_traits cy_knl_power = {
	.features = CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C3 | CY_HAS_PACKAGE_C6 | SERVER_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_KNIGHTS,
	.clock_multiplier = 1024,
	.dram_joules = 0x1p-16,
	.core_c6_register = 0x3ff,
	.limits = SERVER_LIMITS,
};

const struct cy_power_traits cy_slm_power = {
	.features =
		CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_MODULE_C6 | CY_HAS_PACKAGE_C6 | CPU_ENERGY,
	.bus = CY_BUS_SILVERMONT,
	.turbo = CY_TURBO_ATOM,
	.energy_in_microjoules = true,
	.usual_tdp = 30,
	.package_c6_register = 0x3fa,
	.limits = SILVERMONT_LIMITS,
};

const struct cy_power_traits cy_avn_power = {
	.features = CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C3 | CY_HAS_PACKAGE_C6 | CPU_ENERGY,
	.bus = CY_BUS_SILVERMONT,
	.usual_tdp = 30,
	.limits = SILVERMONT_LIMITS,
};

const struct cy_power_traits cy_amt_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C6,
	.bus = CY_BUS_AIRMONT,
	.package_c6_register = 0x3fa,
	.limits = AIRMONT_LIMITS,
};

const struct cy_power_traits cy_glm_power = {
	.features = CY_HAS_CORE_C3 | CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C10 |
		    CY_HAS_PACKAGE_ENERGY,
	.bus = CY_BUS_100,
	.crystal_khz = 19200,
	.limits = GOLDMONT_LIMITS,
};

const struct cy_power_traits cy_dnv_power = {
	.features = CY_HAS_CORE_C1 | CY_HAS_CORE_C6 | CY_HAS_PACKAGE_C2 | CY_HAS_PACKAGE_C6 |
		    SERVER_ENERGY | CY_HAS_CORES_ENERGY,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.crystal_khz = 25000,
	.limits = GOLDMONT_LIMITS,
};

const struct cy_power_traits cy_tmt_power = {
	.features = CY_HAS_CORE_C6 | CY_HAS_CORE_C7 | PACKAGE_C2_TO_C10 | CLIENT_ENERGY,
	.bus = CY_BUS_100,
	.tsc_from_crystal = true,
	.limits = GOLDMONT_LIMITS,
};

const struct cy_power_traits cy_snr_power = {
	.features = CY_HAS_CORE_C6 | CY_HAS_PACKAGE_ENERGY | CY_HAS_THROTTLED_TIME,
	.bus = CY_BUS_100,
	.turbo = CY_TURBO_GROUPS,
	.limits = GOLDMONT_LIMITS,
};

const struct cy_power_traits cy_zen_power = {
	.features = CY_HAS_AMD_ENERGY,
	.usual_tdp = 280,
};

const struct cy_power_traits cy_plain_power = { 0 };

struct cy_package_limit cy_package_limit(const struct cy_power_traits *traits, uint64_t msr_0xe2)
{
	struct cy_package_limit limit = { "-", UINT_MAX };
	struct cy_text rest = cy_text_of(traits->limits ? traits->limits : ""), word;
	for (uint64_t value = 0; cy_text_take_word(&rest, &word); value++) {
		if (value != cy_bits(msr_0xe2, 0, 4))
			continue;
		uint64_t deepest;
		snprintf(limit.name, sizeof(limit.name), "%.*s", CY_TEXT_ARGS(word));
		if (cy_text_take_decimal(&word, &deepest))
			limit.deepest = (unsigned)deepest;
	}
	return limit;
}

struct cy_rapl_units cy_rapl_units(const struct cy_power_traits *traits, uint64_t value)
{
	double energy = (double)CY_BIT(cy_bits(value, 8, 5));
	return (struct cy_rapl_units){
		.watts = 1 / (double)CY_BIT(cy_bits(value, 0, 4)),
		.joules = traits->energy_in_microjoules ? energy / 1e6 : 1 / energy,
		.seconds = 1 / (double)CY_BIT(cy_bits(value, 16, 4) ?: 10),
	};
}
