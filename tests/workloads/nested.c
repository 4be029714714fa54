// nested [MILLISECONDS]: spends its time in INNER, which is inlined into middle(), on two threads.
#include <pthread.h>
#include <stdlib.h>

#include "burn.h"

#ifndef INNER
#define INNER inner
#endif

static long milliseconds = 100;

static inline __attribute__((always_inline)) void INNER(void)
{
	burn(milliseconds);
}

static __attribute__((noinline)) void middle(void)
{
	INNER();
}

// Its frame is larger than the dump that perf takes by default.
static __attribute__((noinline)) void *outer(void *unused)
{
	volatile char room[20000] = { 0 };
	middle();
	return room[0] ? NULL : unused;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		milliseconds = strtol(argv[1], NULL, 10);
	pthread_t thread;
	if (pthread_create(&thread, NULL, outer, NULL))
		return 1;
	outer(NULL);
	return pthread_join(thread, NULL);
}
