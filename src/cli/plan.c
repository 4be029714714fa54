// cyclops plan: which counters events may use, and in how many passes they fit.
#include "render/plan.h"

#include "cli/commands.h"
#include "cli/event_options.h"
#include "schedule/metric_groups.h"

struct settings {
	struct cy_event_context context;
	struct cy_string_vec events, metrics;
	enum cy_switch smt, watchdog;
	bool audit, json;
};

static void settings_deinit(struct settings *settings)
{
	cy_string_vec_deinit(&settings->events);
	cy_string_vec_deinit(&settings->metrics);
	cy_event_context_deinit(&settings->context);
}

static struct cy_error *read_switch(const char *value, enum cy_switch *ret)
{
	bool on = strcasecmp(value, "on") == 0;
	if (!on && strcasecmp(value, "off") != 0)
		return cy_error_usage("expected on or off, not '%s'", value);
	*ret = on ? CY_SWITCH_ON : CY_SWITCH_OFF;
	return NULL;
}

static struct cy_error *set_smt(void *settings, const char *value)
{
	return read_switch(value, &((struct settings *)settings)->smt);
}

static struct cy_error *set_watchdog(void *settings, const char *value)
{
	return read_switch(value, &((struct settings *)settings)->watchdog);
}

static const struct cy_option what_options[] = {
	{ 'e', "event", "EVENTS", "the events to plan, as for stat",
	  CY_SETS(struct settings, events) },
	{ 'M', "metrics", "METRICS", "plan the events of these metrics or groups of metrics",
	  CY_SETS(struct settings, metrics) },
	{ 0, "audit", NULL, "list the events that may get a counter that the vendor's list forbids",
	  CY_SETS(struct settings, audit) },
	{ 0, "json", NULL, "write JSON", CY_SETS(struct settings, json) },
	{ 0 },
};

static const struct cy_option state_options[] = {
	{ 0, "smt", "on|off", "SMT, as set in the firmware", CY_CALLS(set_smt) },
	{ 0, "watchdog", "on|off", "whether the NMI watchdog holds a counter",
	  CY_CALLS(set_watchdog) },
	{ 0 },
};

static const struct cy_option_group option_groups[] = {
	{ "What to plan", what_options },
	{ "Processor", cy_cpu_options, offsetof(struct settings, context) },
	{ "Its state (by default this machine's; with --cpu, both on)", state_options },
	{ 0 },
};

static struct cy_error *find_subject(struct settings *settings, struct cy_plan_subject *subject)
{
	struct cy_plan_machine *machine = &subject->machine;
	CY_TRY(cy_event_context_cpu_id(&settings->context, &subject->id));
	CY_TRY(cy_plan_machine_init(machine, &settings->context));
	cy_plan_machine_set_smt(machine, cy_switch_is_on(settings->smt, machine->smt));
	machine->watchdog = cy_switch_is_on(settings->watchdog, machine->watchdog);
	return NULL;
}

static struct cy_error *add_metric_events(struct settings *settings,
					  const struct cy_plan_machine *machine,
					  struct cy_event_list *list)
{
	struct cy_metric_machine constants = {
		.this_host = !settings->context.cpu && settings->smt == CY_SWITCH_DEFAULT,
		.smt = machine->smt,
	};
	CY_SCOPED(cy_metrics) metrics = { 0 };
	CY_TRY(cy_metrics_init(&metrics, &settings->context, &constants));
	CY_FOR_EACH(names, &settings->metrics)
		CY_TRY(cy_metrics_choose(&metrics, *names));
	CY_FOR_EACH(sentence, &metrics.left_out)
		cy_say("%s", *sentence);
	return cy_metric_groups_add(&metrics, list, machine);
}

// Returns the last obstacle as an error, after saying the others.
static struct cy_error *check_obstacles(const struct cy_plan *plan)
{
	const char *last = NULL;
	for (size_t i = 0; i < plan->event_count; i++) {
		const char *obstacle = plan->events[i].obstacle;
		if (obstacle && last && obstacle != last)
			cy_say("%s", last);
		last = obstacle ?: last;
	}
	return last ? cy_error_new("%s", last) : NULL;
}

