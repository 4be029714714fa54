#include "schedule/assign.h"

// Returns the counter, now marked busy, or CY_NO_COUNTER.
static int take_counter(const struct cy_demand *demand, cy_counters *busy)
{
	cy_counters vacant = demand->allowed & ~*busy & ~(*busy >> demand->paired);
	if (!vacant)
		return CY_NO_COUNTER;
	cy_counters dedicated = vacant & ~CY_ALL_GENERAL;
	int counter = cy_counters_first(dedicated ? dedicated : vacant);
	*busy |= CY_BIT(counter) | CY_BIT(counter) << demand->paired;
	return counter;
}

bool cy_assign_counters(struct cy_demands demands, int *counters)
{
	if (demands.count > CY_MAX_COUNTERS)
		return false;
	uint64_t of_weight[CY_MAX_COUNTERS] = { 0 }, weights = 0; // sets of demands, and of weights
	bool leaks = false;
	for (size_t i = 0; i < demands.count; i++) {
		unsigned weight = cy_counters_count(demands.items[i]->allowed) % CY_MAX_COUNTERS;
		of_weight[weight] |= CY_BIT(i);
		weights |= CY_BIT(weight);
		leaks |= demands.items[i]->leaks;
	}

	cy_counters busy = 0;
	for (; weights; weights &= weights - 1)
		for (uint64_t left = of_weight[__builtin_ctzll(weights)]; left; left &= left - 1) {
			int i = __builtin_ctzll(left);
			int counter = take_counter(demands.items[i], &busy);
			if (counter == CY_NO_COUNTER)
				return false;
			if (counters)
				counters[i] = counter;
		}
	return !leaks || cy_counters_count(busy & CY_ALL_GENERAL) <= CY_ERRATUM_LIMIT;
}

static bool take_register(const struct cy_demand **holders, enum cy_register which,
			  const struct cy_demand *demand)
{
	if (which && !holders[which])
		holders[which] = demand;
	return which && holders[which]->value == demand->value;
}

bool cy_assign_registers(struct cy_demands demands)
{
	const struct cy_demand *holders[CY_REGISTER_COUNT] = { 0 };
	for (size_t i = 0; i < demands.count; i++) {
		const struct cy_demand *demand = demands.items[i];
		if (demand->named && !take_register(holders, demand->named, demand) &&
		    !take_register(holders, demand->spare, demand))
			return false;
	}
	return true;
}
