// Everything that the names of events depend on: the CPU, its PMUs and its vendor's list. Each is
// loaded when it is first asked for, so that counting a software event reads next to nothing.
// What the calls hand out is lent until cy_event_context_deinit().
//
//	CY_SCOPED(cy_event_context) context = { .warnings = warnings };
#pragma once

#include "base/warnings.h"
#include "machine/pmus.h"

struct cy_cpu_id;
struct cy_cpu_model;
struct cy_vendor_list;

struct cy_event_context {
	const char *cpu;	      // an ID or a code name, or null for this machine
	struct cy_warnings *warnings; // or null
	// Private: use the calls below.
	struct cy_arena arena;
	struct cy_cpu_id *id;
	struct cy_pmu_vec pmus;
	struct cy_vendor_list *vendor_list;
	bool has_pmus, sought_vendor_list;
};

void cy_event_context_deinit(struct cy_event_context *context);

struct cy_error *cy_event_context_cpu_id(struct cy_event_context *context,
					 const struct cy_cpu_id **ret);
// Null if the table of models lacks this CPU.
const struct cy_cpu_model *cy_event_context_model(struct cy_event_context *context);

// Whether `cpu` is set and SYSFS_PATH is not. The PMUs are then made up from the table of models.
bool cy_event_context_is_foreign(const struct cy_event_context *context);
// Core PMUs come first, the big cores' before the small ones'.
struct cy_error *cy_event_context_pmus(struct cy_event_context *context, struct cy_pmu_vec **ret);

// *ret is null if no list is installed for this CPU.
struct cy_error *cy_event_context_vendor_list(struct cy_event_context *context,
					      struct cy_vendor_list **ret);
