// From an event's codes back to words: its names, and its offcore mask's requests and responses.
#pragma once

#include "events/offcore_names.h"

// Zeroed, it is empty. Its names belong to the context.
struct cy_decoded {
	struct cy_event_spec spec;
	struct cy_string_vec matches; // in the vendor's list, or else in libpfm4
	struct cy_string_vec aliases; // in sysfs, or among the generic events
	bool is_offcore;
	struct cy_offcore_spelling offcore[CY_OFFCORE_SIDES];
};

// A generic event is taken as the raw one that the kernel makes of it, where that is known. On x86
// the bits that the kernel sets by itself are cleared. Either offcore register finds a name.
struct cy_error *cy_decode(struct cy_event_context *context, const struct cy_event_spec *spec,
			   struct cy_decoded *ret);
void cy_decoded_deinit(struct cy_decoded *decoded);
