#include "schedule/plan.h"

#include <inttypes.h>

#include "schedule/assign.h"
#include "schedule/audit.h"
#include "schedule/passes.h"
#include "schedule/reasons.h"

// PMUs do not compete, so each is planned by itself, and their passes run side by side.
struct planner {
	struct cy_plan *plan;
	const struct cy_plan_machine *machine;
	const struct cy_event_list *list;
	struct cy_demand *demands; // one for each event
	struct cy_out words;

	// For the PMU at hand.
	int pmu;
	struct cy_bank bank;
	struct cy_demand watchdog;
	struct cy_stage stage;
	struct cy_demands flexible; // of groups that can run and are not pinned
	struct cy_group_vec shared, exclusive;
};

static void planner_deinit(struct planner *planner)
{
	cy_out_deinit(&planner->words);
	cy_group_vec_deinit(&planner->shared);
	cy_group_vec_deinit(&planner->exclusive);
}

static void place_group(struct planner *planner, size_t member, int pass, const char *obstacle)
{
	size_t leader = planner->list->specs.items[member].leader;
	size_t end = leader + cy_event_group_size(planner->list, leader);
	for (size_t i = leader; i < end; i++) {
		planner->plan->events[i].pass = pass;
		planner->plan->events[i].obstacle = obstacle;
	}
}

// Gives the words that were written to the group as its obstacle, on one line.
static struct cy_error *block_group(struct planner *planner, size_t member)
{
	struct cy_text rest = cy_out_contents(&planner->words), line;
	const char *obstacle = NULL;
	while (cy_text_take_line(&rest, &line)) {
		obstacle = cy_arena_printf(&planner->plan->arena, "%s%s%.*s", obstacle ?: "",
					   obstacle ? "; " : "", CY_TEXT_ARGS(line));
		CY_TRY_ALLOC(obstacle);
	}
	cy_out_clear(&planner->words);
	place_group(planner, member, CY_NO_PASS, obstacle);
	return NULL;
}

static struct cy_error *refuse(struct planner *planner, size_t event, struct cy_verdict verdict)
{
	cy_out_string(&planner->words, "the kernel refuses ");
	cy_out_printable(&planner->words, cy_text_of(planner->demands[event].name));
	cy_out_printf(&planner->words, ": %s", verdict.refusal);
	if (verdict.bad_bits)
		cy_out_printf(&planner->words, " (0x%" PRIx64 ")", verdict.bad_bits);
	return block_group(planner, event);
}

static int note_pmu(struct cy_plan *plan, const char *name, cy_counters counters)
{
	size_t i = 0;
	while (i < plan->pmu_count && strcmp(plan->pmus[i].name, name) != 0)
		i++;
	plan->pmu_count = CY_MAX(plan->pmu_count, i + 1);
	plan->pmus[i].name = name;
	plan->pmus[i].counters |= counters;
	return (int)i;
}

static struct cy_error *assess_events(struct planner *planner)
{
	struct cy_plan *plan = planner->plan;
	for (size_t i = 0; i < plan->event_count; i++)
		plan->events[i] = (struct cy_planned_event){ .counter = CY_NO_COUNTER,
							     .pass = CY_EVERY_PASS };
	for (size_t i = 0; i < plan->event_count; i++) {
		const struct cy_event_spec *spec = &planner->list->specs.items[i];
		struct cy_assessment found = cy_assess(planner->machine, spec);
		struct cy_bank bank = cy_bank_of(planner->machine, spec->pmu);
		struct cy_planned_event *event = &plan->events[i];
		planner->demands[i] = found.demand;
		planner->demands[i].event = i;
		event->allowed = found.demand.allowed;
		event->paired = found.demand.paired;
		event->forbidden = cy_forbidden_counters(&bank, spec->vendor_event, event->allowed);
		event->caveat = found.caveat;
		plan->pmu_of[i] = event->allowed ? note_pmu(plan, spec->pmu->name,
							    bank.counters | event->allowed)
						 : -1;
		if (found.verdict.refusal)
			CY_TRY(refuse(planner, i, found.verdict));
	}
	return NULL;
}

static bool fits_beside(struct cy_demands pinned, struct cy_demands more)
{
	const struct cy_demand *items[CY_MAX_COUNTERS];
	struct cy_demands all = { items, 0 };
	if (pinned.count + more.count > CY_MAX_COUNTERS)
		return false;
	CY_FOR_EACH(demand, &pinned)
		items[all.count++] = *demand;
	CY_FOR_EACH(demand, &more)
		items[all.count++] = *demand;
	return cy_assign(all, NULL);
}

// The group's demands are put at the end of `onto`, and stay there if it can run.
static struct cy_error *admit_group(struct planner *planner, size_t leader, struct cy_demands *onto)
{
	const struct cy_event_spec *spec = &planner->list->specs.items[leader];
	size_t size = cy_event_group_size(planner->list, leader);
	struct cy_demands demands = { onto->items + onto->count, 0 };
	for (size_t i = leader; i < leader + size; i++)
		if (planner->plan->pmu_of[i] == planner->pmu)
			demands.items[demands.count++] = &planner->demands[i];
	if (!demands.count || planner->plan->events[leader].obstacle)
		return NULL;

