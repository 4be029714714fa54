#include "power/selection.h"

#include "base/text.h"

enum {
	SOFTWARE_IDLE = CY_GROUP_BUSY | CY_GROUP_IDLE_COUNTS | CY_GROUP_IDLE_SHARES,
	OFF_BY_DEFAULT = CY_GROUP_DEBUG | CY_GROUP_IDLE_COUNTS,
};

static const struct group {
	const char *name;
	unsigned members; // 0 for all
} groups[] = {
	{ "all", 0 },
	{ "topology", CY_GROUP_TOPOLOGY },
	{ "frequency", CY_GROUP_FREQUENCY },
	{ "power", CY_GROUP_POWER },
	{ "idle", CY_GROUP_HWIDLE | CY_GROUP_IDLE_SHARES },
	{ "hwidle", CY_GROUP_HWIDLE },
	{ "swidle", SOFTWARE_IDLE },
	{ "sysfs", SOFTWARE_IDLE },
	{ "cpuidle", CY_GROUP_IDLE_COUNTS },
	{ "pct_idle", CY_GROUP_IDLE_SHARES },
	{ "cache", CY_GROUP_CACHE },
	{ "llc", CY_GROUP_CACHE },
	{ "other", CY_GROUP_OTHER },
};

struct chooser {
	const struct cy_power_column_vec *all;
	bool *on;
	bool estimates; // whether they count among the usual columns and in groups
	bool forces_estimates;
};

static bool is_estimate(const struct cy_power_column *column)
{
	return column->groups & CY_GROUP_ESTIMATES;
}

static bool is_member(const struct chooser *chooser, const struct cy_power_column *column,
		      const struct group *group)
{
	if (is_estimate(column))
		return chooser->estimates &&
		       (!group->members || group->members == CY_GROUP_FREQUENCY);
	return column->family != CY_COLUMN_ADDED &&
	       (!group->members || column->groups & group->members);
}

static bool is_called(const struct cy_power_column *column, struct cy_text name)
{
	return cy_text_is(name, column->name) || (column->alias && cy_text_is(name, column->alias));
}

static struct cy_error *unknown_name(const struct chooser *chooser, struct cy_text name)
{
	struct cy_suggestion suggestion = { .word = name };
	CY_FOR_EACH(column, chooser->all)
		cy_suggestion_offer(&suggestion, column->name);
	for (size_t i = 0; i < CY_COUNT(groups); i++)
		cy_suggestion_offer(&suggestion, groups[i].name);
	struct cy_error *err = cy_error_usage("there is no column '%.*s'", CY_TEXT_ARGS(name));
	err = cy_error_advise(err, "'cyclops turbostat --list' names this machine's columns");
	return cy_suggestion_advise(&suggestion, "", err);
}

static struct cy_error *turn(struct chooser *chooser, struct cy_text name, bool on)
{
	const struct group *group = NULL;
	for (size_t i = 0; i < CY_COUNT(groups); i++)
		if (cy_text_is(name, groups[i].name))
			group = &groups[i];
	bool known = group;
	for (size_t i = 0; i < chooser->all->count; i++) {
		const struct cy_power_column *column = &chooser->all->items[i];
		if (group ? is_member(chooser, column, group) : is_called(column, name)) {
			chooser->on[i] = on;
			known = true;
		}
	}
	return known ? NULL : unknown_name(chooser, name);
}

static void start_from_usual(struct chooser *chooser, bool from_all)
{
	for (size_t i = 0; i < chooser->all->count; i++) {
		const struct cy_power_column *column = &chooser->all->items[i];
		chooser->on[i] = is_estimate(column)
					 ? chooser->estimates
					 : from_all || !(column->groups & OFF_BY_DEFAULT);
	}
}

// What an option of its own asks for stays.
static void start_from_nothing(struct chooser *chooser)
{
	for (size_t i = 0; i < chooser->all->count; i++) {
		const struct cy_power_column *column = &chooser->all->items[i];
		chooser->on[i] &= column->family == CY_COLUMN_ADDED ||
				  (is_estimate(column) && chooser->forces_estimates);
	}
}

static struct cy_error *apply_choices(struct chooser *chooser,
				      const struct cy_power_choice_vec *choices)
{
	bool shown = false;
	CY_FOR_EACH(choice, choices) {
		if (choice->verb == CY_CHOICE_SHOW && !shown) {
			start_from_nothing(chooser);
			shown = true;
		}
		struct cy_text rest = cy_text_of(choice->names);
		for (struct cy_text name; cy_text_take_item(&rest, ',', &name);)
			CY_TRY(turn(chooser, name, choice->verb != CY_CHOICE_HIDE));
	}
	return NULL;
}

static bool counts_busy_time(const struct cy_power_column_vec *all)
{
	CY_FOR_EACH(column, all)
		if (column->groups & CY_GROUP_BUSY)
			return column->present;
	return false;
}

struct cy_error *cy_power_select(const struct cy_power_selection *selection,
				 const struct cy_power_columns *columns,
				 struct cy_power_column_vec *chosen)
{
	const struct cy_power_column_vec *all = &columns->all;
	CY_AUTO_FREE bool *on = calloc(all->count, sizeof(*on));
	CY_TRY_ALLOC(on);
	bool forced = selection->estimates == CY_ESTIMATES_ALWAYS;
	bool stand_in = selection->estimates == CY_ESTIMATES_AS_STAND_INS && !counts_busy_time(all);
	struct chooser chooser = { all, on, forced || stand_in, forced };
	start_from_usual(&chooser, selection->from_all);
	CY_TRY(apply_choices(&chooser, &selection->choices));
	for (size_t i = 0; i < all->count; i++) {
		const struct cy_power_column *column = &all->items[i];
		if (selection->without_topology && column->groups & CY_GROUP_TOPOLOGY)
			continue;
		if (on[i] && (column->present || selection->with_missing))
			CY_TRY_ALLOC(cy_power_column_vec_push(chosen, *column));
	}
	return NULL;
}

void cy_power_want(struct cy_power_description *description,
		   const struct cy_power_column_vec *columns)
{
	struct cy_power_counter *counters = description->counters.items;
	CY_FOR_EACH(column, columns)
		for (size_t i = 0; i < column->need_count; i++)
			counters[column->needs[i] - counters].wanted = true;
}
