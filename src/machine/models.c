#include "machine/models.h"

#include "machine/cores.h"

#define INTEL CY_VENDOR_INTEL, 6
#define AMD(family) CY_VENDOR_AMD, family
#define ARM CY_VENDOR_ARM, 0x41

// The first row that matches decides.
// clang-format off
const struct cy_model cy_models[] = {
	{ "Nehalem", "nehalem nehalemep nhm", INTEL, "1A 1E 1F", &cy_nhm_power,
	  &cy_nehalem, NULL, "nhm" },
	{ "Nehalem-EX", "nehalemex", INTEL, "2E", &cy_nhm_power, &cy_nehalem, NULL, "nhm_ex" },
	{ "Westmere", "westmere wsm", INTEL, "25", &cy_nhm_power, &cy_westmere, NULL, "wsm" },
	{ "Westmere-EP", "westmereep", INTEL, "2C", &cy_nhm_power, &cy_westmere, NULL, "wsm_dp" },
	{ "Westmere-EX", "westmereex", INTEL, "2F", &cy_nhm_power, &cy_westmere, NULL, "wsm_dp" },
	{ "Sandy Bridge", "sandybridge snb", INTEL, "2A", &cy_snb_power,
	  &cy_sandy_bridge, NULL, "snb" },
	{ "Sandy Bridge-EP", "sandybridgeep jaketown jkt", INTEL, "2D", &cy_jkt_power,
	  &cy_sandy_bridge_server, NULL, "snb_ep" },
	{ "Ivy Bridge", "ivybridge ivb", INTEL, "3A", &cy_snb_power, &cy_ivy_bridge, NULL, "ivb" },
	{ "Ivy Bridge-EP", "ivybridgeep ivytown ivt", INTEL, "3E", &cy_ivt_power,
	  &cy_ivy_bridge_server, NULL, "ivb_ep" },
	{ "Haswell", "haswell hsw", INTEL, "3C 46", &cy_hsw_power, &cy_haswell, NULL, "hsw" },
	{ "Haswell mobile", "haswellult", INTEL, "45", &cy_hsw_mobile_power,
	  &cy_haswell, NULL, "hsw" },
	{ "Haswell-EP", "haswellep haswellx hsx", INTEL, "3F", &cy_hsx_power,
	  &cy_haswell, NULL, "hsw_ep" },
	{ "Broadwell mobile", "broadwell bdw", INTEL, "3D", &cy_hsw_mobile_power,
	  &cy_broadwell, NULL, "bdw" },
	{ "Broadwell", "broadwellh", INTEL, "47", &cy_hsw_power, &cy_broadwell, NULL, "bdw" },
	{ "Broadwell-EP", "broadwellep broadwellx bdx", INTEL, "4F", &cy_bdx_power,
	  &cy_broadwell, NULL, "bdw_ep" },
	{ "Broadwell-DE", "broadwellde", INTEL, "56", &cy_bdx_power,
	  &cy_broadwell, NULL, "bdw_ep" },
	{ "Skylake", "skylake skl", INTEL, "5E 4E", &cy_skl_power, &cy_skylake, NULL, "skl" },
	{ "Kaby or Coffee Lake", "kabylake coffeelake kbl cfl", INTEL, "9E 8E", &cy_skl_power,
	  &cy_skylake, NULL, "skl" },
	{ "Comet Lake", "cometlake cml", INTEL, "A5 A6", &cy_skl_power, &cy_skylake, NULL, "skl" },
	{ "Cascade Lake", "cascadelake cascadelakex clx", INTEL, "55", &cy_skx_power,
	  &cy_skylake, NULL, "clx", 5 },
	{ "Skylake-SP", "skylakesp skylakex skx", INTEL, "55", &cy_skx_power,
	  &cy_skylake, NULL, "skx" },
	{ "Cannon Lake", "cannonlake cnl", INTEL, "66", &cy_cnl_power, &cy_other_intel },
	{ "Knights Landing", "knightslanding knl", INTEL, "57", &cy_knl_power,
	  &cy_knights_landing, NULL, "knl" },
	{ "Knights Mill", "knightsmill knm", INTEL, "85", &cy_knl_power,
	  &cy_knights_landing, NULL, "knm" },
	{ "Ice Lake", "icelake icl", INTEL, "7E 7D 9D", &cy_cnl_power, &cy_ice_lake, NULL, "icl" },
	{ "Tiger Lake", "tigerlake tgl", INTEL, "8C 8D", &cy_cnl_power, &cy_ice_lake, NULL, "icl" },
	{ "Rocket Lake", "rocketlake rkl", INTEL, "A7", &cy_cnl_power, &cy_ice_lake, NULL, "icl" },
	{ "Lakefield", "lakefield lkf", INTEL, "8A", &cy_cnl_power, &cy_other_intel },
	{ "Ice Lake-SP", "icelakesp icelakex icx", INTEL, "6A 6C", &cy_icx_power,
	  &cy_ice_lake, NULL, "icx" },
	{ "Sapphire Rapids", "sapphirerapids spr", INTEL, "8F", &cy_spr_power,
	  &cy_golden_cove, NULL, "spr" },
	{ "Emerald Rapids", "emeraldrapids emr", INTEL, "CF", &cy_spr_power,
	  &cy_golden_cove, NULL, "spr" },
	{ "Granite Rapids", "graniterapids gnr", INTEL, "AD AE", &cy_spr_power, &cy_redwood_cove },
	{ "Diamond Rapids", "diamondrapids dmr", CY_VENDOR_INTEL, 19, "1", &cy_dmr_power,
	  &cy_other_intel },
	{ "Alder Lake", "alderlake adl", INTEL, "97 9A", &cy_adl_power,
	  &cy_golden_cove_client, &cy_gracemont },
	{ "Alder Lake-N", "alderlaken", INTEL, "BE", &cy_adl_power, &cy_gracemont },
	{ "Raptor Lake", "raptorlake rpl", INTEL, "B7 BA BF D7", &cy_adl_power,
	  &cy_golden_cove_client, &cy_gracemont },
	{ "Meteor Lake", "meteorlake mtl", INTEL, "AA AC B5", &cy_adl_power,
	  &cy_redwood_cove_client, &cy_crestmont },
	{ "Arrow Lake", "arrowlake arl", INTEL, "C6 C5", &cy_adl_power,
	  &cy_lion_cove, &cy_skymont },
	{ "Lunar Lake", "lunarlake lnl", INTEL, "BD", &cy_lnl_power, &cy_lion_cove, &cy_skymont },
	{ "Panther Lake", "pantherlake ptl", INTEL, "CC D5", &cy_lnl_power,
	  &cy_lion_cove, &cy_skymont },
	{ "Nova Lake", "novalake nvl", CY_VENDOR_INTEL, 18, "1 3", &cy_lnl_power,
	  &cy_other_intel, &cy_other_intel },
	{ "Silvermont", "silvermont slm", INTEL, "37", &cy_slm_power, &cy_silvermont, NULL, "slm" },
	{ "Avoton", "avoton", INTEL, "4D", &cy_avn_power, &cy_silvermont, NULL, "slm" },
	{ "Airmont", "airmont", INTEL, "4C", &cy_amt_power, &cy_silvermont, NULL, "slm" },
	{ "Goldmont", "goldmont glm", INTEL, "5C", &cy_glm_power, &cy_goldmont, NULL, "glm" },
	{ "Goldmont Plus", "goldmontplus glp", INTEL, "7A", &cy_glm_power, &cy_goldmont },
	{ "Denverton", "denverton", INTEL, "5F", &cy_dnv_power, &cy_goldmont, NULL, "glm" },
	{ "Tremont", "tremont elkhartlake", INTEL, "96 9C", &cy_tmt_power,
	  &cy_goldmont, NULL, "tmt" },
	{ "Snow Ridge", "snowridge snr", INTEL, "86", &cy_snr_power, &cy_goldmont, NULL, "tmt" },
	{ "Sierra Forest", "sierraforest srf", INTEL, "AF", &cy_srf_power, &cy_crestmont },
	{ "Grand Ridge", "grandridge grr", INTEL, "B6", &cy_grr_power, &cy_crestmont },
	{ "Clearwater Forest", "clearwaterforest cwf", INTEL, "DD", &cy_srf_power, &cy_skymont },

	{ "Zen", "zen zen1 naples", AMD(23), "1 0-2F", &cy_zen_power,
	  &cy_zen, NULL, "amd64_fam17h_zen1" },
	{ "Zen 2", "zen2 rome", AMD(23), "31 30-FF", &cy_zen_power,
	  &cy_zen2, NULL, "amd64_fam17h_zen2" },
	{ "Zen 3", "zen3 milan", AMD(25), "1 0-F 20-5F", &cy_zen_power,
	  &cy_zen2, NULL, "amd64_fam19h_zen3" },
	{ "Zen 4", "zen4 genoa", AMD(25), "11 10-FF", &cy_zen_power,
	  &cy_zen4, NULL, "amd64_fam19h_zen4" },
	{ "Zen 5", "zen5 turin", AMD(26), "2 0-FF", &cy_zen_power, &cy_zen5 },
	{ "Hygon Dhyana", "dhyana", CY_VENDOR_HYGON, 24, "0-FF", &cy_zen_power, &cy_zen },

	{ "Cortex-A53", "cortexa53", ARM, "D03", &cy_plain_power, &cy_armv8 },
	{ "Cortex-A55", "cortexa55", ARM, "D05", &cy_plain_power, &cy_armv8 },
	{ "Cortex-A57", "cortexa57", ARM, "D07", &cy_plain_power, &cy_armv8 },
	{ "Cortex-A72", "cortexa72", ARM, "D08", &cy_plain_power, &cy_armv8 },
	{ "Cortex-A76", "cortexa76", ARM, "D0B", &cy_plain_power, &cy_armv8 },
	{ "Neoverse N1", "neoversen1", ARM, "D0C", &cy_plain_power, &cy_armv8, NULL, "arm_n1" },
	{ "Neoverse N2", "neoversen2", ARM, "D49", &cy_plain_power, &cy_armv8, NULL, "arm_n2" },
	{ "Neoverse V1", "neoversev1", ARM, "D40", &cy_plain_power, &cy_armv8 },
	{ "Neoverse V2", "neoversev2", ARM, "D4F", &cy_plain_power, &cy_armv8 },
	{ 0 },
};
// clang-format on

