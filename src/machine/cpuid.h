// The x86 instruction that describes the CPU on which it runs.
#pragma once

#include "base/macros.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

struct cy_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

// All zero for a leaf that the processor lacks, and on other architectures.
static inline struct cy_cpuid cy_cpuid(CY_MAYBE_UNUSED uint32_t leaf)
{
	struct cy_cpuid answer = { 0 };
#ifdef __x86_64__
	__get_cpuid_count(leaf, 0, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
#endif
	return answer;
}
