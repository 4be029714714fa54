// Two threads that wake every millisecond, until they are killed. Prints a line once both exist.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *fidget(void *unused)
{
	while (usleep(1000) == 0)
		continue;
	return NULL;
}

int main(void)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, fidget, NULL) || puts("ready") < 0 || fflush(stdout))
		return 1;
	fidget(NULL);
	return 0;
}
