#include "measure/reasons.h"

#include "base/out.h"
#include "schedule/plan.h"

#define FREE_THE_WATCHDOG \
	"the NMI watchdog holds a counter; to free it: sudo sysctl kernel.nmi_watchdog=0"

struct inquiry {
	struct cy_reasons *reasons;
	const struct cy_roster *roster;
	const struct cy_counts *counts;
	struct cy_event_list opened; // the events, in the groups that they ended up in
	struct cy_plan_machine machine;
	struct cy_plan plan;	  // has no events unless hardware counters were at stake
	struct cy_plan unwatched; // the same, were the watchdog off; no events if it is
	struct cy_warnings vendor_warnings;
};

static bool is_listed(const char *names, const char *name)
{
	size_t length = strlen(name);
	for (const char *at = names; (at = strstr(at, name)); at++)
		if ((at == names || at[-1] == ' ') &&
		    (!at[length] || cy_starts_with(at + length, ", ")))
			return true;
	return false;
}

struct cy_error *cy_reasons_add(struct cy_reasons *reasons, struct cy_reason reason)
{
	struct cy_arena *arena = &reasons->arena;
	CY_FOR_EACH(known, &reasons->all) {
		if (strcmp(known->cause, reason.cause) != 0 || !known->events != !reason.events)
			continue;
		if (reason.events && !is_listed(known->events, reason.events))
			CY_TRY_ALLOC(known->events = cy_arena_printf(arena, "%s, %s", known->events,
								     reason.events));
		return NULL;
	}
	const char **texts[] = { &reason.events, &reason.cause, &reason.remedy };
	for (size_t i = 0; i < CY_COUNT(texts); i++)
		CY_TRY_ALLOC(!*texts[i] || (*texts[i] = cy_arena_strdup(arena, *texts[i])));
	CY_TRY_ALLOC(cy_reason_vec_push(&reasons->all, reason));
	return NULL;
}

static const char *obstacle_of(const struct cy_plan *plan, size_t event)
{
	return event < plan->event_count ? plan->events[event].obstacle : NULL;
}

static struct cy_reason why_no_counter(const struct inquiry *inquiry, size_t event)
{
	const struct cy_event_list *list = &inquiry->opened;
	const struct cy_event_spec *spec = &list->specs.items[event];
	const char *split = "split the group, or write {...}:W to let its events be counted apart";
	const char *obstacle = obstacle_of(&inquiry->plan, event);
	if (obstacle) {
		bool for_watchdog =
			inquiry->unwatched.event_count && !obstacle_of(&inquiry->unwatched, event);
		return (struct cy_reason){ .cause = obstacle,
					   .remedy = for_watchdog ? FREE_THE_WATCHDOG
								  : "split the group" };
	}
	if (inquiry->roster->fates[event].group_too_large)
		return (struct cy_reason){
			.cause =
				"the kernel refused the group: it needs more counters than there are, or mixes PMUs",
			.remedy = split
		};
	const char *remedy = inquiry->machine.watchdog ? FREE_THE_WATCHDOG
						       : "stop any other program that is counting";
	if (list->specs.items[spec->leader].attr.pinned)
		return (struct cy_reason){ .cause = "no counter was free to pin it to",
					   .remedy = remedy };
	if (inquiry->plan.pass_count > 1)
		return (struct cy_reason){
			.cause = "counting ended before its turn on the counters came",
			.remedy = "count for longer, or with --exact"
		};
	return (struct cy_reason){
		.cause = cy_event_group_size(list, spec->leader) > 1
				 ? "its group never found enough counters free at once"
				 : "no counter was ever free for it",
		.remedy = remedy
	};
}

static const char *why_idle(const struct inquiry *inquiry, size_t event)
{
	const struct cy_roster *roster = inquiry->roster;
	if (inquiry->counts->seconds.mean == 0)
		return "counting was never enabled";
	if (roster->cgroups && roster->cgroups[event] && *roster->cgroups[event])
		return "nothing in the cgroup ran while it was counted";
	return roster->fates[event].confined ? "the tasks never ran on the CPUs that count it"
					     : "the tasks did not run while they were counted";
}

