#include "power/subset.h"

#include "base/ints.h"

struct member {
	size_t holders[CY_POWER_SCOPES];
	int lowest_in_core; // of the members
};

// The table's order: a core's place in its package is that of its lowest measured CPU.
static int compare_members(const void *first, const void *second)
{
	const struct member *a = first, *b = second;
	return CY_COMPARE(a->holders[CY_POWER_PACKAGE], b->holders[CY_POWER_PACKAGE])
		       ?: CY_COMPARE(a->lowest_in_core, b->lowest_in_core)
		       ?: CY_COMPARE(a->holders[CY_POWER_CPU], b->holders[CY_POWER_CPU]);
}

static size_t find_members(const struct cy_power_description *whole, const struct cy_int_vec *cpus,
			   struct member *members)
{
	size_t count = 0;
	struct member next = { .lowest_in_core = -1 };
	for (size_t i = 0; i < whole->cpus.count; i++) {
		const struct cy_power_cpu *cpu = &whole->cpus.items[i];
		for (size_t scope = 0; scope < CY_POWER_SCOPES; scope++)
			if (scope == CY_POWER_CPU || cpu->leads[scope])
				next.holders[scope] = i;
		if (cpu->leads[CY_POWER_CORE])
			next.lowest_in_core = -1;
		if (cpus->count &&
		    !bsearch(&cpu->number, cpus->items, cpus->count, sizeof(int), cy_compare_ints))
			continue;
		if (next.lowest_in_core < 0)
			next.lowest_in_core = cpu->number;
		members[count++] = next;
	}
	if (cpus->count)
		qsort(members, count, sizeof(*members), compare_members);
	return count;
}

struct cy_error *cy_power_subset_init(struct cy_power_subset *subset,
				      const struct cy_power_description *whole,
				      const struct cy_int_vec *cpus)
{
	*subset = (struct cy_power_subset){ .description = *whole };
	subset->description.cpus = (struct cy_power_cpu_vec){ 0 };
	CY_AUTO_FREE struct member *members = calloc(whole->cpus.count, sizeof(*members));
	CY_TRY_ALLOC(members);
	CY_TRY_ALLOC(subset->holders = calloc(whole->cpus.count, sizeof(*subset->holders)));
	size_t count = find_members(whole, cpus, members);
	for (size_t i = 0; i < count; i++) {
		memcpy(subset->holders[i], members[i].holders, sizeof(*subset->holders));
		struct cy_power_cpu cpu = whole->cpus.items[members[i].holders[CY_POWER_CPU]];
		CY_TRY_ALLOC(cy_power_cpu_vec_push(&subset->description.cpus, cpu));
	}
	cy_power_description_mark_leaders(&subset->description);
	return NULL;
}

void cy_power_subset_deinit(struct cy_power_subset *subset)
{
	cy_power_cpu_vec_deinit(&subset->description.cpus);
	free(CY_STEAL(subset->holders));
}

void cy_power_subset_copy(const struct cy_power_subset *subset,
			  const struct cy_power_snapshot *whole, struct cy_power_snapshot *part)
{
	const struct cy_power_counter *counters = subset->description.counters.items;
	part->pass = whole->pass;
	for (size_t cpu = 0; cpu < part->cpu_count; cpu++) {
		const size_t *holders = subset->holders[cpu];
		part->cpus[cpu] = whole->cpus[holders[CY_POWER_CPU]];
		for (size_t i = 0; i < part->counter_count; i++) {
			size_t holder = holders[counters[i].scope];
			cy_power_values(part, cpu)[i] = cy_power_values(whole, holder)[i];
			cy_power_unread(part, cpu)[i] =
				cy_power_unread(whole, holder)[i] || whole->cpus[holder].lost;
		}
	}
}
