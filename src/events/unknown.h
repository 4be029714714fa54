// The errors for names that mean nothing, which suggest the nearest that does, or say what is
// missing: a PMU, or the vendor's list.
#pragma once

#include "events/lookup.h"

// `pmu` is the one that the name was sought on, or null for all.
struct cy_error *cy_unknown_event(const struct cy_lookup *lookup, struct cy_pmu *pmu);
// For a name before slashes, which may have been meant as a PMU or as an event.
struct cy_error *cy_unknown_pmu(const struct cy_lookup *lookup);
struct cy_error *cy_unknown_tracepoint(const struct cy_lookup *lookup);
