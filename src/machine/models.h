// The one table of processor models. A model is what CPUID names; a core is a design that several
// models share, with what its PMU offers. A hybrid model has two kinds of core.
//
// A "code" here is the low 16 bits of an Intel config: the umask, then the event, as in 0x01b7.
#pragma once

#include "base/text.h"
#include "machine/cpu_id.h"
#include "machine/power_traits.h"

// Cores that the kernel schedules by the same rules. Of CY_UARCH_OTHER, only counts are known.
enum cy_uarch {
	CY_UARCH_OTHER,
	CY_UARCH_INTEL, // an Intel core of which only the architectural rules are known
	CY_UARCH_NEHALEM,
	CY_UARCH_WESTMERE,
	CY_UARCH_SANDY_BRIDGE,
	CY_UARCH_IVY_BRIDGE,
	CY_UARCH_HASWELL,
	CY_UARCH_BROADWELL,
	CY_UARCH_SKYLAKE,
	CY_UARCH_KNIGHTS_LANDING,
	CY_UARCH_ICE_LAKE,
	CY_UARCH_GOLDEN_COVE,  // Sapphire Rapids, and Alder Lake's big cores
	CY_UARCH_REDWOOD_COVE, // Granite Rapids, and Meteor Lake's big cores
	CY_UARCH_GRACEMONT,
	CY_UARCH_ZEN,
	CY_UARCH_ARM, // with a counter for cycles alone
};

// The terms of a core PMU, beyond event, umask, edge, inv and cmask, which all of x86 has.
enum cy_core_terms {
	CY_TERMS_INTEL = 1 << 0,    // pc, offcore_rsp
	CY_TERMS_ANY = 1 << 1,	    // any
	CY_TERMS_TSX = 1 << 2,	    // in_tx, in_tx_cp
	CY_TERMS_LDLAT = 1 << 3,    // ldlat
	CY_TERMS_FRONTEND = 1 << 4, // frontend
	CY_TERMS_V6 = 1 << 5,	    // eq, and umask also at bits 40-47
	CY_TERMS_AMD = 1 << 6,	    // event also at bits 32-35
};

// An offcore response register: the code that names it, and the bits of config1 that it takes.
struct cy_offcore_register {
	uint16_t code; // 0 if there is no such register
	uint64_t valid;
};

struct cy_core {
	const char *name; // "Skylake"
	enum cy_uarch uarch;
	unsigned terms;		      // of enum cy_core_terms; 0 outside x86
	unsigned general;	      // counters of each thread; 0 if unknown
	unsigned general_without_smt; // when the firmware has turned SMT off
	unsigned fixed;
	unsigned metrics;      // top-down fractions that come with the `slots` counter: 0, 4 or 8
	unsigned most_precise; // the highest precise_ip
	unsigned slots;	       // issued each cycle, for top-down; 0 if unknown
	struct cy_offcore_register offcore[2];
	const struct cy_generic_code *generic; // for cy_core_generic_code()
	uint16_t l2_requests, l2_hits;	       // codes, or 0 if unknown
};

struct cy_model {
	const char *name;	// "Skylake-SP"
	const char *code_names; // for --cpu, with blanks between them
	enum cy_cpu_vendor vendor;
	unsigned family;
	// Hex numbers and ranges with blanks between them, the usual one first. On Arm the family
	// is the MIDR's implementer, and these are part numbers.
	const char *models;
	const struct cy_power_traits *power; // never null
	const struct cy_core *core;	     // never null; of a hybrid model, the PMU cpu_core
	const struct cy_core *small_core;    // the PMU cpu_atom of a hybrid model, or null
	const char *libpfm;		     // the prefix of its events in libpfm4, or null
	int first_stepping;
};

// Never null: a processor that the table lacks gets a row named "unknown", which holds what all of
// its vendor's have in common.
const struct cy_model *cy_model_find(const struct cy_cpu_id *id);
// All rows that have code names, for help. A row without a name ends them.
extern const struct cy_model cy_models[];

// The core behind a core PMU: "cpu", "cpu_core", "cpu_atom" and so on.
const struct cy_core *cy_model_core(const struct cy_model *model, const char *pmu_name);

// Which of the core's offcore registers a config names, or -1.
int cy_core_offcore_index(const struct cy_core *core, uint64_t config);

// What the kernel makes of a generic or cache event. A PMU's type in the upper half of `config` is
// ignored. Returns false where the table does not say.
struct cy_raw_code {
	uint64_t config, config1;
};

bool cy_core_generic_code(const struct cy_core *core, uint32_t type, uint64_t config,
			  struct cy_raw_code *ret);
