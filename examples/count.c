// Counts events while this program touches 1000 fresh pages.
//
//	cc count.c $(pkg-config --cflags --libs libcyclops) && ./a.out cycles,page-faults
#include <cyclops/counters.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void touch_pages(size_t count)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	volatile char *memory = (volatile char *)malloc(count * page);
	for (size_t i = 0; memory && i < count; i++)
		memory[i * page] = 1;
	free((void *)memory);
}

int main(int argc, char **argv)
{
	struct cyclops_counters *counters;
	struct cyclops_error *error = cyclops_counters_create(
		argc > 1 ? argv[1] : "task-clock,page-faults,instructions", NULL, &counters);
	if (error) {
		fprintf(stderr, "%s\n", cyclops_error_get_message(error));
		cyclops_error_destroy(error);
		return 1;
	}

	cyclops_counters_start(counters);
	touch_pages(1000);
	cyclops_counters_stop(counters);

	cyclops_counters_read(counters);
	const struct cyclops_count *count;
	for (size_t i = 0; (count = cyclops_counters_get(counters, i)); i++) {
		if (count->failure)
			printf("%s: %s\n", count->name, cyclops_error_get_message(count->failure));
		else
			printf("%s: %.2f %s\n", count->name, count->value, count->unit);
	}
	cyclops_counters_destroy(counters);
	return 0;
}
