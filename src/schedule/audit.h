// The kernel's tables and the vendor's list disagree about some events: the kernel may put them on
// counters where, by the list, they do not count. Either may be the one that is wrong.
#pragma once

#include "events/vendor.h"
#include "schedule/machine.h"

// The general counters that the kernel allows and the list does not. The event may be null.
cy_counters cy_forbidden_counters(const struct cy_bank *bank, const struct cy_vendor_event *event,
				  cy_counters allowed);

struct cy_dispute {
	const struct cy_vendor_event *event;
	cy_counters allowed, forbidden;
	bool is_offcore;
};

CY_DEFINE_VEC(cy_dispute_vec, struct cy_dispute);

struct cy_audit {
	struct cy_dispute_vec disputes; // in the list's order
	size_t compared;		// the core events of which the list names general counters
};

// Goes through every core event of the list, as counted without `p`.
struct cy_error *cy_audit_init(struct cy_audit *audit, const struct cy_plan_machine *machine,
			       struct cy_vendor_list *list);
void cy_audit_deinit(struct cy_audit *audit);
