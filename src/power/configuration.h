// What firmware and kernel have been told about frequency, idle and power: the registers and files
// behind the lines that precede the table. They are kept in the description, so a capture holds
// them, and render/power_configuration.h explains them. docs/captures.md names the texts.
#pragma once

#include "machine/cpuid.h"
#include "power/meter.h"

// Fills the registers and texts of the meter's description, in the order of the lines. What cannot
// be read is left out, so only a lack of memory fails. Call it before describing the machine to a
// capture, even if quiet.
struct cy_error *cy_power_read_configuration(struct cy_power_meter *meter);

// Each finds the first. What was not read is null, or for a leaf all zero.
const struct cy_power_register *
cy_power_find_register(const struct cy_power_description *description, uint32_t address);
const char *cy_power_find_text(const struct cy_power_description *description, const char *name);
struct cy_cpuid cy_power_find_leaf(const struct cy_power_description *description, uint32_t leaf);
