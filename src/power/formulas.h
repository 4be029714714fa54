// The arithmetic of turbostat's columns. A formula gives a fraction, so that a summary can pool
// numerators and denominators: the mean of the CPUs' Bzy_MHz would weigh an idle CPU like a busy
// one. Long doubles keep all 64 bits of a register.
#pragma once

#include "power/snapshot.h"

// One CPU between two snapshots.
struct cy_power_span {
	const struct cy_power_description *description;
	const struct cy_power_cpu *cpu;
	const struct cy_power_reading *reading;	  // the later one
	const uint64_t *before, *after;		  // its values
	const uint64_t *core_before, *core_after; // those of the CPU that leads its core
	double seconds;
};

// `over` is NAN where nothing was measured.
struct cy_power_fraction {
	long double over, under;
};

// `counter` is the first that the column needs, or null.
typedef struct cy_power_fraction cy_power_formula(const struct cy_power_span *span,
						  const struct cy_power_counter *counter);

// Of any counter: its growth or level; that per second, in millions, or as a percentage of the
// time; and as a percentage of the base ticks.
cy_power_formula cy_formula_amount, cy_formula_rate, cy_formula_millions, cy_formula_time_share,
	cy_formula_tick_share;

cy_power_formula cy_formula_busy_mhz, cy_formula_ipc, cy_formula_llc_hits, cy_formula_l2_hits,
	cy_formula_os_busy, cy_formula_derived_c1, cy_formula_c6;

cy_power_formula cy_formula_read_time, cy_formula_time_of_day, cy_formula_package, cy_formula_die,
	cy_formula_l3, cy_formula_node, cy_formula_module, cy_formula_core, cy_formula_cpu,
	cy_formula_apic, cy_formula_x2apic;
