// The instruction is asked, because reading /proc/cpuinfo can wake every CPU and wait for it.
#include "machine/processor.h"

#include "machine/sysfs.h"

#ifdef __x86_64__
#include <cpuid.h>

const char *cy_processor_name(struct cy_arena *arena)
{
	unsigned words[13] = { 0 };
	for (unsigned part = 0, *at = words; part < 3; part++, at += 4)
		if (!__get_cpuid(0x80000002 + part, &at[0], &at[1], &at[2], &at[3]))
			return NULL;
	struct cy_text name = cy_text_trim(cy_text_of((const char *)words));
	return cy_arena_copy(arena, name.start, name.length);
}

const char *cy_processor_id(struct cy_arena *arena)
{
	unsigned vendor[4] = { 0 }, signature, unused[3];
	if (!__get_cpuid(0, &signature, &vendor[0], &vendor[2], &vendor[1]) ||
	    !__get_cpuid(1, &signature, &unused[0], &unused[1], &unused[2]))
		return NULL;
	uint64_t family = cy_bits(signature, 8, 4), model = cy_bits(signature, 4, 4);
	if (family >= 6)
		model |= cy_bits(signature, 16, 4) << 4;
	if (family == 15)
		family += cy_bits(signature, 20, 8);
	return cy_arena_printf(arena, "%s,%d,%d,%d", (const char *)vendor, (int)family, (int)model,
			       (int)cy_bits(signature, 0, 4));
}

#else

const char *cy_processor_name(struct cy_arena *arena)
{
	return NULL;
}

const char *cy_processor_id(struct cy_arena *arena)
{
	return cy_read_setting(arena, "%s/devices/system/cpu/cpu0/regs/identification/midr_el1",
			       cy_sysfs());
}

#endif
