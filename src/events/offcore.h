// Intel's offcore response events count requests that leave the core, by what was asked and who
// answered. The event's code only names a register. The selection is that register's mask, which
// travels in config1: requests in its low bits, responses above them.
//
// The legacy raw form, r00007f11004301b7, has the mask in the upper half of the config and the
// enable bits 0x43 in the lower. No released Linux takes it: the kernel drops the mask and counts
// nothing. So it is translated, and can be written for the tools that still speak it.
#pragma once

#include "events/parse.h"
#include "events/vendor.h"

// User, kernel, interrupt and enable: the bits of an x86 event selector that the kernel sets.
#define CY_SELECTOR_KERNEL_BITS (CY_BIT(16) | CY_BIT(17) | CY_BIT(20) | CY_BIT(22))

// The core of an offcore event's PMU, or null for any other event.
const struct cy_core *cy_offcore_core(struct cy_event_context *context,
				      const struct cy_event_spec *spec);

// For a bare raw code. Moves the mask to config1 if there is one; leaves all else alone.
void cy_offcore_translate_legacy(struct cy_event_context *context, struct cy_event_spec *spec);
// Returns false unless this is an offcore event that the legacy form can hold.
bool cy_offcore_to_legacy(struct cy_event_context *context, const struct cy_event_spec *spec,
			  uint64_t *ret);

// Warns if the event is an offcore one whose mask selects nothing, or will be refused.
void cy_offcore_check(struct cy_event_context *context, const struct cy_event_spec *spec);

// The bits of a mask that choose requests.
uint64_t cy_offcore_request_bits(const struct cy_core *core);