// The cause is null if the event was counted.
static struct cy_reason why_not_counted(const struct inquiry *inquiry, size_t event)
{
	const struct cy_event_spec *specs = inquiry->roster->list.specs.items;
	const struct cy_event_fate *fate = &inquiry->roster->fates[event];
	struct cy_count total = cy_counts_total(inquiry->counts, event);
	if (fate->failure && !fate->group_too_large) {
		// The kernel says only EINVAL where the planner may know which rule was broken.
		const char *rule =
			fate->failure->errnum ? obstacle_of(&inquiry->plan, event) : NULL;
		return (struct cy_reason){ .cause = rule ?: fate->failure->message,
					   .remedy = fate->failure->advice };
	}
	if (total.state != CY_COUNT_MISSED)
		return (struct cy_reason){ 0 };
	bool pinned = specs[event].pmu->is_core && specs[specs[event].leader].attr.pinned;
	if (fate->group_too_large || total.enabled > 0 ||
	    (pinned && inquiry->counts->seconds.mean > 0))
		return why_no_counter(inquiry, event);
	return (struct cy_reason){ .cause = why_idle(inquiry, event) };
}

static struct cy_error *explain_event(struct inquiry *inquiry, size_t event)
{
	const struct cy_event_fate *fate = &inquiry->roster->fates[event];
	const char *name = inquiry->roster->list.specs.items[event].name;
	struct cy_reason reason = why_not_counted(inquiry, event);
	reason.events = name;
	if (reason.cause)
		return cy_reasons_add(inquiry->reasons, reason);
	if (fate->group_broken)
		CY_TRY(cy_reasons_add(
			inquiry->reasons,
			(struct cy_reason){
				name, "counted apart, since the kernel refused the weak group" }));
	if (!fate->denied_kernel)
		return NULL;
	return cy_reasons_add(
		inquiry->reasons,
		(struct cy_reason){
			NULL,
			"events marked :u leave out the kernel, as kernel.perf_event_paranoid demands",
			"run as root, or: sudo sysctl kernel.perf_event_paranoid=1" });
}

static bool took_turns(const struct inquiry *inquiry)
{
	for (size_t event = 0; event < inquiry->counts->events; event++) {
		struct cy_count total = cy_counts_total(inquiry->counts, event);
		if (total.state == CY_COUNT_TAKEN && cy_count_coverage(&total) < 0.999)
			return true;
	}
	return false;
}

static struct cy_error *explain_turns(struct inquiry *inquiry)
{
	if (!took_turns(inquiry))
		return NULL;
	CY_SCOPED(cy_out) lines;
	cy_out_init_memory(&lines);
	CY_FOR_EACH(sentence, &inquiry->plan.reasons)
		cy_out_printf(&lines, "%s\n", *sentence);
	if (inquiry->unwatched.event_count &&
	    inquiry->unwatched.pass_count < inquiry->plan.pass_count)
		cy_out_string(&lines, FREE_THE_WATCHDOG "\n");
	if (inquiry->plan.pass_count > 1)
		cy_out_printf(&lines,
			      "--exact counts each in full, by running the command %zu times",
			      inquiry->plan.pass_count);
	return cy_reasons_add(
		inquiry->reasons,
		(struct cy_reason){
			.cause =
				"events took turns on the counters: the percentage is the share of the time that each was counted",
			.remedy = cy_out_contents(&lines).start });
}

