// The sources of events that the kernel lists in sysfs.
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct cy_pmu {
	const char *name;
	uint32_t type; // what an attr calls it
	bool is_core;  // it holds the processor's own counters
};

CY_DEFINE_VEC(cy_pmu_vec, struct cy_pmu);

struct cy_error *cy_list_pmus(struct cy_arena *arena, struct cy_pmu_vec *pmus);
bool cy_has_hardware_counters(void);
