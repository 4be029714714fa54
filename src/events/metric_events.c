// The events that formulas name. A name may stand for several, such as the boxes of an uncore unit,
// and its value is then their sum.
#include "events/metric_compiler.h"

bool cy_event_specs_count_alike(const struct cy_event_spec *a, const struct cy_event_spec *b)
{
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): `flags` covers the unnamed bits.
	return memcmp(&a->attr, &b->attr, sizeof(a->attr)) == 0 && a->tool == b->tool &&
	       a->per_core == b->per_core && strcmp(a->pmu->name, b->pmu->name) == 0;
}

static struct cy_error *intern(struct cy_metric_compiler *compiler,
			       const struct cy_event_spec *spec, uint32_t *ret)
{
	struct cy_metric_event_vec *events = &compiler->events;
	for (*ret = 0; *ret < events->count; ++*ret)
		if (cy_event_specs_count_alike(&events->items[*ret].spec, spec))
			return NULL;
	struct cy_metric_event event = { *spec, .leader = *ret };
	event.spec.item = *ret;
	event.spec.implied = false;
	// The time is an input of its own, since a line of one CPU has no count of it.
	uint32_t input = spec->tool == CY_TOOL_DURATION_TIME ? CY_INPUT_SECONDS
							     : CY_INPUT_FIRST_EVENT + *ret;
	CY_TRY(cy_program_input(&compiler->program, input, &event.step));
	CY_TRY_ALLOC(cy_metric_event_vec_push(events, event));
	return NULL;
}

// Appends the indices of the events that a name stands for. Of a hybrid's cores, `pmu` picks one.
static struct cy_error *find_sources(struct cy_metric_compiler *compiler, const char *name,
				     const char *pmu, struct cy_u32_vec *sources)
{
	struct cy_event_spec_vec *specs = &compiler->parsed.specs;
	specs->count = 0;
	CY_TRY(cy_event_list_parse(&compiler->parsed, compiler->context, name));
	CY_FOR_EACH(spec, specs) {
		if (spec->implied ||
		    (pmu && spec->pmu->is_core && strcmp(spec->pmu->name, pmu) != 0))
			continue;
		size_t known = compiler->events.count;
		uint32_t index, leader;
		CY_TRY(intern(compiler, spec, &index));
		CY_TRY(intern(compiler, &specs->items[spec->leader], &leader));
		CY_TRY_ALLOC(cy_u32_vec_push(sources, index));
		compiler->events.items[index].leader = leader;
		if (index >= known && !spec->pmu->is_core)
			compiler->events.items[index].spec.item = sources->items[0];
	}
	return sources->count ? NULL : cy_error_usage("%s has no event %s", pmu, name);
}

struct cy_error *cy_metric_duration_event(struct cy_metric_compiler *compiler, uint32_t *ret)
{
	CY_SCOPED(cy_u32_vec) sources = { 0 };
	CY_TRY(find_sources(compiler, "duration_time", NULL, &sources));
	*ret = sources.items[0];
	return NULL;
}

static struct cy_error *has_event(struct cy_metric_compiler *compiler,
				  const struct cy_metric_definition *asker, const char *name,
				  bool *ret)
{
	// Looking further than sysfs would read the list.
	if (asker->builtin) {
		struct cy_pmu_event event;
		*ret = asker->core && cy_pmu_find_event(asker->core, cy_text_of(name), &event);
		return NULL;
	}
	CY_SCOPED(cy_u32_vec) sources = { 0 };
	struct cy_error *err = find_sources(compiler, name, cy_metric_hybrid_pmu(asker), &sources);
	*ret = !err;
	if (err && err->kind != CY_ERROR_USAGE)
		return err;
	cy_error_destroy(err);
	return NULL;
}

// "EVENT:R", "EVENT/terms/R" or "cpu_core/EVENT/R" is how long the event's instructions take to
// retire. Returns nothing for any other name.
static struct cy_text retire_latency_event(const char *name)
{
	if (!cy_ends_with(name, ":R") && !cy_ends_with(name, "/R"))
		return cy_text_of("");
	size_t length = strcspn(name, ":/");
	if (name[length] == '/' && (cy_starts_with(name, "cpu/") || cy_starts_with(name, "cpu_")))
		name += length + 1;
	return (struct cy_text){ name, strcspn(name, ":/,") };
}

static struct cy_error *ask_retire_latency(struct cy_metric_compiler *compiler,
					   struct cy_text event, uint32_t *ret)
{
	struct cy_vendor_list *list;
	const struct cy_vendor_latency *latency;
	CY_TRY(cy_event_context_vendor_list(compiler->context, &list));
	CY_TRY(cy_vendor_retire_latency(list, event, &latency));
	if (!latency)
		return cy_error_new("the list has no retire latency for %.*s", CY_TEXT_ARGS(event));
	return cy_program_number(&compiler->program, latency->mean, ret);
}

static struct cy_error *add_up(struct cy_metric_compiler *compiler,
			       const struct cy_u32_vec *sources, uint32_t *ret)
{
	const struct cy_metric_event *events = compiler->events.items;
	*ret = events[sources->items[0]].step;
	for (size_t i = 1; i < sources->count; i++)
		CY_TRY(cy_program_combine(&compiler->program, CY_OP_ADD, *ret,
					  events[sources->items[i]].step, ret));
	return NULL;
}

struct cy_error *cy_metric_ask_event(struct cy_metric_compiler *compiler,
				     const struct cy_metric_definition *asker,
				     const struct cy_expression *name, uint32_t *ret)
{
	struct cy_program *program = &compiler->program;
	if (name->question == CY_ASK_HAS_EVENT) {
		bool has;
		CY_TRY(has_event(compiler, asker, name->name, &has));
		return cy_program_number(program, has, ret);
	}
	struct cy_text timed = retire_latency_event(name->name);
	if (timed.length)
		return ask_retire_latency(compiler, timed, ret);

	CY_SCOPED(cy_u32_vec) sources = { 0 };
	CY_TRY(find_sources(compiler, name->name, cy_metric_hybrid_pmu(asker), &sources));
	const struct cy_metric_event *events = compiler->events.items;
	switch (name->question) {
	case CY_ASK_SOURCE_COUNT:
		return cy_program_number(program, (double)sources.count, ret);
	case CY_ASK_SCALE:
		return cy_program_number(program, events[sources.items[0]].spec.scale, ret);
	case CY_ASK_ONE_SOURCE:
		if (name->number >= (double)sources.count)
			return cy_error_new("there is no %s[%g]: the last is [%zu]", name->name,
					    name->number, sources.count - 1);
		*ret = events[sources.items[(size_t)name->number]].step;
		return NULL;
	default:
		return add_up(compiler, &sources, ret);
	}
}
