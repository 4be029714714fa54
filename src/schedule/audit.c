#include "schedule/audit.h"

// None if the list does not say. It is the eight counters that matter, and not SMT itself: a
// hypervisor may hide the siblings of a core that has only four.
static cy_counters listed_counters(const struct cy_bank *bank, const struct cy_vendor_event *event)
{
	bool doubled = cy_counters_count(bank->counters & CY_ALL_GENERAL) > bank->core->general;
	return doubled ? event->counters_smt_off.general : event->counters.general;
}

cy_counters cy_forbidden_counters(const struct cy_bank *bank, const struct cy_vendor_event *event,
				  cy_counters allowed)
{
	cy_counters listed = event && bank->core ? listed_counters(bank, event) : 0;
	return listed ? allowed & CY_ALL_GENERAL & ~listed : 0;
}

struct cy_error *cy_audit_init(struct cy_audit *audit, const struct cy_plan_machine *machine,
			       struct cy_vendor_list *list)
{
	const struct cy_vendor_event_vec *events;
	CY_TRY(cy_vendor_events(list, CY_VENDOR_CORE, &events));
	CY_FOR_EACH(each, events) {
		const struct cy_vendor_event *event = *each;
		struct cy_bank bank = cy_core_bank(machine, event->pmu);
		// Without config1, so that a value that the kernel refuses does not hide the event.
		struct cy_demand demand = { 0 };
		cy_constrain(&bank, (struct cy_raw_code){ event->config }, 0, &demand);
		struct cy_dispute dispute = { event, demand.allowed,
					      cy_forbidden_counters(&bank, event, demand.allowed),
					      cy_register_kind(demand.named) ==
						      CY_REGISTER_OFFCORE_0 };
		audit->compared += listed_counters(&bank, event) != 0;
		if (dispute.forbidden)
			CY_TRY_ALLOC(cy_dispute_vec_push(&audit->disputes, dispute));
	}
	return NULL;
}

void cy_audit_deinit(struct cy_audit *audit)
{
	cy_dispute_vec_deinit(&audit->disputes);
}