	if (!fits_beside(planner->stage.pinned, demands)) {
		cy_out_printf(&planner->words,
			      "the %s%s can never run: ", spec->attr.pinned ? "pinned " : "",
			      size > 1 ? "group" : "event");
		cy_write_reasons(&planner->words, &planner->stage, demands);
		return block_group(planner, leader);
	}
	onto->count += demands.count;
	if (!spec->attr.pinned)
		CY_TRY_ALLOC(cy_group_vec_push(spec->attr.exclusive ? &planner->exclusive
								    : &planner->shared,
					       (struct cy_group){ demands }));
	return NULL;
}

static struct cy_error *admit_groups(struct planner *planner, bool pinned)
{
	const struct cy_event_list *list = planner->list;
	for (size_t i = 0; i < list->specs.count; i += cy_event_group_size(list, i))
		if (list->specs.items[i].attr.pinned == pinned)
			CY_TRY(admit_group(planner, i,
					   pinned ? &planner->stage.pinned : &planner->flexible));
	return NULL;
}

// Turns the lines that were written into the plan's reasons.
static struct cy_error *keep_reasons(struct planner *planner)
{
	struct cy_plan *plan = planner->plan;
	bool several = plan->pmu_count > 1;
	struct cy_text rest = cy_out_contents(&planner->words), line;
	while (cy_text_take_line(&rest, &line)) {
		const char *reason = cy_arena_printf(&plan->arena, "%s%s%.*s",
						     several ? plan->pmus[planner->pmu].name : "",
						     several ? ": " : "", CY_TEXT_ARGS(line));
		CY_TRY_ALLOC(reason && cy_string_vec_push(&plan->reasons, reason));
	}
	cy_out_clear(&planner->words);
	return NULL;
}

static struct cy_error *explain(struct planner *planner, struct cy_packing shared)
{
	struct cy_out *words = &planner->words;
	struct cy_stage *stage = &planner->stage;
	if (!fits_beside(stage->pinned, planner->flexible)) {
		cy_write_reasons(words, stage, planner->flexible);
		size_t if_split = cy_least_passes(stage, planner->flexible);
		if (if_split > 1 && if_split < shared.least &&
		    planner->shared.count < planner->flexible.count)
			cy_out_string(words, "a group cannot be split, which leaves gaps\n");
	}
	if (planner->exclusive.count)
		cy_out_string(words, "a group with the modifier e shares the PMU with no other\n");
	return keep_reasons(planner);
}

// A pinned event can move between passes, and keeps the counter that it has in the first.
static void assign_pass(struct planner *planner, size_t pass)
{
	const struct cy_demand *items[CY_MAX_COUNTERS];
	struct cy_demands all = { items, 0 };
	struct cy_planned_event *events = planner->plan->events;
	CY_FOR_EACH(demand, &planner->stage.pinned)
		items[all.count++] = *demand;
	CY_FOR_EACH(demand, &planner->flexible)
		if (events[(*demand)->event].pass == (int)pass)
			items[all.count++] = *demand;

	int counters[CY_MAX_COUNTERS];
	if (!cy_assign(all, counters))
		return;
	for (size_t i = 0; i < all.count; i++)
		if (!items[i]->name)
			planner->plan->pmus[planner->pmu].watchdog[pass] = counters[i];
		else if (events[items[i]->event].counter == CY_NO_COUNTER)
			events[items[i]->event].counter = counters[i];
}

static void turn_to_pmu(struct planner *planner, int pmu)
{
	size_t first = 0;
	while (planner->plan->pmu_of[first] != pmu)
		first++;
	planner->pmu = pmu;
	planner->bank = cy_bank_of(planner->machine, planner->list->specs.items[first].pmu);
	planner->bank.counters = planner->plan->pmus[pmu].counters;
	planner->flexible.count = planner->shared.count = planner->exclusive.count = 0;
	struct cy_demands *pinned = &planner->stage.pinned;
	pinned->count = 0;
	if (cy_watchdog_demand(planner->machine, &planner->bank, &planner->watchdog))
		pinned->items[pinned->count++] = &planner->watchdog;
}

static struct cy_error *plan_pmu(struct planner *planner, int64_t allowance)
{
	struct cy_plan *plan = planner->plan;
	CY_TRY(admit_groups(planner, true));
	CY_TRY(admit_groups(planner, false));
	struct cy_packing packing;
	CY_TRY(cy_pack(&planner->stage, &planner->shared, allowance, &packing));
	CY_FOR_EACH(group, &planner->shared)
		place_group(planner, group->demands.items[0]->event, (int)group->pass, NULL);
	size_t passes = packing.passes;
	CY_FOR_EACH(group, &planner->exclusive)
		place_group(planner, group->demands.items[0]->event, (int)passes++, NULL);
	plan->pass_count = CY_MAX(plan->pass_count, passes);
	plan->least_passes = CY_MAX(plan->least_passes, packing.least + planner->exclusive.count);

