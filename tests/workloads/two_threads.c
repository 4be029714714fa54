// Something to attach to. It prints its second thread's id and waits for its input to end. Then the
// main thread works in first() and exits, and the other works in second() for twice as long.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "burn.h"

static __attribute__((noinline)) void first(void)
{
	burn(50);
}

static __attribute__((noinline)) void second(void)
{
	burn(100);
}

static void wait_for_input_to_end(void)
{
	for (char byte; read(STDIN_FILENO, &byte, 1) > 0;)
		continue;
}

static void *worker(void *unused)
{
	dprintf(STDOUT_FILENO, "%d\n", gettid());
	wait_for_input_to_end();
	second();
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, worker, NULL);
	wait_for_input_to_end();
	first();
	pthread_exit(NULL);
}
