// From stat's options to the events and metrics that it counts.
#include "cli/stat.h"
#include "schedule/metric_groups.h"

// Gives the names of a -G to the written events that have none yet, in order. A lone name serves
// for them all, and an empty one means no cgroup.
static struct cy_error *assign_cgroups(struct cy_event_list *list, const char *text,
				       struct cy_string_vec *cgroups)
{
	char *rest = cy_arena_strdup(&list->arena, text);
	CY_TRY_ALLOC(rest);
	bool lone = !strchr(text, ',');
	for (size_t i = cgroups->count; i < list->specs.count; i++) {
		size_t item = list->specs.items[i].item;
		const char *name = item < i ? cgroups->items[item]
				   : lone   ? text
					    : strsep(&rest, ",");
		CY_TRY_ALLOC(cy_string_vec_push(cgroups, name));
	}
	if (!lone && rest)
		return cy_error_usage("-G %s names more cgroups than there are events before it",
				      text);
	return NULL;
}

static size_t count_cgroup_options(const struct cy_stat_settings *settings, const char **last)
{
	size_t given = 0;
	CY_FOR_EACH(choice, &settings->choices) {
		*last = choice->cgroups ?: *last;
		given += !!choice->cgroups;
	}
	return given;
}

static struct cy_error *add_written(struct cy_roster *roster,
				    const struct cy_stat_settings *settings,
				    struct cy_event_context *context, struct cy_string_vec *cgroups)
{
	const char *last = NULL;
	bool several = count_cgroup_options(settings, &last) > 1;
	CY_FOR_EACH(choice, &settings->choices) {
		if (choice->events)
			CY_TRY(cy_event_list_parse(&roster->list, context, choice->events));
		else if (cgroups->count < roster->list.specs.count)
			CY_TRY(assign_cgroups(&roster->list, choice->cgroups, cgroups));
		else if (several)
			return cy_error_advise(
				cy_error_usage("-G %s has no events before it", choice->cgroups),
				"repeat -e EVENTS -G NAME for each cgroup");
	}
	roster->written = roster->list.specs.count;
	return NULL;
}

static struct cy_error *add_metrics(struct cy_roster *roster,
				    const struct cy_stat_settings *settings,
				    struct cy_event_context *context)
{
	const struct cy_target_request *target = &settings->target;
	bool on_cpus = (target->all_cpus || target->cpus) && !target->pids && !target->tids &&
		       !target->all_threads;
	bool by_default = !settings->null_run && !roster->written && !settings->metrics.count &&
			  !settings->topdown;
	if (!by_default && !settings->metrics.count && !settings->topdown && !settings->detail)
		return NULL;
	struct cy_metric_machine machine = {
		.this_host = true,
		.on_cpus = on_cpus,
		.core_wide = on_cpus && !target->cpus && settings->aggregation != CY_AGGREGATE_CPU,
	};
	struct cy_metrics *metrics = &roster->metrics;
	CY_TRY(cy_metrics_init(metrics, context, &machine));
	CY_FOR_EACH(names, &settings->metrics)
		CY_TRY(cy_metrics_choose(metrics, *names));
	if (settings->topdown)
		CY_TRY(cy_metrics_choose_topdown(metrics, (unsigned)settings->topdown_level));
	if (by_default)
		CY_TRY(cy_metrics_choose_default(metrics, 0));
	roster->has_detail = settings->detail;
	roster->first_detail = metrics->chosen.count;
	CY_TRY(cy_metrics_choose_detail(metrics, (unsigned)settings->detail));
	struct cy_plan_machine counters;
	CY_TRY(cy_plan_machine_init(&counters, context));
	return cy_metric_groups_add(metrics, &roster->list, &counters);
}

// A -G with no event before it is for all that have no cgroup, and so is the only -G for the
// events of metrics.
static struct cy_error *finish_cgroups(struct cy_roster *roster,
				       const struct cy_stat_settings *settings,
				       struct cy_string_vec *cgroups)
{
	const char *last = NULL;
	size_t given = count_cgroup_options(settings, &last);
	if (!given)
		return NULL;
	if (given == 1 &&
	    (!cgroups->count || (cgroups->count == roster->written && !strchr(last, ','))))
		CY_TRY(assign_cgroups(&roster->list, last, cgroups));
	roster->cgroups =
		CY_ARENA_NEW(&roster->list.arena, const char *, roster->list.specs.count + 1);
	CY_TRY_ALLOC(roster->cgroups);
	for (size_t i = 0; i < cgroups->count; i++) {
		const struct cy_event_spec *spec = &roster->list.specs.items[i];
		const char *name = roster->cgroups[i] = cgroups->items[i];
		// These come from the CPUs' own totals, which know nothing of cgroups.
		if (name && *name && spec->tool && spec->tool != CY_TOOL_DURATION_TIME)
			return cy_error_advise(
				cy_error_usage("%s cannot be measured for a cgroup", spec->name),
				"cpu-clock gives the time that a cgroup ran");
	}
	return NULL;
}

// An event's own modifiers prevail, or its row would show the opposite of what its name says.
static void restrict_levels(struct cy_event_list *list, bool user)
{
	CY_FOR_EACH(spec, &list->specs) {
		if (spec->levels_chosen)
			continue;
		spec->attr.exclude_kernel = user;
		spec->attr.exclude_user = !user;
		spec->levels_chosen = true;
	}
}

struct cy_error *cy_stat_roster_init(struct cy_roster *roster,
				     const struct cy_stat_settings *settings,
				     struct cy_event_context *context)
{
	CY_SCOPED(cy_string_vec) cgroups = { 0 };
	CY_TRY(add_written(roster, settings, context, &cgroups));
	CY_TRY(add_metrics(roster, settings, context));
	if (settings->rows.metrics_only && !roster->metrics.chosen.count)
		return cy_error_usage("--metric-only would show nothing: choose metrics with -M");
	CY_TRY(finish_cgroups(roster, settings, &cgroups));
	if (settings->all_user || settings->all_kernel)
		restrict_levels(&roster->list, settings->all_user);
	roster->fates = CY_ARENA_NEW(&roster->list.arena, struct cy_event_fate,
				     roster->list.specs.count + 1);
	CY_TRY_ALLOC(roster->fates);
	return NULL;
}

void cy_stat_roster_deinit(struct cy_roster *roster)
{
	for (size_t i = 0; roster->fates && i < roster->list.specs.count; i++)
		cy_error_destroy(roster->fates[i].failure);
	cy_metrics_deinit(&roster->metrics);
	cy_event_list_deinit(&roster->list);
}
