// Which processor is meant. It is written as perf writes it: the vendor, the family in decimal, the
// model in hex and perhaps the stepping, as in "GenuineIntel-6-55-4"; on Arm, the MIDR in hex.
#pragma once

#include "base/error.h"
#include "base/text.h"

#define CY_MIDR_VERSION_BITS 0xf0000f // the variant and the revision

enum cy_cpu_vendor {
	CY_VENDOR_UNKNOWN, // also a processor that does not say
	CY_VENDOR_INTEL,
	CY_VENDOR_AMD,
	CY_VENDOR_HYGON,
	CY_VENDOR_ARM, // anything with a MIDR
};

struct cy_cpu_id {
	enum cy_cpu_vendor vendor;
	unsigned family, model;
	int stepping; // or -1 if it was not given
	uint64_t midr;
	char text[40]; // "GenuineIntel-6-55-4", "0x00000000414fd0c1" or "unknown"
};

// Reads an ID, or a code name from the table of models such as "skylake", in any letter case.
struct cy_error *cy_cpu_id_parse(const char *text, struct cy_cpu_id *ret);
// What PERF_CPUID says if it is set, else this machine's. Only a wrong PERF_CPUID fails.
struct cy_error *cy_cpu_id_of_host(struct cy_cpu_id *ret);

// Whether the first column of a vendor's mapfile.csv names this processor. The regular expression
// must match the whole ID, with its stepping or without; an ID that has none is taken as stepping
// 0. A MIDR is compared without its variant and revision. A malformed pattern fails for any ID.
struct cy_error *cy_cpu_id_match(const struct cy_cpu_id *id, struct cy_text pattern, bool *ret);
