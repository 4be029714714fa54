// The meter finds the best source that this user may read for each counter, and takes snapshots.
//
//	create -> set `wanted` in the description's counters -> start -> read, read, ...
//
// Between two reads, call cy_power_meter_poll() at least every cy_power_meter_patience_ns().
#pragma once

#include "base/text.h"
#include "power/snapshot.h"

struct cy_power_request {
	bool no_msr, no_perf;
	int tj_max;		    // --TCC, or 0
	struct cy_int_vec cpus;	    // --cpu as a sorted list; empty for all
	struct cy_string_vec added; // the arguments of --add, as typed
	bool again; // after CPUs came or went: those of `cpus` that are offline are no error
};

struct cy_power_meter;

// Fails on a malformed or unreadable added counter, or a CPU that cannot be measured. A machine
// that offers nothing is no failure. The request is not kept. It raises the soft limit on open
// files, which a command that is started afterwards inherits.
struct cy_error *cy_power_meter_create(const struct cy_power_request *request,
				       struct cy_power_meter **ret);
void cy_power_meter_destroy(struct cy_power_meter *meter);
CY_DEFINE_AUTO(cy_power_meter);

// It lasts as long as the meter.
struct cy_power_description *cy_power_meter_description(struct cy_power_meter *meter);
// For the configuration. False without the register, without leave to read it, or with no_msr.
bool cy_power_meter_register(struct cy_power_meter *meter, int cpu, uint32_t address,
			     uint64_t *ret);

// Opens the wanted counters, once. It clears `wanted` on those that are missing.
struct cy_error *cy_power_meter_start(struct cy_power_meter *meter);

// Fills a snapshot that was made for its description. The thread visits each CPU, and has its old
// affinity again afterwards.
struct cy_error *cy_power_meter_read(struct cy_power_meter *meter,
				     struct cy_power_snapshot *snapshot);
// Whether the last read found that CPUs had come or gone. That snapshot is good but for the CPUs
// marked as lost. To follow the change, destroy the meter and create another with `again`.
bool cy_power_meter_is_stale(const struct cy_power_meter *meter);

// How long the counters that wrap can be left alone, or 0 if for ever.
uint64_t cy_power_meter_patience_ns(const struct cy_power_meter *meter);
// Reads only those.
void cy_power_meter_poll(struct cy_power_meter *meter);
