#include "render/plan.h"

#include "render/json_parts.h"

static void begin(struct cy_json *json, const struct cy_plan_subject *subject)
{
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "version", 1);
	cy_json_string(json, "cpu", subject->id->text);
	cy_json_string(json, "model", subject->machine.model->name);
	cy_json_bool(json, "smt", subject->machine.smt);
}

static void write_counters(struct cy_json *json, const char *key, cy_counters set)
{
	cy_json_begin_array(json, key);
	for (; set; set &= set - 1)
		cy_json_string(json, NULL, cy_counter_name(cy_counters_first(set)).text);
	cy_json_end_array(json);
}

static void write_event(struct cy_json *json, const struct cy_event_spec *spec,
			const struct cy_planned_event *event)
{
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", spec->name);
	cy_json_string(json, "pmu", spec->pmu->name);
	cy_json_unsigned(json, "leader", spec->leader);
	if (event->counter == CY_NO_COUNTER)
		cy_json_null(json, "counter");
	else
		cy_json_string(json, "counter", cy_counter_name(event->counter).text);
	write_counters(json, "allowed", event->allowed);
	write_counters(json, "forbidden", event->forbidden);
	cy_json_bool(json, "paired", event->paired);
	cy_json_string(json, "caveat", event->caveat);
	cy_json_end_object(json);
}

static void write_passes(struct cy_json *json, const struct cy_plan *plan)
{
	cy_json_begin_array(json, "passes");
	for (size_t pass = 0; pass < plan->pass_count; pass++) {
		cy_json_begin_array(json, NULL);
		for (size_t i = 0; i < plan->event_count; i++)
			if (cy_plan_runs_in(plan, i, pass))
				cy_json_unsigned(json, NULL, i);
		cy_json_end_array(json);
	}
	cy_json_end_array(json);
}

void cy_render_plan_json(struct cy_out *out, const struct cy_plan_subject *subject,
			 const struct cy_event_list *list, const struct cy_plan *plan)
{
	struct cy_json json = { .out = out };
	begin(&json, subject);
	cy_json_bool(&json, "watchdog", subject->machine.watchdog);
	cy_json_bool(&json, "fits", plan->fits);
	cy_json_begin_array(&json, "events");
	for (size_t i = 0; i < plan->event_count; i++)
		write_event(&json, &list->specs.items[i], &plan->events[i]);
	cy_json_end_array(&json);
	write_passes(&json, plan);
	cy_json_bool(&json, "proved", plan->least_passes == plan->pass_count);
	cy_json_unsigned(&json, "least_passes", plan->least_passes);
	cy_json_strings(&json, "reasons", &plan->reasons);
	cy_json_end_object(&json);
}

void cy_render_audit_json(struct cy_out *out, const struct cy_plan_subject *subject,
			  const struct cy_audit *audit)
{
	struct cy_json json = { .out = out };
	begin(&json, subject);
	cy_json_unsigned(&json, "compared", audit->compared);
	cy_json_begin_array(&json, "events");
	CY_FOR_EACH(dispute, &audit->disputes) {
		cy_json_begin_object(&json, NULL);
		cy_json_string(&json, "name", dispute->event->name);
		cy_json_string(&json, "pmu", dispute->event->pmu);
		cy_json_bool(&json, "offcore", dispute->is_offcore);
		write_counters(&json, "allowed", dispute->allowed);
		write_counters(&json, "forbidden", dispute->forbidden);
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}
