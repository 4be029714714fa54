// Computes for a quarter of its time and sleeps for the rest. Each nap is fitted to the CPU time
// that came before it, and the next makes up for a late wakening, so a busy machine changes little.
#include <stdint.h>
#include <time.h>

static int64_t now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

__attribute__((noinline)) static int64_t compute(int64_t nanoseconds)
{
	int64_t start = now(CLOCK_THREAD_CPUTIME_ID), spent = 0;
	for (; spent < nanoseconds; spent = now(CLOCK_THREAD_CPUTIME_ID) - start)
		for (volatile int i = 0; i < 50000; i++)
			continue;
	return spent;
}

__attribute__((noinline)) static int64_t nap(int64_t nanoseconds)
{
	int64_t start = now(CLOCK_MONOTONIC);
	nanosleep(&(struct timespec){ .tv_nsec = nanoseconds }, NULL);
	return now(CLOCK_MONOTONIC) - start;
}

int main(void)
{
	int64_t owed = 0;
	for (int round = 0; round < 8; round++) {
		owed += 3 * compute(25000000);
		owed -= nap(owed > 0 ? owed : 0);
	}
	return 0;
}
