// What the entries of vendor lists mean. Failures are left in the entry.
#pragma once

#include "events/vendor.h"
#include "events/vendor_json.h"

// Returns false for an entry that is not an event, or one that the kernel offers no way to select.
bool cy_vendor_read_event(struct cy_vendor_entry *entry, const struct cy_vendor_source *source,
			  struct cy_vendor_event *event);
// Returns false for an entry that is not a metric.
bool cy_vendor_read_metric(struct cy_vendor_entry *entry, const struct cy_vendor_source *source,
			   struct cy_vendor_metric *metric);

// The PMU that the entry's Unit stands for, or else the source's, which may be null.
const char *cy_vendor_read_pmu(struct cy_vendor_entry *entry,
			       const struct cy_vendor_source *source);
