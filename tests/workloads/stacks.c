// Spends its time in leaf() under middle() and outer(), in the way that the argument names.
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

#include "burn.h"

#define FRAME __attribute__((noinline)) static

static volatile int sink;
static const char *volatile way;

static bool is(const char *name)
{
	return strcmp(way, name) == 0;
}

FRAME void leaf(void)
{
	if (!is("library")) {
		burn(60);
		return;
	}
	struct timespec now;
	for (long end = thread_microseconds() + 150000; thread_microseconds() < end;) {
		for (int i = 0; i < 1000; i++)
			sink = (int)strlen(way);
		for (int i = 0; i < 100; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

FRAME void handler(int number)
{
	leaf();
	sink = number;
}

// Its stack is realigned and of varying size, which gcc describes with expressions.
FRAME void middle(size_t size)
{
	__attribute__((aligned(128))) volatile int aligned[32];
	char varying[size];
	explicit_bzero(varying, size);
	aligned[0] = 1;
	if (is("signal"))
		raise(SIGUSR1);
	else
		leaf();
	sink = aligned[0];
}

FRAME void *outer(void *unused)
{
	middle(is("large") ? 20000 : strlen(way));
	sink = 0;
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	way = argc > 1 ? argv[1] : "plain";
	signal(SIGUSR1, handler);
	if (is("thread"))
		return pthread_create(&thread, NULL, outer, NULL) || pthread_join(thread, NULL);
	outer(NULL);
	return sink;
}