static struct cy_error *write_plan(struct cy_out *out, struct settings *settings,
				   const struct cy_plan_subject *subject)
{
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_FOR_EACH(text, &settings->events)
		CY_TRY(cy_event_list_parse(&list, &settings->context, *text));
	if (settings->metrics.count)
		CY_TRY(add_metric_events(settings, &subject->machine, &list));

	CY_SCOPED(cy_plan) plan = { 0 };
	CY_TRY(cy_plan_init(&plan, &subject->machine, &list));
	CY_TRY(check_obstacles(&plan));
	(settings->json ? cy_render_plan_json : cy_render_plan)(out, subject, &list, &plan);
	CY_TRY(cy_out_flush(out));
	cy_plan_warn(&plan, &subject->machine, &list, &cy_stderr_warnings);
	if (!settings->context.cpu && plan.pmu_count && !cy_has_hardware_counters())
		cy_warn(&cy_stderr_warnings,
			"this machine exposes no hardware counters; the plan is for its model of CPU");
	return NULL;
}

static struct cy_error *write_audit(struct cy_out *out, struct settings *settings,
				    const struct cy_plan_subject *subject)
{
	struct cy_vendor_list *list;
	CY_TRY(cy_event_context_vendor_list(&settings->context, &list));
	if (!list)
		return cy_error_advise(
			cy_error_new("no vendor list is installed for %s", subject->id->text),
			"get one with 'cyclops events fetch' or 'cyclops events import'");
	CY_SCOPED(cy_audit) audit = { 0 };
	CY_TRY(cy_audit_init(&audit, &subject->machine, list));
	if (!audit.compared)
		return cy_error_advise(
			cy_error_new("the list for %s does not say which counters its events may "
				     "use with SMT %s",
				     subject->id->text, subject->machine.smt ? "on" : "off"),
			"Intel's own lists do; see 'cyclops events fetch'");
	(settings->json ? cy_render_audit_json : cy_render_audit)(out, subject, &audit);
	return cy_out_flush(out);
}

static struct cy_error *plan_command(struct cy_args args)
{
	CY_SCOPED(settings) settings = { .context = CY_EVENT_CONTEXT };
	CY_TRY(cy_options_parse(&cy_plan_command, &args, &settings));
	bool has_events = settings.events.count || settings.metrics.count;
	if (settings.audit && (has_events || settings.watchdog != CY_SWITCH_DEFAULT))
		return cy_error_usage("--audit cannot be combined with -e, -M or --watchdog");
	if (!settings.audit && !has_events)
		return cy_error_usage("name events with -e or metrics with -M, or ask for --audit");

	struct cy_plan_subject subject;
	CY_TRY(find_subject(&settings, &subject));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	return (settings.audit ? write_audit : write_plan)(&out, &settings, &subject);
}

static int run(struct cy_args args)
{
	return cy_exit_status(plan_command(args));
}

static void write_code_names(struct cy_out *out)
{
	cy_out_string(out, "\nCode names for --cpu:");
	size_t column = SIZE_MAX / 2;
	for (const struct cy_model *model = cy_models; model->name; model++) {
		struct cy_text name = { model->code_names, strcspn(model->code_names, " ") };
		column += 1 + name.length;
		if (column > 80) {
			cy_out_string(out, "\n ");
			column = 2 + name.length;
		}
		cy_out_printf(out, " %.*s", CY_TEXT_ARGS(name));
	}
	cy_out_char(out, '\n');
}

const struct cy_command cy_plan_command = {
	.name = "plan",
	.summary = "show which counters events may use, and whether they fit at once",
	.usage = "[OPTIONS] -e EVENTS | -M METRICS | --audit",
	.description =
		"Shows the counters that the kernel allows each event, and the fewest passes\n"
		"that count them all without multiplexing. If one pass is not enough, it says\n"
		"why. Nothing is opened, so it can plan for any CPU.",
	.examples = "cyclops plan -e cycles,instructions,branches,branch-misses\n"
		    "cyclops plan --cpu icelake --watchdog off -M TopdownL2\n"
		    "cyclops plan --cpu broadwell --smt off --audit\n",
	.groups = option_groups,
	.more_help = write_code_names,
	.run = run,
};
