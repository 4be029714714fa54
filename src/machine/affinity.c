#include "machine/affinity.h"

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
