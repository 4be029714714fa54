#include "measure/aggregation.h"

#include "machine/topology.h"
#include "measure/tasks.h"

static int cpu_itself(int cpu, int cache_level)
{
	return cpu;
}

static int core_of(int cpu, int cache_level)
{
	return cy_cpu_domain_id(cpu, CY_DOMAIN_CORE);
}

static int cache_of(int cpu, int cache_level)
{
	return cy_cpu_cache(cpu, &cache_level);
}

static int level_of(int cpu, int cache_level)
{
	cy_cpu_cache(cpu, &cache_level);
	return cache_level;
}

static int cluster_of(int cpu, int cache_level)
{
	return cy_cpu_cluster(cpu);
}

// A kernel that knows of no dies, or of no nodes, has one.
static int die_of(int cpu, int cache_level)
{
	int id = cy_cpu_domain_id(cpu, CY_DOMAIN_DIE);
	return CY_MAX(id, 0);
}

static int node_of(int cpu, int cache_level)
{
	int id = cy_cpu_node(cpu);
	return CY_MAX(id, 0);
}

static int socket_of(int cpu, int cache_level)
{
	return cy_cpu_domain_id(cpu, CY_DOMAIN_SOCKET);
}

#define IN_DIE               \
	{ "S", socket_of },  \
	{                    \
		"-D", die_of \
	}

const struct cy_aggregation cy_aggregations[CY_AGGREGATION_KINDS] = {
	[CY_AGGREGATE_ALL] = { 0 },
	[CY_AGGREGATE_CPU] = { "cpu", 6, false, { { "CPU", cpu_itself } } },
	[CY_AGGREGATE_CORE] = { "core", 18, true, { IN_DIE, { "-C", core_of } } },
	[CY_AGGREGATE_CACHE] = { "cache",
				 22,
				 true,
				 { IN_DIE, { "-L", level_of }, { "-ID", cache_of } } },
	[CY_AGGREGATE_CLUSTER] = { "cluster", 20, true, { IN_DIE, { "-CLS", cluster_of } } },
	[CY_AGGREGATE_DIE] = { "die", 12, true, { IN_DIE } },
	[CY_AGGREGATE_SOCKET] = { "socket", 6, true, { { "S", socket_of } } },
	[CY_AGGREGATE_NODE] = { "node", 6, true, { { "N", node_of } } },
	[CY_AGGREGATE_THREAD] = { "thread", 24 },
};

static int compare_places(const void *left, const void *right)
{
	const struct cy_place *a = left, *b = right;
	for (size_t i = 0; i < CY_PLACE_PARTS; i++)
		if (a->numbers[i] != b->numbers[i])
			return CY_COMPARE(a->numbers[i], b->numbers[i]);
	return 0;
}

static size_t index_of(const struct cy_places *places, const struct cy_place *key)
{
	const struct cy_place *found =
		bsearch(key, places->all.items, places->all.count, sizeof(*key), compare_places);
	return found ? (size_t)(found - places->all.items) : 0;
}

// The label is null if memory ran out.
static struct cy_place locate(struct cy_places *places, int cpu)
{
	const struct cy_place_part *parts = cy_aggregations[places->kind].parts;
	struct cy_place place = { .label = "" };
	for (size_t i = 0; i < CY_PLACE_PARTS && parts[i].prefix && place.label; i++) {
		place.numbers[i] = parts[i].number(cpu, places->cache_level);
		place.label = cy_arena_printf(&places->arena, "%s%s%d", place.label,
					      parts[i].prefix, place.numbers[i]);
	}
	return place;
}

static struct cy_error *add_once(struct cy_places *places, struct cy_place place)
{
	CY_FOR_EACH(known, &places->all)
		if (compare_places(known, &place) == 0)
			return NULL;
	CY_TRY_ALLOC(place.label && cy_place_vec_push(&places->all, place));
	return NULL;
}

static struct cy_error *find_cpus(struct cy_places *places, const struct cy_target *target)
{
	CY_FOR_EACH(cpu, &target->cpus)
		CY_TRY(add_once(places, locate(places, *cpu)));
	cy_place_vec_sort(&places->all, compare_places);
	// An uncore PMU may count for the target's CPUs from another.
	CY_FOR_EACH(cpu, &target->online_cpus) {
		struct cy_place place = locate(places, *cpu);
		uint32_t *index = cy_u32_vec_reach(&places->of_cpu, (size_t)*cpu);
		CY_TRY_ALLOC(index);
		*index = (uint32_t)index_of(places, &place);
	}
	return NULL;
}

static struct cy_error *find_threads(struct cy_places *places, const struct cy_target *target)
{
	CY_FOR_EACH(tid, &target->tids) {
		struct cy_task task;
		const char *name = cy_task_find(*tid, &task) ? task.name : "unknown";
		struct cy_place place = { cy_arena_strdup(&places->arena, name), { *tid } };
		CY_TRY_ALLOC(place.label && cy_place_vec_push(&places->all, place));
	}
	return NULL;
}

struct cy_error *cy_places_find(struct cy_places *places, const struct cy_target *target)
{
	if (places->kind == CY_AGGREGATE_ALL)
		return add_once(places, (struct cy_place){ .label = "" });
	if (places->kind == CY_AGGREGATE_THREAD)
		return find_threads(places, target);
	if (places->kind == CY_AGGREGATE_CACHE &&
	    cache_of(target->cpus.items[0], places->cache_level) < 0)
		return cy_error_new("sysfs lists no such cache for CPU %d", target->cpus.items[0]);
	return find_cpus(places, target);
}

void cy_places_deinit(struct cy_places *places)
{
	cy_place_vec_deinit(&places->all);
	cy_u32_vec_deinit(&places->of_cpu);
	cy_arena_deinit(&places->arena);
}

size_t cy_place_of(const struct cy_places *places, int cpu, int tid)
{
	if (places->kind == CY_AGGREGATE_THREAD)
		return index_of(places, &(struct cy_place){ .numbers = { tid } });
	return (size_t)cpu < places->of_cpu.count ? places->of_cpu.items[cpu] : 0;
}
