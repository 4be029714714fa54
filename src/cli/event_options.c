#include "cli/event_options.h"

const struct cy_option cy_cpu_options[] = {
	{ 0, "cpu", "ID", "another processor: GenuineIntel-6-55-4, or a code name such as skylake",
	  CY_SETS(struct cy_event_context, cpu) },
	{ 0 },
};
