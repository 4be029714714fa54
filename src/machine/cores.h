// The designs of core that the table of models names. Others reach them through a model.
#pragma once

#include "machine/models.h"

extern const struct cy_core cy_nehalem, cy_westmere, cy_sandy_bridge, cy_sandy_bridge_server,
	cy_ivy_bridge, cy_ivy_bridge_server, cy_haswell, cy_broadwell, cy_skylake,
	cy_knights_landing, cy_ice_lake, cy_golden_cove, cy_golden_cove_client, cy_redwood_cove,
	cy_redwood_cove_client, cy_lion_cove, cy_silvermont, cy_goldmont, cy_gracemont,
	cy_crestmont, cy_skymont, cy_other_intel, cy_zen, cy_zen2, cy_zen4, cy_zen5, cy_other_amd,
	cy_armv8, cy_other_core;
