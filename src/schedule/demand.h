// The planner's two nouns. A bank is what one PMU offers; a demand is what one event needs of it.
#pragma once

#include "machine/models.h"
#include "schedule/counters.h"

struct cy_bank {
	const struct cy_core *core; // null unless it is a core PMU
	cy_counters counters;	    // none if their number is unknown
	bool smt;
};

// An extra register holds one config1 at a time, which events with equal values share.
enum cy_register {
	CY_REGISTER_NONE,
	CY_REGISTER_OFFCORE_0,
	CY_REGISTER_OFFCORE_1,
	CY_REGISTER_LATENCY,
	CY_REGISTER_FRONTEND,
	CY_REGISTER_COUNT
};

struct cy_demand {
	const char *name;    // null for the watchdog
	size_t event;	     // its place in the list, which is the order of arrival
	cy_counters allowed; // none if it takes no counter
	bool paired;	     // it takes the next counter too
	bool leaks;	     // into the sibling thread's counter, by the SMT erratum
	// The register that its code names, and the one that the kernel tries next.
	enum cy_register named, spare;
	uint64_t value;
};

// While an event that leaks is counted, a thread gets only this many general counters.
enum {
	CY_ERRATUM_LIMIT = 2
};

// Demands on one bank, in their order of arrival.
struct cy_demands {
	const struct cy_demand **items;
	size_t count;
};

// Both offcore registers are one kind, called after the first.
static inline enum cy_register cy_register_kind(enum cy_register which)
{
	return which == CY_REGISTER_OFFCORE_1 ? CY_REGISTER_OFFCORE_0 : which;
}

static inline unsigned cy_bank_registers(const struct cy_bank *bank, enum cy_register kind)
{
	return kind == CY_REGISTER_OFFCORE_0 && bank->core && bank->core->offcore[1].code ? 2 : 1;
}

// Every counter that it could occupy.
static inline cy_counters cy_demand_reach(const struct cy_demand *demand)
{
	return demand->allowed | demand->allowed << demand->paired;
}