static const struct cy_model unknown_models[] = {
	[CY_VENDOR_UNKNOWN] = { "unknown", "", CY_VENDOR_UNKNOWN, 0, "", &cy_plain_power,
				&cy_other_core },
	[CY_VENDOR_INTEL] = { "unknown", "", CY_VENDOR_INTEL, 0, "", &cy_plain_power,
			      &cy_other_intel },
	[CY_VENDOR_AMD] = { "unknown", "", CY_VENDOR_AMD, 0, "", &cy_zen_power, &cy_other_amd },
	[CY_VENDOR_HYGON] = { "unknown", "", CY_VENDOR_HYGON, 0, "", &cy_zen_power, &cy_other_amd },
	[CY_VENDOR_ARM] = { "unknown", "", CY_VENDOR_ARM, 0, "", &cy_plain_power, &cy_other_core },
};

static bool lists_model(const char *models, unsigned model)
{
	struct cy_text rest = cy_text_of(models), word;
	uint64_t first, last;
	while (cy_text_take_word(&rest, &word) && cy_text_take_hex(&word, &first)) {
		if (!cy_text_take_prefix(&word, "-") || !cy_text_take_hex(&word, &last))
			last = first;
		if (first <= model && model <= last)
			return true;
	}
	return false;
}

const struct cy_model *cy_model_find(const struct cy_cpu_id *id)
{
	for (const struct cy_model *row = cy_models; row->name; row++)
		if (row->vendor == id->vendor && row->family == id->family &&
		    CY_MAX(id->stepping, 0) >= row->first_stepping &&
		    lists_model(row->models, id->model))
			return row;
	return &unknown_models[id->vendor];
}

const struct cy_core *cy_model_core(const struct cy_model *model, const char *pmu_name)
{
	bool small = strcmp(pmu_name, "cpu_atom") == 0 || strcmp(pmu_name, "cpu_lowpower") == 0;
	return small && model->small_core ? model->small_core : model->core;
}
