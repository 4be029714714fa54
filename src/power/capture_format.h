// What the writer and the reader of captures agree on. docs/captures.md describes the format.
#pragma once

#include "power/description.h"

#define CY_CAPTURE_MAGIC "cyclops-capture"

enum {
	CY_CAPTURE_VERSION = 1,
	CY_CAPTURE_MAX_CPUS = 8192,
	CY_CAPTURE_MAX_COUNTERS = 1024,
	CY_CAPTURE_MAX_SETTINGS = 16384, // registers, and texts
	CY_CAPTURE_MAX_STRING = 4096,	 // bytes, before escaping
	CY_CAPTURE_MAX_LINE = 65536,
};

// Indexed by their enumerations, and ended by a null.
extern const char *const cy_capture_scopes[], *const cy_capture_formats[];

// A snapshot has a value only where this holds, and the counter is saved.
static inline bool cy_capture_carries(const struct cy_power_cpu *cpu,
				      const struct cy_power_counter *counter)
{
	return cpu->leads[counter->scope];
}
