#include "schedule/shortage.h"

static void add_set(struct cy_stage *stage, cy_counters set)
{
	for (size_t i = 0; i < stage->set_count; i++)
		if (stage->sets[i] == set)
			return;
	if (stage->set_count < CY_MAX_SCARCE_SETS)
		stage->sets[stage->set_count++] = set;
}

static int compare_sets(const void *a, const void *b)
{
	cy_counters left = *(const cy_counters *)a, right = *(const cy_counters *)b;
	int by_size = CY_COMPARE(cy_counters_count(left), cy_counters_count(right));
	return by_size ? by_size : CY_COMPARE(left, right);
}

void cy_stage_survey(struct cy_stage *stage, struct cy_demands demands)
{
	stage->set_count = 0;
	add_set(stage, stage->bank->counters & CY_ALL_GENERAL);
	CY_FOR_EACH(demand, &demands)
		add_set(stage, cy_demand_reach(*demand));
	CY_FOR_EACH(demand, &stage->pinned)
		add_set(stage, cy_demand_reach(*demand));
	// The union of sets that do not meet is never shorter than the shorter of them.
	for (size_t i = 1; i < stage->set_count; i++)
		for (size_t j = 0; j < i; j++)
			if (stage->sets[i] & stage->sets[j])
				add_set(stage, stage->sets[i] | stage->sets[j]);
	qsort(stage->sets, stage->set_count, sizeof(stage->sets[0]), compare_sets);
}

static struct cy_shortage shortage_of(size_t wanted, size_t idle, size_t total, size_t held)
{
	struct cy_shortage shortage = { wanted, idle, held < total ? (unsigned)(total - held) : 0 };
	if (wanted)
		shortage.passes =
			shortage.offered ? (wanted + idle - 1) / shortage.offered + 1 : SIZE_MAX;
	return shortage;
}

struct tally {
	size_t confined, leaking;
};

static struct tally tally(struct cy_demands demands, cy_counters set)
{
	struct tally sum = { 0 };
	CY_FOR_EACH(demand, &demands) {
		sum.confined += (size_t)cy_is_confined(*demand, set) << (*demand)->paired;
		sum.leaking += (*demand)->leaks;
	}
	return sum;
}

struct cy_shortage cy_counter_shortage(const struct cy_stage *stage, struct cy_demands demands,
				       cy_counters set)
{
	struct tally wanted = tally(demands, set), held = tally(stage->pinned, set);
	// Each pass that has a leaking event leaves the general counters above the limit empty.
	size_t general = cy_counters_count(set & CY_ALL_GENERAL);
	size_t lost = general - CY_MIN(general, (size_t)CY_ERRATUM_LIMIT);
	if (held.leaking)
		return shortage_of(wanted.confined, 0, cy_counters_count(set),
				   held.confined + lost);
	size_t limited_passes = (wanted.leaking + CY_ERRATUM_LIMIT - 1) / CY_ERRATUM_LIMIT;
	return shortage_of(wanted.confined, limited_passes * lost, cy_counters_count(set),
			   held.confined);
}

static bool has_value(struct cy_demands demands, enum cy_register kind, uint64_t value)
{
	CY_FOR_EACH(demand, &demands)
		if ((*demand)->value == value && cy_register_kind((*demand)->named) == kind)
			return true;
	return false;
}

static size_t count_values(struct cy_demands demands, enum cy_register kind,
			   struct cy_demands ignored)
{
	size_t count = 0;
	for (size_t i = 0; i < demands.count; i++) {
		const struct cy_demand *demand = demands.items[i];
		count += cy_register_kind(demand->named) == kind &&
			 !has_value((struct cy_demands){ demands.items, i }, kind, demand->value) &&
			 !has_value(ignored, kind, demand->value);
	}
	return count;
}

struct cy_shortage cy_register_shortage(const struct cy_stage *stage, struct cy_demands demands,
					enum cy_register kind)
{
	return shortage_of(count_values(demands, kind, stage->pinned), 0,
			   cy_bank_registers(stage->bank, kind),
			   count_values(stage->pinned, kind, (struct cy_demands){ 0 }));
}

size_t cy_passes_for_registers(const struct cy_stage *stage, struct cy_demands demands)
{
	unsigned kinds = 0;
	CY_FOR_EACH(demand, &demands)
		kinds |= 1U << cy_register_kind((*demand)->named);
	size_t least = 0;
	for (enum cy_register kind = CY_REGISTER_OFFCORE_0; kind < CY_REGISTER_COUNT; kind++)
		if (kinds >> kind & 1) {
			size_t passes = cy_register_shortage(stage, demands, kind).passes;
			least = CY_MAX(least, passes);
		}
	return least;
}

size_t cy_least_passes(const struct cy_stage *stage, struct cy_demands demands)
{
	size_t least = cy_passes_for_registers(stage, demands);
	for (size_t i = 0; i < stage->set_count; i++) {
		size_t passes = cy_counter_shortage(stage, demands, stage->sets[i]).passes;
		least = CY_MAX(least, passes);
	}
	return least;
}
