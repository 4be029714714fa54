// The configuration lines that explain a register. Their wording is turbostat's, oddities included,
// because scripts search for it.
#pragma once

#include "base/out.h"
#include "power/description.h"

// Other lines come between these groups.
enum cy_register_group {
	CY_REGISTERS_FEATURES,
	CY_REGISTERS_RATIOS,
	CY_REGISTERS_FREQUENCY_CONTROL,
	CY_REGISTERS_IDLE_CONTROL,
	CY_REGISTERS_IDLE_LATENCY,
	CY_REGISTERS_POWER,
	CY_REGISTERS_TEMPERATURE,
	CY_REGISTERS_PREFETCH,
};

void cy_render_power_registers(struct cy_out *out, const struct cy_power_description *description,
			       enum cy_register_group group);
// How long the package's energy register takes to wrap at the thermal design power.
void cy_render_energy_range(struct cy_out *out, const struct cy_power_description *description);
