// The search against brute force, on demands drawn from the real tables.
#include "schedule/passes.h"

#include "schedule/assign.h"
#include "schedule/machine.h"
#include "support/unit.h"

enum {
	MOST_GROUPS = 9,
	MOST_DEMANDS = 3 * MOST_GROUPS + 1,
};

struct problem {
	struct cy_bank bank;
	struct cy_stage stage;
	struct cy_demand demands[MOST_DEMANDS];
	const struct cy_demand *pointers[MOST_DEMANDS];
	struct cy_group groups[MOST_GROUPS];
	struct cy_group_vec vec;
};

static bool subset_runs(const struct problem *problem, unsigned subset)
{
	const struct cy_demand *items[MOST_DEMANDS];
	struct cy_demands all = { items, 0 };
	CY_FOR_EACH(demand, &problem->stage.pinned)
		items[all.count++] = *demand;
	for (size_t i = 0; i < problem->vec.count; i++)
		if (subset >> i & 1)
			CY_FOR_EACH(demand, &problem->groups[i].demands)
				items[all.count++] = *demand;
	return cy_assign(all, NULL);
}

static void draw_demand(uint64_t *seed, const struct cy_bank *bank, struct cy_demand *demand)
{
	static const uint16_t codes[] = { 0x003c, 0x00c0, 0x0300, 0x01c0, 0x0148, 0x08d1, 0x81d0,
					  0x01cd, 0x02cd, 0x01c6, 0x04a4, 0x0151, 0x0160, 0x00c4,
					  0x00c5, 0x412e, 0x0003, 0x0003, 0x0076 };
	// Knights Landing takes 0x4000 in its second offcore register only.
	static const uint64_t values[] = { 1, 2, 4, 0x4000 };
	do {
		struct cy_raw_code code = { codes[random_below(seed, CY_COUNT(codes))],
					    values[random_below(seed, CY_COUNT(values))] };
		if (!random_below(seed, 4))
			code.config = bank->core->offcore[random_below(seed, 2)].code;
		*demand = (struct cy_demand){ .name = "event" };
		cy_constrain(bank, code, random_below(seed, 8) ? 0 : 2, demand);
	} while (!demand->allowed);
}

static void draw_problem(uint64_t *seed, struct problem *problem)
{
	static const char *const cpus[] = { "nhm", "wsm", "snb", "ivb", "hsw", "bdw",
					    "skl", "knl", "icx", "spr", "zen3" };
	struct cy_cpu_id id;
	assert_null(cy_cpu_id_parse(cpus[random_below(seed, CY_COUNT(cpus))], &id));
	struct cy_plan_machine machine = { cy_model_find(&id) };
	machine.smt = random_below(seed, 2);
	machine.watchdog = random_below(seed, 2);
	*problem = (struct problem){ .bank = cy_core_bank(&machine, "cpu") };
	for (size_t i = 0; i < MOST_DEMANDS; i++)
		problem->pointers[i] = &problem->demands[i];
	size_t used = cy_watchdog_demand(&machine, &problem->bank, &problem->demands[0]);
	problem->stage = (struct cy_stage){ &problem->bank, { problem->pointers, used } };
	problem->vec.items = problem->groups;

	for (size_t wanted = 2 + random_below(seed, MOST_GROUPS - 1);
	     problem->vec.count < wanted;) {
		size_t size = 1 + random_below(seed, 3), index = problem->vec.count++;
		for (size_t i = used; i < used + size; i++) {
			draw_demand(seed, &problem->bank, &problem->demands[i]);
			problem->demands[i].event = i;
		}
		problem->groups[index].demands =
			(struct cy_demands){ problem->pointers + used, size };
		if (subset_runs(problem, 1U << index))
			used += size;
		else
			problem->vec.count--;
	}
}

static size_t fewest_by_brute_force(const struct problem *problem)
{
	bool runs[1 << MOST_GROUPS];
	size_t fewest[1 << MOST_GROUPS] = { 0 };
	unsigned all = (1U << problem->vec.count) - 1;
	for (unsigned set = 1; set <= all; set++) {
		runs[set] = subset_runs(problem, set);
		fewest[set] = MOST_GROUPS;
		for (unsigned part = set; part; part = (part - 1) & set)
			if (runs[part])
				fewest[set] = CY_MIN(fewest[set], fewest[set & ~part] + 1);
	}
	return fewest[all];
}

static struct cy_packing pack_and_check(struct problem *problem, int64_t allowance)
{
	struct cy_packing packing;
	assert_null(cy_pack(&problem->stage, &problem->vec, allowance, &packing));
	unsigned members[MOST_GROUPS] = { 0 };
	for (size_t i = 0; i < problem->vec.count; i++) {
		assert_true(problem->groups[i].pass < packing.passes);
		members[problem->groups[i].pass] |= 1U << i;
	}
	for (size_t pass = 0; pass < packing.passes; pass++)
		assert_true(members[pass] && subset_runs(problem, members[pass]));
	return packing;
}

static void the_search_agrees_with_brute_force(void **state)
{
	uint64_t seed = 3;
	size_t unproved = 0, improved = 0;
	for (int round = 0; round < 4000; round++) {
		struct problem problem;
		draw_problem(&seed, &problem);
		size_t fewest = fewest_by_brute_force(&problem);
		struct cy_packing best = pack_and_check(&problem, CY_SEARCH_ALLOWANCE);
		assert_int_equal(best.passes, fewest);
		assert_int_equal(best.least, fewest);

		// Without an allowance, the plan is still valid, and its claim still true.
		struct cy_packing hasty = pack_and_check(&problem, 0);
		assert_in_range(fewest, hasty.least, hasty.passes);
		unproved += hasty.least < hasty.passes;
		improved += best.passes < hasty.passes;
	}
	assert_true(unproved > 0 && improved > 0);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool any_assignment_exists(struct cy_demands left, cy_counters busy, unsigned most_general)
{
	if (!left.count)
		return cy_counters_count(busy & CY_ALL_GENERAL) <= most_general;
	const struct cy_demand *demand = left.items[0];
	for (cy_counters choices = demand->allowed; choices; choices &= choices - 1) {
		cy_counters taken = (demand->paired ? UINT64_C(3) : 1)
				    << cy_counters_first(choices);
		if (!(taken & busy) &&
		    any_assignment_exists((struct cy_demands){ left.items + 1, left.count - 1 },
					  busy | taken, most_general))
			return true;
	}
	return false;
}

// The search relies on this: order does not matter for counters, and fewer events never fit worse.
static void the_kernels_one_attempt_is_as_good_as_any(void **state)
{
	uint64_t seed = 4;
	for (int round = 0; round < 2000; round++) {
		struct problem problem;
		draw_problem(&seed, &problem);
		struct cy_demands first = { problem.pointers, 0 };
		bool leaks = false;
		while (first.count < 7 && problem.demands[first.count].allowed) {
			leaks |= problem.demands[first.count++].leaks;
			assert_int_equal(cy_assign_counters(first, NULL),
					 any_assignment_exists(first, 0, leaks ? 2 : 8));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_search_agrees_with_brute_force),
		cmocka_unit_test(the_kernels_one_attempt_is_as_good_as_any),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
