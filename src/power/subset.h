// Some of the CPUs of a capture, as if only those had been measured: their cores and packages keep
// their counters, whichever CPU read them.
#pragma once

#include "power/snapshot.h"

// Zeroed, it is empty.
struct cy_power_subset {
	// Only its CPUs are its own: the rest is borrowed from the whole.
	struct cy_power_description description;
	// For each of its CPUs and each scope, the CPU of the whole that holds the values.
	size_t (*holders)[CY_POWER_SCOPES];
};

// `cpus` is sorted, and empty for all. Numbers that the whole lacks are passed over.
struct cy_error *cy_power_subset_init(struct cy_power_subset *subset,
				      const struct cy_power_description *whole,
				      const struct cy_int_vec *cpus);
void cy_power_subset_deinit(struct cy_power_subset *subset);

// `part` must have been made for the subset's description.
void cy_power_subset_copy(const struct cy_power_subset *subset,
			  const struct cy_power_snapshot *whole, struct cy_power_snapshot *part);
