// What firmware and kernel have been told about frequency, idle and power: the registers and files
// behind the lines that precede the table. They are kept raw in the description, so a capture holds
// them, and render/power_configuration.h explains them.
#pragma once

#include "power/meter.h"

// Fills the registers and texts of the meter's description. What cannot be read is left out, so
// only a lack of memory fails. Call it before describing the machine to a capture, even if quiet.
struct cy_error *cy_power_read_configuration(struct cy_power_meter *meter);

// False, or null, for what was not read.
bool cy_power_find_register(const struct cy_power_description *description, int cpu,
			    uint32_t address, uint64_t *ret);
const char *cy_power_find_text(const struct cy_power_description *description, const char *name);
