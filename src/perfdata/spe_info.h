// What a recording says about its SPE traces: which event made them, on which cores, and by which
// clock.
#pragma once

#include "perfdata/header.h"

// Of an AUXTRACE_INFO record.
enum {
	CY_SPE_TRACE_TYPE = 4,
	CY_SPE_INFO_HEADER_WORDS = 4, // its version, this number, the PMU's type, the count of CPUs
};

// An AUXTRACE record: the next bytes of one stream.
struct cy_auxtrace {
	uint64_t offset; // in the stream
	uint64_t reference;
	uint32_t stream;
	int32_t tid, cpu; // -1 if the stream is not that of one
	struct cy_cursor bytes;
};

// The record must be followed by its payload, as those of a source are. False if it is short.
bool cy_auxtrace_decode(const struct cy_record *record, struct cy_auxtrace *ret);

// Whether an AUXTRACE_INFO record announces that the recording's traces are SPE.
bool cy_header_has_spe(const struct cy_header *header);
// The event that was traced, or else the first.
const struct cy_event *cy_spe_event(const struct cy_header *header);

// A model is the implementer and the part number of a core's MIDR register.
#define CY_SPE_MODEL(implementer, part) ((implementer) << 12 | (part))
#define CY_SPE_NEOVERSE_N1 CY_SPE_MODEL(0x41, 0xd0c)

// Zero is unknown.
struct cy_spe_core {
	uint32_t model;
	uint64_t events; // those that it can filter by, and so is known to report
};

// A stream without a CPU has a known core only if all are alike.
struct cy_spe_core cy_spe_core_of(const struct cy_header *header, int32_t cpu);

// Turns the system counter into the time of other records.
struct cy_spe_clock {
	uint64_t shift, multiplier, zero;
	uint64_t base, mask; // of a counter that is narrower than 64 bits
};

// Without a TIME_CONV record, it leaves the counter as it is.
struct cy_spe_clock cy_spe_clock_of(const struct cy_header *header);

CY_INLINE uint64_t cy_spe_clock_time(const struct cy_spe_clock *clock, uint64_t counter)
{
	counter = clock->base + ((counter - clock->base) & clock->mask);
	uint64_t rest = counter & (CY_BIT(clock->shift) - 1);
	return clock->zero + (counter >> clock->shift) * clock->multiplier +
	       (rest * clock->multiplier >> clock->shift);
}
