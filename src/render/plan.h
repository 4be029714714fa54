// Plans and audits, as grids for people and as JSON.
#pragma once

#include "schedule/audit.h"
#include "schedule/plan.h"

struct cy_plan_subject {
	const struct cy_cpu_id *id;
	struct cy_plan_machine machine;
};

// No event of the plan has an obstacle.
void cy_render_plan(struct cy_out *out, const struct cy_plan_subject *subject,
		    const struct cy_event_list *list, const struct cy_plan *plan);
void cy_render_plan_json(struct cy_out *out, const struct cy_plan_subject *subject,
			 const struct cy_event_list *list, const struct cy_plan *plan);

void cy_render_audit(struct cy_out *out, const struct cy_plan_subject *subject,
		     const struct cy_audit *audit);
void cy_render_audit_json(struct cy_out *out, const struct cy_plan_subject *subject,
			  const struct cy_audit *audit);
