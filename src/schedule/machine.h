// The machine that a plan is for: which PMUs have how many counters, and what an event asks of
// them.
#pragma once

#include "events/parse.h"
#include "schedule/constraints.h"

struct cy_plan_machine {
	const struct cy_model *model;
	bool smt;      // as the firmware has set it
	bool watchdog; // the NMI watchdog holds a counter
	// What this very machine offers, which a hypervisor may have cut. The model is believed if
	// `general` is 0.
	unsigned general, fixed;
};

// This machine as it is now or, for a CPU that the user named, one with SMT and the watchdog on.
struct cy_error *cy_plan_machine_init(struct cy_plan_machine *machine,
				      struct cy_event_context *context);
void cy_plan_machine_set_smt(struct cy_plan_machine *machine, bool smt);

struct cy_bank cy_core_bank(const struct cy_plan_machine *machine, const char *pmu_name);
struct cy_bank cy_bank_of(const struct cy_plan_machine *machine, const struct cy_pmu *pmu);

// Returns false if no watchdog runs on the bank.
bool cy_watchdog_demand(const struct cy_plan_machine *machine, const struct cy_bank *bank,
			struct cy_demand *ret);

struct cy_assessment {
	struct cy_demand demand;
	struct cy_verdict verdict;
	const char *caveat; // what had to be assumed, or null
};

struct cy_assessment cy_assess(const struct cy_plan_machine *machine,
			       const struct cy_event_spec *spec);
