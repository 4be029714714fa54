// All that is known about a machine before measuring, as plain data: which processor it is, which
// CPUs are measured, and for each counter where it comes from or why it is missing. A description
// and its snapshots are all that a capture holds, so nothing after them may touch the machine.
#pragma once

#include "base/arena.h"
#include "machine/cpu_id.h"

// What shares a counter. Its value is kept with the first measured CPU of those that share it.
enum cy_power_scope {
	CY_POWER_CPU,
	CY_POWER_CORE,
	CY_POWER_PACKAGE,
	CY_POWER_SYSTEM,
	CY_POWER_SCOPES
};

// A level is read as it stands, and the others by their growth. The comments give the unit of the
// counter's offset + scale * that.
enum cy_power_kind {
	CY_POWER_TSC,	// ticks
	CY_POWER_APERF, // cycles: the scale is the model's multiplier
	CY_POWER_MPERF,
	CY_POWER_INSTRUCTIONS,
	CY_POWER_IRQ,
	CY_POWER_NMI,
	CY_POWER_SMI,
	CY_POWER_LLC_REFERENCES,
	CY_POWER_LLC_MISSES,
	CY_POWER_L2_REFERENCES,
	CY_POWER_L2_HITS,
	CY_POWER_OS_BUSY, // the scheduler's ticks; the busy share is OS_BUSY / (OS_BUSY + OS_IDLE)
	CY_POWER_OS_IDLE,
	CY_POWER_OS_FREQUENCY, // level, MHz
	CY_POWER_CORE_C1,      // base ticks; kept for each CPU
	CY_POWER_CORE_C3,
	CY_POWER_CORE_C6, // on an E-core this includes C7, as the hardware counts it
	CY_POWER_CORE_C7,
	CY_POWER_MODULE_C6,	   // kept for each core
	CY_POWER_CORE_TEMPERATURE, // level, degrees Celsius
	CY_POWER_CORE_THROTTLES,
	CY_POWER_CORE_ENERGY,	      // joules of one core, on AMD
	CY_POWER_PACKAGE_TEMPERATURE, // level, degrees Celsius
	CY_POWER_GFX_RC6,	      // seconds; the graphics files are kept for each package
	CY_POWER_GFX_FREQUENCY,	      // level, MHz
	CY_POWER_GFX_ACTUAL_FREQUENCY,
	CY_POWER_TOTAL_C0, // base ticks
	CY_POWER_ANY_C0,
	CY_POWER_GFX_C0,
	CY_POWER_CPU_GFX_C0,
	CY_POWER_PACKAGE_C2,
	CY_POWER_PACKAGE_C3,
	CY_POWER_PACKAGE_C6,
	CY_POWER_PACKAGE_C7,
	CY_POWER_PACKAGE_C8,
	CY_POWER_PACKAGE_C9,
	CY_POWER_PACKAGE_C10,
	CY_POWER_CPU_LPI, // seconds; kept for each package
	CY_POWER_SYSTEM_LPI,
	CY_POWER_PACKAGE_ENERGY, // joules
	CY_POWER_CORES_ENERGY,	 // all the cores of a package
	CY_POWER_GFX_ENERGY,
	CY_POWER_DRAM_ENERGY,
	CY_POWER_PACKAGE_THROTTLED, // seconds
	CY_POWER_DRAM_THROTTLED,
	CY_POWER_UNCORE_FREQUENCY, // level, MHz
	CY_POWER_PLATFORM_ENERGY,  // joules, of the system
	CY_POWER_FIXED_KINDS,

	// A machine has any number of these. The idle states come shallowest first, each with
	// those of its four counters that exist, in this order. The added ones follow, as given.
	CY_POWER_IDLE_ABOVE = CY_POWER_FIXED_KINDS,
	CY_POWER_IDLE_USAGE,
	CY_POWER_IDLE_BELOW,
	CY_POWER_IDLE_TIME, // seconds
	CY_POWER_ADDED,
	CY_POWER_KINDS
};

struct cy_power_kind_traits {
	const char *name; // "aperf", "core-c6": for captures, so it never changes
	enum cy_power_scope scope;
	bool is_level;
};

extern const struct cy_power_kind_traits cy_power_kinds[CY_POWER_KINDS];

// How an added counter is shown. AVERAGE and RAW are levels.
enum cy_power_format {
	CY_POWER_DELTA,
	CY_POWER_PERCENT,
	CY_POWER_AVERAGE,
	CY_POWER_RAW,
};

struct cy_power_counter {
	enum cy_power_kind kind;
	enum cy_power_scope scope;
	const char *name; // the kind's; an idle state's column ("C1E"); an added counter's column
	double scale, offset;
	const char *source; // "perf msr/aperf/", "MSR 0xe8", a path; null if it is missing
	const char *reason; // why it is missing
	const char *remedy; // or null if there is none
	bool wanted;	    // snapshots hold it; set by whoever chooses the columns
	// Of an added counter:
	enum cy_power_format format;
	bool is_32_bits;
};

struct cy_power_cpu {
	int number;
	int package, die, l3, node, module, core; // -1 where the kernel does not say
	uint32_t apic, x2apic;
	bool is_e_core;		     // of a hybrid processor
	bool leads[CY_POWER_SCOPES]; // it is the first measured CPU of its core, package, system
};

// What the configuration lines are made from.
struct cy_power_register {
	int cpu;
	uint32_t address;
	uint64_t value;
};

struct cy_power_text {
	const char *name, *text;
};

CY_DEFINE_VEC(cy_power_counter_vec, struct cy_power_counter);
CY_DEFINE_VEC(cy_power_cpu_vec, struct cy_power_cpu);
CY_DEFINE_VEC(cy_power_register_vec, struct cy_power_register);
CY_DEFINE_VEC(cy_power_text_vec, struct cy_power_text);

// Zeroed, it is empty. Its strings are static or in its arena.
struct cy_power_description {
	struct cy_arena arena;
	struct cy_cpu_id id; // cy_model_find(&id)->power has the model's quirks
	// In the order of the table: cores by their lowest CPU, each followed by its other threads.
	// The cores of a package need not be together.
	struct cy_power_cpu_vec cpus;
	// Which topology columns tell something, judged by all online CPUs, measured or not.
	bool has_packages, has_dies, has_l3s, has_nodes, has_modules;
	bool has_apic;
	double bus_mhz, base_mhz; // 0 if unknown
	double base_per_tsc;	  // base ticks in a tick of the TSC: 1 but on crystal models
	int tj_max;		  // degrees Celsius
	// The first CY_POWER_FIXED_KINDS are indexed by kind, and are there even if missing.
	struct cy_power_counter_vec counters;
	struct cy_power_register_vec registers;
	struct cy_power_text_vec texts;
};

void cy_power_description_deinit(struct cy_power_description *description);
// Appends a counter of each fixed kind, without a source, to a description that has none yet.
struct cy_error *cy_power_description_add_fixed(struct cy_power_description *description);
bool cy_power_share(const struct cy_power_cpu *a, const struct cy_power_cpu *b,
		    enum cy_power_scope scope);
// Sets `leads` from the order and the topology of the CPUs.
void cy_power_description_mark_leaders(struct cy_power_description *description);

static inline bool cy_power_has(const struct cy_power_description *description,
				enum cy_power_kind fixed_kind)
{
	return description->counters.items[fixed_kind].source;
}
