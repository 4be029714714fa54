#include "machine/affinity.h"

#include <errno.h>

bool cy_tour_visit(struct cy_tour *tour, int cpu)
{
	if (!tour->away && sched_getaffinity(0, sizeof(tour->home), tour->home) != 0)
		return false;
	tour->away = true;
	cpu_set_t only[CY_COUNT(tour->home)];
	size_t size = CPU_ALLOC_SIZE((size_t)cpu + 1);
	CPU_ZERO_S(size, only);
	CPU_SET_S((size_t)cpu, size, only);
	return sched_setaffinity(0, size, only) == 0;
}

void cy_tour_deinit(struct cy_tour *tour)
{
	if (tour->away)
		sched_setaffinity(0, sizeof(tour->home), tour->home);
	tour->away = false;
}

struct cy_error *cy_reachable_cpus(struct cy_int_vec *cpus)
{
	CY_SCOPED(cy_tour) tour = { 0 };
	tour.away = sched_getaffinity(0, sizeof(tour.home), tour.home) == 0;
	// Asked for every CPU, the kernel grants those that it can.
	cpu_set_t all[CY_COUNT(tour.home)];
	memset(all, 0xff, sizeof(all));
	if (tour.away)
		sched_setaffinity(0, sizeof(all), all);
	if (sched_getaffinity(0, sizeof(all), all) != 0)
		return cy_error_system(errno, "cannot tell which CPUs there are");
	for (int cpu = 0; cpu < CY_MAX_CPUS; cpu++)
		if (CPU_ISSET_S((size_t)cpu, sizeof(all), all))
			CY_TRY_ALLOC(cy_int_vec_push(cpus, cpu));
	return NULL;
}
