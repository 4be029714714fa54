// Which metrics a name, a group or an option means.
#include <stdio.h>

#include "events/metric_compiler.h"

// The metrics of one name or group. Those that this machine cannot give are left out, which is an
// error only if none remains.
struct choice {
	struct cy_metrics *set;
	size_t found, added;
	struct cy_error *first_failure;
};

static void choice_deinit(struct choice *choice)
{
	cy_error_destroy(choice->first_failure);
}

static struct cy_error *offer(struct choice *choice, struct cy_metric_definition *definition)
{
	struct cy_metrics *set = choice->set;
	choice->found++;
	struct cy_error *err = cy_metrics_add(set, definition, false);
	choice->added += !err;
	if (!err || err == &cy_error_no_memory)
		return err;
	const char *note = cy_arena_printf(&set->compiler->arena, "%s is left out: %s",
					   definition->text.name, err->message);
	err = cy_error_wrap(err, "metric %s", definition->text.name);
	choice->first_failure = cy_error_first(choice->first_failure, err);
	CY_TRY_ALLOC(note && cy_string_vec_push(&set->left_out, note));
	return NULL;
}

static struct cy_error *conclude(struct choice *choice)
{
	return choice->added ? NULL : CY_STEAL(choice->first_failure);
}

static bool lists_group(const struct cy_vendor_metric *metric, struct cy_text name)
{
	struct cy_text rest = cy_text_of(metric->groups ? metric->groups : ""), group;
	while (cy_text_take_item(&rest, ';', &group))
		if (group.length == name.length &&
		    strncasecmp(group.start, name.start, name.length) == 0)
			return true;
	return false;
}

// Linux's lists make groups of the tree's levels and of each node's children. These serve for all.
static bool is_in_tree_group(const struct cy_vendor_metric *metric, struct cy_text name)
{
	char group[128];
	snprintf(group, sizeof(group), "TopdownL%u", metric->level);
	if (metric->level && cy_text_is_nocase(name, group))
		return true;
	snprintf(group, sizeof(group), "%s_group", metric->parent ? metric->parent : "");
	return metric->parent && cy_text_is_nocase(name, group);
}

// Linux's lists put "tma_" before the names of perfmon's top-down metrics, which answer to both.
static bool answers_to(const struct cy_vendor_metric *metric, struct cy_text name)
{
	if (metric->language == CY_METRIC_PERFMON)
		cy_text_take_prefix(&name, "tma_");
	return cy_text_is_nocase(name, metric->name) || lists_group(metric, name) ||
	       is_in_tree_group(metric, name);
}

static struct cy_error *suggest_from(struct cy_arena *arena, struct cy_suggestion *suggestion,
				     const struct cy_metric_definitions *definitions)
{
	CY_FOR_EACH(definition, definitions) {
		const struct cy_vendor_metric *metric = &definition->text;
		cy_suggestion_offer(suggestion, metric->name);
		struct cy_text rest = cy_text_of(metric->groups ? metric->groups : ""), group;
		while (cy_text_take_item(&rest, ';', &group)) {
			const char *copy = cy_arena_copy(arena, group.start, group.length);
			CY_TRY_ALLOC(copy);
			cy_suggestion_offer(suggestion, copy);
		}
	}
	return NULL;
}

#define NO_LIST                                            \
	"no list with metrics is installed for this CPU; " \
	"get one with 'cyclops events fetch' or 'cyclops events import'"

static struct cy_error *advise_list(const struct cy_metric_compiler *compiler, struct cy_error *err)
{
	if (compiler->listed.count)
		return cy_error_advise(err, "'cyclops list metric' shows what this CPU has");
	return cy_error_advise(err, NO_LIST);
}

// The shortest that holds the word: "tma_memory_bound" for "memory_bound".
static const char *find_longer_name(struct cy_metric_compiler *compiler, struct cy_text name)
{
	const char *word = cy_arena_copy(&compiler->arena, name.start, name.length), *best = NULL;
	CY_FOR_EACH(definition, &compiler->listed) {
		const char *other = definition->text.name;
		if (word && strcasestr(other, word) && (!best || strlen(other) < strlen(best)))
			best = other;
	}
	return best;
}

static struct cy_error *unknown_name(struct cy_metric_compiler *compiler, struct cy_text name)
{
	struct cy_suggestion suggestion = { .word = name };
	CY_TRY(suggest_from(&compiler->arena, &suggestion, &compiler->listed));
	CY_TRY(suggest_from(&compiler->arena, &suggestion, &compiler->builtin));
	if (cy_text_is_nocase(name, "ipc"))
		suggestion.best = "insn_per_cycle";
	else if (!suggestion.best)
		suggestion.best = find_longer_name(compiler, name);
	struct cy_error *err =
		cy_error_usage("there is no metric or group of metrics '%.*s'", CY_TEXT_ARGS(name));
	if (!suggestion.best)
		return advise_list(compiler, err);
	if (compiler->listed.count)
		return cy_suggestion_advise(&suggestion, "", err);
	// "TopdownL2" is near a built-in name, but it is the list that is missing.
	return cy_error_advise(err, "did you mean '%s'? Otherwise, " NO_LIST, suggestion.best);
}