// Nobody misses a default metric that the machine lacks, but -d was a request.
static struct cy_error *explain_detail(struct inquiry *inquiry)
{
	const struct cy_roster *roster = inquiry->roster;
	if (!roster->has_detail)
		return NULL;
	for (size_t i = roster->first_detail; i < roster->metrics.chosen.count; i++)
		if (cy_roster_shows(roster, roster->metrics.chosen.items[i].shown_on))
			return NULL;
	return cy_reasons_add(
		inquiry->reasons,
		(struct cy_reason){
			.cause = "-d adds nothing: this machine does not have the cache events" });
}

static void hear_vendor_warning(struct cy_warnings *warnings, const char *text)
{
	struct inquiry *inquiry = CY_CONTAINER_OF(warnings, struct inquiry, vendor_warnings);
	cy_error_destroy(cy_reasons_add(inquiry->reasons, (struct cy_reason){ .cause = text }));
}

static bool reached_the_hardware(const struct cy_roster *roster)
{
	for (size_t event = 0; event < roster->list.specs.count; event++) {
		const struct cy_event_fate *fate = &roster->fates[event];
		if (roster->list.specs.items[event].pmu->is_core &&
		    (!fate->failure || fate->group_too_large || fate->failure->errnum))
			return true;
	}
	return false;
}

static struct cy_error *consult_planner(struct inquiry *inquiry, struct cy_event_context *context)
{
	const struct cy_event_list *list = &inquiry->opened;
	CY_TRY(cy_plan_machine_init(&inquiry->machine, context));
	CY_TRY(cy_plan_init(&inquiry->plan, &inquiry->machine, list));
	cy_plan_warn(&inquiry->plan, &inquiry->machine, list, &inquiry->vendor_warnings);
	if (inquiry->plan.fits || !inquiry->machine.watchdog)
		return NULL;
	struct cy_plan_machine unwatched = inquiry->machine;
	unwatched.watchdog = false;
	return cy_plan_init(&inquiry->unwatched, &unwatched, list);
}

static struct cy_error *list_as_opened(const struct cy_roster *roster, struct cy_event_list *ret)
{
	for (size_t event = 0; event < roster->list.specs.count; event++) {
		struct cy_event_spec spec = roster->list.specs.items[event];
		if (roster->fates[event].group_broken)
			spec.leader = event;
		CY_TRY_ALLOC(cy_event_spec_vec_push(&ret->specs, spec));
	}
	return NULL;
}

static void inquiry_deinit(struct inquiry *inquiry)
{
	cy_event_list_deinit(&inquiry->opened);
	cy_plan_deinit(&inquiry->plan);
	cy_plan_deinit(&inquiry->unwatched);
}

struct cy_error *cy_reasons_find(struct cy_reasons *reasons, const struct cy_roster *roster,
				 const struct cy_counts *counts, struct cy_event_context *context)
{
	CY_SCOPED(inquiry) inquiry = { reasons, roster, counts,
				       .vendor_warnings = { hear_vendor_warning } };
	CY_TRY(list_as_opened(roster, &inquiry.opened));
	// Without a plan, as for an unknown processor, the reasons are only less exact.
	if (reached_the_hardware(roster))
		cy_error_destroy(consult_planner(&inquiry, context));
	for (size_t event = 0; event < roster->list.specs.count; event++)
		if (cy_roster_shows(roster, event))
			CY_TRY(explain_event(&inquiry, event));
	CY_FOR_EACH(sentence, &roster->metrics.left_out)
		CY_TRY(cy_reasons_add(reasons, (struct cy_reason){ .cause = *sentence }));
	CY_FOR_EACH(metric, &roster->metrics.chosen)
		if (metric->split && !metric->by_default && took_turns(&inquiry))
			CY_TRY(cy_reasons_add(
				reasons,
				(struct cy_reason){
					metric->name,
					"its events cannot all be counted at once, so it is right only for a steady workload" }));
	CY_TRY(explain_detail(&inquiry));
	return explain_turns(&inquiry);
}

void cy_reasons_deinit(struct cy_reasons *reasons)
{
	cy_reason_vec_deinit(&reasons->all);
	cy_arena_deinit(&reasons->arena);
}
