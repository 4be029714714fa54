// split PLUGIN: spends 60% of its time in sixty(), on two threads; 30% in thirty(), half after a
// fork and half after an exec; and 10% in the plugin's ten(), which is loaded late.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum {
	MS_PER_PERCENT = 4
};

static __attribute__((noinline)) void sixty(void)
{
	burn(30L * MS_PER_PERCENT);
}

static __attribute__((noinline)) void thirty(void)
{
	burn(15L * MS_PER_PERCENT);
}

static void *worker(void *unused)
{
	sixty();
	return unused;
}

int main(int argc, char **argv)
{
	if (argc < 2 || fork() == 0) {
		thirty();
		if (argc >= 2)
			execl(argv[0], argv[0], NULL);
		return 0;
	}
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, worker, NULL);
	void *plugin = dlopen(argv[1], RTLD_NOW);
	if (!plugin)
		return 1;
	((void (*)(long))dlsym(plugin, "ten"))(10L * MS_PER_PERCENT);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	wait(NULL);
	return 0;
}