// A built-in metric's own name reads no list, except that the vendor's top-down formulas come
// before the built-in ones, which lack its corrections.
static struct cy_error *choose_one(struct cy_metrics *set, struct cy_text name)
{
	struct cy_metric_compiler *compiler = set->compiler;
	CY_SCOPED(choice) choice = { set };
	CY_TRY(cy_metric_load_builtin(compiler));
	bool is_builtin = false;
	CY_FOR_EACH(definition, &compiler->builtin) {
		if (definition->text.level || !answers_to(&definition->text, name))
			continue;
		is_builtin |= cy_text_is_nocase(name, definition->text.name);
		CY_TRY(offer(&choice, definition));
	}
	if (is_builtin)
		return conclude(&choice);

	CY_TRY(cy_metric_load_listed(compiler));
	CY_FOR_EACH(definition, &compiler->listed)
		if (answers_to(&definition->text, name))
			CY_TRY(offer(&choice, definition));
	if (choice.found)
		return conclude(&choice);
	CY_FOR_EACH(definition, &compiler->builtin)
		if (answers_to(&definition->text, name))
			CY_TRY(offer(&choice, definition));
	return choice.found ? conclude(&choice) : unknown_name(compiler, name);
}

struct cy_error *cy_metrics_choose(struct cy_metrics *set, const char *names)
{
	struct cy_text rest = cy_text_of(names), name;
	if (!cy_text_take_item(&rest, ',', &name))
		return cy_error_usage("the list of metrics is empty");
	do
		CY_TRY(choose_one(set, name));
	while (cy_text_take_item(&rest, ',', &name));
	return NULL;
}

static struct cy_error *offer_tree(struct choice *choice, struct cy_metric_definitions *definitions,
				   unsigned level)
{
	CY_FOR_EACH(definition, definitions)
		if (definition->text.level && definition->text.level <= level)
			CY_TRY(offer(choice, definition));
	return NULL;
}

struct cy_error *cy_metrics_choose_topdown(struct cy_metrics *set, unsigned level)
{
	struct cy_metric_compiler *compiler = set->compiler;
	CY_TRY(cy_metric_load_listed(compiler));
	unsigned deepest = 0;
	CY_FOR_EACH(definition, &compiler->listed)
		deepest = CY_MAX(deepest, definition->text.level);
	if (level > 1 && !deepest)
		CY_TRY_ALLOC(cy_string_vec_push(
			&set->left_out,
			"top-down levels below 1 are left out: they need "
			"the vendor's list, which 'cyclops events fetch' downloads"));

	CY_SCOPED(choice) choice = { set };
	CY_TRY(cy_metric_load_builtin(compiler));
	CY_TRY(offer_tree(&choice, deepest ? &compiler->listed : &compiler->builtin, level));
	if (deepest || choice.added)
		return conclude(&choice);
	if (!compiler->builtin.items[0].core)
		return cy_error_new(
			"top-down needs hardware counters, and this machine exposes none");
	return advise_list(compiler,
			   cy_error_new("the kernel offers no top-down events on this CPU"));
}

// With SMT on, the older top-down events count both threads of a core, which takes privileges and
// says little about one task.
static bool suits_default_topdown(struct cy_metric_compiler *compiler, const struct cy_pmu *core)
{
	struct cy_pmu_event event;
	if (!core || !cy_pmu_find_event(core, cy_text_of("topdown-total-slots"), &event))
		return core;
	double core_wide;
	CY_AUTO(cy_error) *err = cy_metric_constant(compiler, "core_wide", &core_wide);
	return !err && core_wide != 0;
}

// What this machine cannot give is passed over in silence, since nobody asked for it.
static struct cy_error *add_by_default(struct cy_metrics *set,
				       struct cy_metric_definition *definition)
{
	size_t before = set->chosen.count;
	struct cy_error *err = cy_metrics_add(set, definition, true);
	if (err && err->kind != CY_ERROR_USAGE)
		return err;
	cy_error_destroy(err);
	// Without counters, perf shows the line of cycles alone, which is enough to say so.
	if (set->chosen.count > before && !definition->core &&
	    cy_metric_uses_a_core(set->compiler, &set->chosen.items[before]) &&
	    strcmp(definition->text.name, "cycles_frequency") != 0)
		cy_metric_deinit(&set->chosen.items[--set->chosen.count]);
	return NULL;
}

static struct cy_error *add_group_by_default(struct cy_metrics *set, const char *group)
{
	struct cy_metric_compiler *compiler = set->compiler;
	CY_TRY(cy_metric_load_builtin(compiler));
	CY_FOR_EACH(definition, &compiler->builtin)
		if (strcmp(definition->text.groups, group) == 0 &&
		    (!definition->text.level || suits_default_topdown(compiler, definition->core)))
			CY_TRY(add_by_default(set, definition));
	return NULL;
}

struct cy_error *cy_metrics_choose_detail(struct cy_metrics *set, unsigned detail)
{
	static const char *const groups[] = { "Default2", "Default3", "Default4" };
	for (size_t i = 0; i < detail && i < CY_COUNT(groups); i++)
		CY_TRY(add_group_by_default(set, groups[i]));
	return NULL;
}

struct cy_error *cy_metrics_choose_default(struct cy_metrics *set, unsigned detail)
{
	CY_TRY(add_group_by_default(set, "Default"));
	CY_TRY(add_group_by_default(set, "TopdownL1"));
	return cy_metrics_choose_detail(set, detail);
}
