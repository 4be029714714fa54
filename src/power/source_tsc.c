// The time stamp counter, which any user reads with one instruction.
#include "power/source.h"

#ifdef __x86_64__
static enum cy_tap_outcome read_tsc(CY_MAYBE_UNUSED struct cy_power_meter *meter,
				    struct cy_power_tap *tap)
{
	tap->raw = __builtin_ia32_rdtsc();
	return CY_TAP_READ;
}

void cy_power_probe_tsc(struct cy_power_meter *meter)
{
	static const struct cy_power_source source = { .on_its_cpu = true, .read = read_tsc };
	cy_power_claim(meter, CY_POWER_TSC, (struct cy_power_route){ &source }, "rdtsc", 1);
}
#else
void cy_power_probe_tsc(struct cy_power_meter *meter)
{
	cy_power_rule_out(meter, CY_POWER_TSC, "only x86 processors have a time stamp counter");
}
#endif