	// No plan has more passes than events.
	int *watchdog = CY_ARENA_NEW(&plan->arena, int, plan->event_count);
	CY_TRY_ALLOC(plan->pmus[planner->pmu].watchdog = watchdog);
	for (size_t pass = 0; pass < plan->event_count; pass++)
		watchdog[pass] = CY_NO_COUNTER;
	for (size_t pass = 0; pass < CY_MAX(passes, (size_t)1); pass++)
		assign_pass(planner, pass);
	return passes > 1 ? explain(planner, packing) : NULL;
}

struct cy_error *cy_plan_init(struct cy_plan *plan, const struct cy_plan_machine *machine,
			      const struct cy_event_list *list)
{
	size_t count = list->specs.count, room = count + 1; // the watchdog is one more
	struct cy_arena *arena = &plan->arena;
	CY_SCOPED(planner) planner = { plan, machine, list, .stage.bank = &planner.bank };
	cy_out_init_memory(&planner.words);
	plan->event_count = count;
	plan->pass_count = plan->least_passes = 1;
	CY_TRY_ALLOC(plan->events = CY_ARENA_NEW(arena, struct cy_planned_event, room));
	CY_TRY_ALLOC(plan->pmus = CY_ARENA_NEW(arena, struct cy_planned_pmu, room));
	CY_TRY_ALLOC(plan->pmu_of = CY_ARENA_NEW(arena, int, room));
	CY_TRY_ALLOC(planner.demands = CY_ARENA_NEW(arena, struct cy_demand, room));
	CY_TRY_ALLOC(planner.flexible.items = CY_ARENA_NEW(arena, const struct cy_demand *, room));
	CY_TRY_ALLOC(planner.stage.pinned.items =
			     CY_ARENA_NEW(arena, const struct cy_demand *, room));

	CY_TRY(assess_events(&planner));
	for (size_t pmu = 0; pmu < plan->pmu_count; pmu++) {
		turn_to_pmu(&planner, (int)pmu);
		CY_TRY(plan_pmu(&planner, CY_SEARCH_ALLOWANCE / (int64_t)plan->pmu_count));
	}
	plan->fits = plan->pass_count == 1;
	for (size_t i = 0; i < count; i++)
		plan->fits &= !plan->events[i].obstacle;
	return NULL;
}

void cy_plan_deinit(struct cy_plan *plan)
{
	cy_string_vec_deinit(&plan->reasons);
	cy_arena_deinit(&plan->arena);
}

static bool fits_on_pmu(const struct cy_plan_machine *machine, const struct cy_pmu *pmu,
			const struct cy_event_spec *const *specs, size_t count)
{
	struct cy_demand demands[CY_MAX_COUNTERS];
	const struct cy_demand *items[CY_MAX_COUNTERS];
	struct cy_bank bank = cy_bank_of(machine, pmu);
	size_t used = cy_watchdog_demand(machine, &bank, &demands[0]);
	for (size_t i = 0; i < count; i++) {
		if (specs[i]->pmu != pmu)
			continue;
		struct cy_assessment found = cy_assess(machine, specs[i]);
		if (found.verdict.refusal || used == CY_MAX_COUNTERS)
			return false;
		if (found.demand.allowed)
			demands[used++] = found.demand;
	}
	for (size_t i = 0; i < used; i++)
		items[i] = &demands[i];
	return cy_assign((struct cy_demands){ items, used }, NULL);
}

bool cy_plan_group_fits(const struct cy_plan_machine *machine,
			const struct cy_event_spec *const *specs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if ((!i || specs[i]->pmu != specs[i - 1]->pmu) &&
		    !fits_on_pmu(machine, specs[i]->pmu, specs, count))
			return false;
	return true;
}

static bool same_dispute(const struct cy_planned_event *a, const struct cy_planned_event *b)
{
	return a->forbidden == b->forbidden && !((a->allowed ^ b->allowed) & CY_ALL_GENERAL);
}

void cy_plan_warn(const struct cy_plan *plan, const struct cy_plan_machine *machine,
		  const struct cy_event_list *list, struct cy_warnings *warnings)
{
	for (size_t i = 0; i < plan->event_count; i++) {
		const struct cy_planned_event *event = &plan->events[i];
		size_t first = 0;
		while (event->forbidden && !same_dispute(&plan->events[first], event))
			first++;
		if (!event->forbidden || first < i)
			continue;
		struct cy_name_list names = { 0 };
		for (size_t other = i; other < plan->event_count; other++)
			if (same_dispute(&plan->events[other], event))
				cy_name_list_add(&names, list->specs.items[other].name);

		CY_SCOPED(cy_out) words;
		cy_out_init_memory(&words);
		cy_name_list_write(&words, &names);
		cy_out_string(&words, " may miscount: the kernel may use ");
		cy_write_counters_in_words(&words, event->forbidden);
		cy_out_string(&words, ", which the vendor's list forbids");
		cy_warn(warnings, "%s", cy_out_contents(&words).start);
	}
}
