#include "cli/event_options.h"

static struct cy_error *set_cpu(void *context, const char *value)
{
	struct cy_cpu_id id;
	((struct cy_event_context *)context)->cpu = value;
	return cy_cpu_id_parse(value, &id);
}

const struct cy_option cy_cpu_options[] = {
	{ 0, "cpu", "ID", "another processor: GenuineIntel-6-55-4, or a code name such as skylake",
	  CY_CALLS(set_cpu) },
	{ 0 },
};
