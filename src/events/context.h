// Everything that the names of events depend on: the CPU, its PMUs and its vendor's list. Each is
// loaded when it is first asked for, so that counting a software event reads next to nothing.
// What the calls hand out is lent until cy_event_context_deinit().
//
//	CY_SCOPED(cy_event_context) context = { .warnings = warnings };
#pragma once

#include "base/warnings.h"
#include "machine/models.h"
#include "machine/pmus.h"

struct cy_vendor_list;

// The PMUs whose types are the same on every machine, and cyclops's own.
enum cy_fixed_pmu {
	CY_PMU_SOFTWARE,
	CY_PMU_TRACEPOINT,
	CY_PMU_BREAKPOINT,
	CY_PMU_TOOL,
	CY_FIXED_PMUS
};

struct cy_pmu_span {
	struct cy_pmu *items;
	size_t count;
};

struct cy_event_context {
	const char *cpu;	      // an ID or a code name, or null for this machine
	struct cy_warnings *warnings; // or null
	// Private: use the calls below.
	struct cy_arena arena;
	struct cy_cpu_id *id;
	struct cy_pmu_vec pmus, made_up;
	struct cy_pmu fixed[CY_FIXED_PMUS];
	struct cy_vendor_list *vendor_list;
	bool has_pmus, sought_vendor_list;
};

void cy_event_context_deinit(struct cy_event_context *context);

struct cy_error *cy_event_context_cpu_id(struct cy_event_context *context,
					 const struct cy_cpu_id **ret);
// Never null: see cy_model_find().
const struct cy_model *cy_event_context_model(struct cy_event_context *context);
// The core behind a PMU, or null if that is no core PMU.
const struct cy_core *cy_event_context_core(struct cy_event_context *context,
					    const struct cy_pmu *pmu);

// Whether `cpu` is set and SYSFS_PATH is not. The PMUs are then made up from the table of models.
bool cy_event_context_is_foreign(const struct cy_event_context *context);
// Core PMUs come first, the big cores' before the small ones'.
struct cy_error *cy_event_context_pmus(struct cy_event_context *context, struct cy_pmu_vec **ret);
// Never empty: a machine that exposes none gets its model's, whose events will fail to open.
struct cy_error *cy_event_context_core_pmus(struct cy_event_context *context,
					    struct cy_pmu_span *ret);
struct cy_pmu *cy_event_context_fixed_pmu(struct cy_event_context *context,
					  enum cy_fixed_pmu which);

// *ret is null if no list is installed for this CPU.
struct cy_error *cy_event_context_vendor_list(struct cy_event_context *context,
					      struct cy_vendor_list **ret);
// Whether libpfm4 is to name this CPU's events, which it does only where there is no list: it has
// other codes for some of the same names. *table is for the calls of events/libpfm.h.
bool cy_event_context_uses_libpfm(struct cy_event_context *context, const char **table);
