// Serves requests in three threads, for as many seconds of CPU time as the argument says.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "service.h"

enum {
	THREADS = 3
};

static double seconds;

// A request's kind fixes its path through the layers; a few kinds are common and most are rare.
static void *worker(void *seed)
{
	uint64_t x = *(uint64_t *)seed;
	if (leaves_start())
		abort();
	while ((double)clock() < seconds * CLOCKS_PER_SEC) {
		for (int i = 0; i < 500; i++) {
			x = churn(x, 2);
			handle_request(churn((x >> 40) % (2U << (x >> 20) % 13), 3), x);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	uint64_t seeds[THREADS] = { 1, 2, 3 };
	seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, worker, &seeds[i]))
			abort();
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}
