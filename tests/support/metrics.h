// A set of metrics for a named CPU, evaluated from counts that a test gives by the events' names.
#pragma once

#include "support/unit.h"

#include <math.h>

#include "schedule/metric_groups.h"

struct rig {
	struct cy_event_context context;
	struct cy_plan_machine machine;
	struct cy_metrics set;
	struct cy_event_list list;
};

struct given {
	const char *event; // as written, or as shown to mean one box or kind of core
	double count;
};

static inline void must(struct cy_error *err)
{
	if (err)
		fail_msg("%s", err->message);
}

// Two sockets of four cores at 2 GHz, counted whole, with the watchdog on.
static inline void rig_init(struct rig *rig, const char *lists, const char *cpu, bool smt)
{
	setenv("CYCLOPS_EVENTS", lists, 1);
	*rig = (struct rig){ .context.cpu = cpu };
	must(cy_plan_machine_init(&rig->machine, &rig->context));
	rig->machine.smt = smt;
	struct cy_metric_machine machine = {
		.smt = smt,
		.core_wide = true,
		.cpus = smt ? 16 : 8,
		.cores = 8,
		.dies = 2,
		.packages = 2,
		.slots = 5,
		.tsc_hz = 2e9,
	};
	must(cy_metrics_init(&rig->set, &rig->context, &machine));
}

static inline void rig_deinit(struct rig *rig)
{
	cy_event_list_deinit(&rig->list);
	cy_metrics_deinit(&rig->set);
	cy_event_context_deinit(&rig->context);
}

static inline void rig_place(struct rig *rig)
{
	must(cy_metric_groups_add(&rig->set, &rig->list, &rig->machine));
}

static inline void rig_choose(struct rig *rig, const char *names)
{
	must(cy_metrics_choose(&rig->set, names));
	rig_place(rig);
}

// Over half a second. An event without a name ends the counts; those not given were not counted.
static inline void rig_evaluate(struct rig *rig, const struct given *given)
{
	CY_AUTO_FREE double *counts = calloc(rig->list.specs.count, sizeof(*counts));
	assert_non_null(counts);
	for (size_t i = 0; counts && i < rig->list.specs.count; i++) {
		const struct cy_event_spec *spec = &rig->list.specs.items[i];
		counts[i] = NAN;
		for (const struct given *one = given; one->event; one++)
			if (strcasecmp(one->event, spec->written) == 0 ||
			    strcasecmp(one->event, spec->name) == 0)
				counts[i] = one->count;
	}
	cy_metrics_evaluate(&rig->set, counts, 0.5);
}

static inline const struct cy_metric *rig_metric(const struct rig *rig, const char *name)
{
	CY_FOR_EACH(metric, &rig->set.chosen)
		if (strcmp(metric->name, name) == 0)
			return metric;
	fail_msg("%s was not chosen", name);
	abort();
}

static inline void check_metric(const struct rig *rig, const char *name, double expected)
{
	double value = rig_metric(rig, name)->value;
	if (!(fabs(value - expected) <= 1e-6 * fabs(expected)))
		fail_msg("%s is %.9g, not %.9g", name, value, expected);
}
