// What an SPE record means, in the terms of an ordinary sample.
#pragma once

#include "perfdata/spe_records.h"

// How one kind of core numbers the places that serve a load.
struct cy_spe_sources {
	const uint64_t
		*words; // by number, 0 for one without a meaning; null if the core is unknown
	size_t count;
	bool reports_snoops;
};

struct cy_spe_sources cy_spe_sources_of(struct cy_spe_core core);
// The data source word; 0 for an operation that is neither an access nor a vector one.
uint64_t cy_spe_data_src(const struct cy_spe_record *record, const struct cy_spe_sources *sources);

// Sets the sample's `operation`, `simd` and `predicate`.
void cy_spe_describe_operation(const struct cy_spe_record *record, struct cy_sample *sample);

enum {
	CY_SPE_MAX_BRANCHES = 2
};

// The branch itself, if it is one, and then the target of the one before. Returns how many.
size_t cy_spe_branches(const struct cy_spe_record *record,
		       struct cy_branch ret[CY_SPE_MAX_BRANCHES]);
